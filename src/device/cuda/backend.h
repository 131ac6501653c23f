// The CUDA back end, and what its files share.
#pragma once

#include "device/backend.h"
#include "vendor/cuda.h"
#include "vendor/nvml.h"

extern const struct gpu_backend cuda_backend;

// The compiled kernels; empty in a build without them.
extern const unsigned char cuda_kernel_image[], cuda_kernel_image_end[];

struct nvlinks {
    bool known;
    nvmlReturn_t trouble; // of a link whose state is unknown
    unsigned up;          // a bit for each
    int to_switches;
    struct pci_address other_ends[NVML_NVLINK_MAX_LINKS];
};

struct cuda_gpu {
    struct arena *arena;
    CUdevice device;
    CUcontext context;
    CUfunction kernels[KERNEL_COUNT];
    struct nvlinks nvlinks;
    void *cublaslt, *cublas, *cudnn, *workspace;
};

// Makes the GPU the one that the driver's and the libraries' calls act on.
struct cuda_gpu *cuda_select(struct gpu *gpu);

void cuda_set_rates(struct gpu_info *info, int capability);
void cuda_take_census(struct arena *arena, double seconds, struct gpu_census *census);
const char *cuda_why_withheld(struct arena *arena, struct pci_address address);
void cuda_read_vitals(struct pci_address address, enum vitals_depth depth, json_object *facts);
struct host_link nvml_host_link(nvmlDevice_t device);
struct nvlinks nvml_nvlinks(nvmlDevice_t device);
struct host_link cuda_host_link(struct gpu *gpu);
struct peer_path cuda_peer_path(struct gpu *gpu, struct gpu *peer, bool switched);
bool cublaslt_prepare_gemm(struct arena *scope, struct gemm *gemm, struct error *error);
bool cublas_prepare_gemm(struct arena *scope, struct gemm *gemm, struct error *error);
bool cudnn_prepare_convolution(struct arena *scope, struct convolution *convolution,
                               struct error *error);
