# Libraries and modules that fail to load.
version: 1
kinds:
  cuda-lib-version-missing:
    cause: "Something was linked against [[{library}||a CUDA library]], and the loader finds no library of that version[[; torch here uses CUDA {torch_cuda}]]."
    cure: >-
      Install the build of that package for [[CUDA {torch_cuda}||the CUDA that you have]], or delete its build folder and
      compile it again. If [[{library}||the library]] is installed, add its folder to LD_LIBRARY_PATH.
    cell: {}
    explains: [mxnet-library-not-found]
    sources:
      - https://github.com/ClementPinard/Pytorch-Correlation-extension/issues/73
      - https://github.com/Dao-AILab/flash-attention/issues/728
    signatures:
      - match: |
          @load lib(?:cu(?:dart|blas|sparse|solver|rand|fft|pti|file|tensor)|npp|nvrtc|nvToolsExt|nvJitLink|nvjpeg|nvshmem|nvinfer|nvonnxparser)[\w-]*\.so\.[\d.]*\d
          failed to open (?P<library>libnvrtc-builtins\.so[.\d]*\d)
          (?P<library>libcu\w+\.so)\S* not found in the system path
          version '(?P<library>libcu\w+\.so[.\d]+)' not found

  nvjitlink-shadowed:
    cause: "The loader found an older libnvJitLink than torch's cuSPARSE needs[[ (CUDA {needs_cuda})]], usually through LD_LIBRARY_PATH."
    cure: Take the system's CUDA off LD_LIBRARY_PATH, or put site-packages/nvidia/nvjitlink/lib first in it.
    cell: {}
    sources: [https://github.com/pytorch/pytorch/issues/131312, https://github.com/pytorch/pytorch/issues/111469]
    signatures:
      - match: |
          (?:symbol:?|reference to) '?__nvJitLink[a-z]+_(?P<needs_cuda>\d+_\d)
          (?:symbol:?|reference to) '?_*nvJitLink\w+|version 'libnvJitLink\.so\S* not found

  cuda-library-shadowed:
    cause: "Two releases of a CUDA library are installed, and the loader mixed them[[ ({symbol} is missing)]]."
    cure: Take other copies of cuBLAS, cuDNN and NCCL off LD_LIBRARY_PATH. `imgbuild doctor` lists them.
    cell: {}
    explains: [nccl-or-cudnn-missing]
    sources: [https://github.com/hcnoh/gail-pytorch/issues/5, https://github.com/Jittor/jittor/issues/313]
    signatures:
      - match: |
          @symbol (?:cublas|nccl|cudnn|_ZN\d+cudnn|free_gemm_select)\w*
          cuDNN version incompatibility

  mkl-too-new:
    cause: "conda's torch[[ {torch}]] needs [[{symbol}||symbols]] from MKL, which MKL 2024.1 and later no longer export."
    cure: Run `conda install "mkl<2024.1"`, and pin it in the environment file.
    cell: {}
    sources: [https://github.com/pytorch/pytorch/issues/123097]
    signatures:
      - match: |
          @symbol iJIT_\w+
          @reference iJIT_\w+
      - match: |
          @load libmkl_\w+\.so(?:\.1)?
        cause: "torch was linked against [[{library}||an older MKL]], which the installed MKL does not have under that name."
        cure: Install the MKL release that this torch was built with (mkl<2022 for names that end in .so.1).

  torch-abi-mismatch:
    cause: >-
      The extension was compiled against another torch than the one that loads it[[ ({torch})]]: another version,
      or the other C++ string ABI.
    cure: >-
      Install the wheel for [[torch {torch}||exactly this torch]] with the same cxx11abi flag
      (torch.compiled_with_cxx11_abi()), or compile it again: pip install --no-build-isolation --no-cache-dir --no-binary NAME NAME.
    cell: {}
    explains: [extension-built-without-cuda]
    sources: [https://github.com/Dao-AILab/flash-attention/issues/853]
    signatures:
      - match: |
          @symbol _Z[A-Z]*(?:2at|3c10|4c10d|5torch|6caffe2|8pybind11)\w+|_Z\d+THP\w+|THP\w+|aoti_torch_\w+
          @load libtorch_cuda_(?:cu|cpp)\.so
          @reference (?:c10|at|torch)::.*(?:__cxx11|std::string|abi:cxx11)
      - match: |
          (?P<of_xformers>xFormers) was built for: PyTorch (?P<built_for>[\w.+]+)(?: with CUDA \w+ \(you have (?P<torch>\d+\.\d+\.\d+)(?:\+cu(?P<torch_cuda>\d+))?)?
        level: warning
        near: [failed]
        cause: "The xformers wheel was built for torch [[{built_for}]], and the installed torch is [[{torch} for CUDA {torch_cuda}||{torch}||another]]."
        cure: >-
          Install the xformers for [[torch {torch}||the installed torch]][[ ({pin})]] from the index that torch came from, or move
          torch to [[{built_for}]].

  torch-not-imported-first:
    cause: "The loader cannot find torch's own [[{library}||libraries]]."
    cure: Import torch before the extension. For a C++ program, add torch's lib folder to its RPATH.
    sources: ["the loader's message"]
    signatures:
      - match: |
          @load lib(?:c10|torch|torch_cpu|torch_python)\.so

  torchvision-mismatch:
    cause: "torchvision or torchaudio was built for another torch or CUDA than the installed one[[, torch {torch}]]."
    cure: >-
      Install torch[[=={torch}]] and [[torchvision=={torchvision}||its torchvision]] (and torchaudio) in one command,
      from one index[[, for CUDA {torch_cuda}]].
    cell: {}
    explains: [torch-abi-mismatch]
    sources: [https://github.com/vladmandic/sdnext/issues/3531, https://github.com/pytorch/vision/issues/4222]
    signatures:
      - match: |
          (?:operator|No such operator) torchvision::\w+|Couldn't load custom C\+\+ ops
          PyTorch and (?:torchvision|TorchAudio) were compiled with different CUDA
          module 'torchvision' has no attribute 'extension'
          Could not run 'torchvision::\w+' with arguments from the 'CUDA'
          (?:torchvision[/\\]_C|lib_?torchaudio)\S* undefined symbol: \w+
      - match: |
          torch(?:vision|audio) [\d.]+\S* depends on torch==
        level: guess

  numpy2-abi:
    cause: "A package[[, probably torch {torch},]] was compiled against NumPy 1, and NumPy [[{numpy}||2]] is installed."
    cure: Run `pip install "numpy<2"`, or use torch 2.3 or newer and packages built for NumPy 2.
    pin: numpy<2
    cell: {}
    sources: [https://github.com/pyg-team/pytorch-frame/pull/525, https://github.com/pytorch/pytorch/issues/132179]
    signatures:
      - match: |
          compiled using NumPy 1\.x cannot be run in(?: NumPy (?P<numpy>2\.\d+\.\d+))?
          _ARRAY_API not found
        level: warning
      - match: |
          Error: Numpy is not available|numpy\.core\.multiarray failed to import
          numpy\.dtype size changed, may indicate binary incompatibility\. Expected 96
      - match: |
          was removed in the NumPy 2\.0 release
        cause: The code uses a name that NumPy 2.0 removed.
        cure: 'Write what the message suggests, or run `pip install "numpy<2"`.[[ In matrix.yaml, `{matrix_line}` cures it.]]'
      - match: |
          'builtin_function_or_method' object has no attribute '_tf_api_names'
        cause: This TensorFlow does not import under NumPy 2.6 or later.
        cure: 'Run `pip install "numpy<2.6"`.[[ In matrix.yaml, `{matrix_line}` cures it.]]'
        pin: numpy<2.6

  numpy-alias-removed:
    asks: removed
    cause: "The code uses numpy.[[{name}||bool]], which NumPy 1.24 removed.[[ The name came back in NumPy {back_in}.]]"
    cure: Run `pip install "numpy<1.24"`. MXNet 1.9 needs that pin.
    cell: {framework: mxnet}
    sources: [https://github.com/apache/mxnet/issues/21165]
    signatures:
      - match: |
          (?:\w+Error: )?module '(?P<module>numpy)' has no attribute '(?P<name>bool|int|float|object|complex|str)'
        near: [mxnet]
      - match: |
          (?:\w+Error: )?module '(?P<module>numpy)' has no attribute '(?P<name>bool|int|float|object|complex|str)'
        far: [mxnet]
        cure: "Write [[{name}||the built-in type]] instead, or run `pip install \"numpy<1.24\"`."
        cell: null

  setuptools-too-new:
    cause: "torch[[ {torch}]] imports packaging from pkg_resources, which setuptools 70 and later no longer offer."
    cure: Run `pip install setuptools==69.5.1`, or use torch 2.2 or newer.
    cell: {}
    sources: [https://github.com/stanford-futuredata/ColBERT/issues/350, "torch 1.9, torch/utils/tensorboard/__init__.py"]
    signatures:
      - match: |
          cannot import name '?packaging'? from '?pkg_resources|'pkg_resources' has no attribute 'packaging'
      - match: |
          No module named 'pkg_resources
        cause: The code imports pkg_resources, which setuptools 82 removed (or setuptools is not installed).
        cure: Run `pip install setuptools==69.5.1`, and build with --no-build-isolation so that this one is used.
      - match: |
          distutils' has no attribute 'version'
        cause: "torch [[{torch}||1.9 or 1.10]] relies on a distutils.version that newer setuptools do not import."
        cure: Run `pip install setuptools==59.5.0`, or use torch 1.11 or newer.

  glibcxx-too-old:
    cause: "The library was compiled by a newer g++ than the libstdc++ that loads it, which lacks [[{name}||its symbols]]."
    cure: Upgrade that libstdc++ (with conda, libstdcxx-ng from conda-forge), or compile with the environment's own g++.
    cell: {}
    explains: [mxnet-library-not-found]
    sources: [https://github.com/RenYurui/PIRender/issues/21]
    signatures:
      - match: |
          (?P<name>(?:GLIBCXX|CXXABI)_[\d.]+)' (?:not found|未找到)
          undefined reference to '.*@+(?P<name>(?:GLIBCXX_3\.4|CXXABI_1\.3)\.\d+)'
          @symbol _ZSt28__throw_bad_array_new_lengthv|_ZNSt15__exception_ptr\w+|__cxa_call_terminate

  glibc-too-old:
    cause: "The binary needs [[{name}||a newer glibc]], which this distribution does not have."
    cure: Compile it here from source, or use a newer distribution.
    cell: {}
    sources: [https://github.com/mlverse/torch/issues/1414]
    signatures:
      - match: |
          version '(?P<name>GLIBC_[\d.]+)' not found

  libgcc-s-pthread-cancel:
    cause: glibc failed to load libgcc_s.so.1 late, when a thread ended. The library is usually installed all the same.
    cure: Load it first, with LD_PRELOAD=libgcc_s.so.1 or ctypes.CDLL("libgcc_s.so.1") before other imports.
    cell: {}
    sources: [https://github.com/pytorch/pytorch/issues/41661]
    signatures:
      - match: |
          libgcc_s\.so\.1 must be installed for

  libgl-missing:
    cause: "[[{library}||libGL]] is not installed. opencv-python needs such desktop libraries, which CUDA images lack."
    cure: >-
      [[The log shows {present} installed, so see that the program runs in that same system or image||Install libgl1 and
      libglib2.0-0 (libsm6, libxext6, libxrender1 or libegl1, as named)]], or use opencv-python-headless.
    cell: {feature: gl}
    sources: [https://github.com/open-mmlab/mmdetection/pull/3891]
    signatures:
      - match: |
          @load lib(?:GLX?|EGL|OpenGL|glib-2\.0|gthread-2\.0|X11|xcb)\.so\.\d
      - match: |
          @load lib(?:GLU|OSMesa|SM|ICE|Xext|Xrender)\.so\.\d
        cell: null

  mxnet-library-not-found:
    cause: "MXNet's Python package cannot find or load [[{library}||libmxnet.so]]."
    cure: >-
      Install a wheel (mxnet-cu112 for CUDA 11.2), and do not run from a checkout that hides it. From source, build the
      library first and copy it into python/mxnet. The wheels also need libquadmath0 and OpenBLAS.
    cell: {framework: mxnet}
    sources: [https://github.com/mahyarnajibi/SNIPER/issues/90, https://github.com/apache/mxnet/issues/1234]
    signatures:
      - match: |
          Cannot find the MXNet library|Could not find module '[^']*libmxnet\.dll
          @load libmxnet\.so
      - match: |
          Cannot find the files\. List of candidates
          @load lib(?:quadmath|openblas|gfortran|gomp)\.so(?:\.\d+)*
        near: [mxnet]

  jittor-abort-on-import:
    cause: "Jittor crashed while it started[[ with nvcc {nvcc}]], and gave no reason. A toolkit that it cannot use, or no driver, does this."
    cure: Delete ~/.cache/jittor, and run `python -m jittor_utils.install_cuda`. Without a GPU, set nvcc_path="".
    cell: {framework: jittor}
    sources: [https://github.com/Jittor/jittor/issues/341, https://github.com/Jittor/jittor/issues/444]
    signatures:
      - match: |
          \bAborted\b|core dumped|核心已转储|已放弃|段错误|Segmentation fault|Caught segfault|SIGABRT|exit code:? 13[49]\b
          free\(\): invalid|double free or corruption|terminate called|0xC0000(?:005|409)
        near: [jittor-start]
        level: guess

  torch-imported-from-source-dir:
    cause: Python imported a torch source folder, which has no compiled part, instead of the installed package.
    cure: Run Python from another folder, and take the checkout off PYTHONPATH. In a notebook, restart the kernel.
    sources:
      - https://github.com/pytorch/pytorch/issues/1633
      - https://github.com/pytorch/pytorch/issues/574
    signatures:
      - match: |
          Failed to load PyTorch C extensions|has loaded the 'torch/_C' folder
          No module named '?torch\.(?:_C|version)(?:'|$)|cannot import name '_C' from (?:partially initialized module )?'torch'
      - match: |
          name '_C' is not defined|No module named '?_C\b|libtorch_global_deps\.so: cannot open shared
        near: [torch-init]
