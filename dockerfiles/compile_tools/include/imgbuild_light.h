// What most kernels use of torch's large headers: tensors and their operators. See light_headers.py.
#pragma once

#include <ATen/Parallel.h>
#include <torch/types.h>
#if __has_include(<torch/version.h>)
#include <torch/version.h>
#endif
