// Compiled once for each architecture and embedded in the executable.
#include "device/kernels/platform.cuh"

#include "device/kernels/convolution.cuh"
#include "device/kernels/gemm.cuh"
#include "device/kernels/math.cuh"
#include "device/kernels/memory.cuh"
#include "device/kernels/tensor.cuh"
#include "device/kernels/timing.cuh"
