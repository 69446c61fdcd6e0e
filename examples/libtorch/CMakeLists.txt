cmake_minimum_required(VERSION 3.18)
project(gram LANGUAGES CXX)

# No paths here: the image sets CMAKE_PREFIX_PATH and CUDACXX.
find_package(Torch REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(gram gram.cpp)
target_link_libraries(gram PRIVATE ${TORCH_LIBRARIES} CUDA::cudart)
