#include "device/cuda/backend.h"

#include <stdio.h>

#include "device/gemm.h"
#include "vendor/cublas.h"
#include "vendor/cudnn.h"

static CUdeviceptr address_of(const void *memory) {
    return (CUdeviceptr)(uintptr_t)memory;
}

static bool has_kernels(void) {
    return address_of(cuda_kernel_image_end) > address_of(cuda_kernel_image);
}

struct cuda_gpu *cuda_select(struct gpu *gpu) {
    struct cuda_gpu *state = gpu->state;
    cuda.cuCtxSetCurrent(state->context); // if this fails, so does the call that follows
    return state;
}

static bool load(enum gpu_library library, struct error *error) {
    static bool (*const loaders[])(struct error *) = {[GPU_LIBRARY_NONE] = cuda_load,
                                                      [GPU_LIBRARY_GEMM] = cublaslt_load,
                                                      [GPU_LIBRARY_BLAS] = cublas_load,
                                                      [GPU_LIBRARY_CONVOLUTION] = cudnn_load};
    return loaders[library](error);
}

static bool count_gpus(int *count, struct error *error) {
    if (!cuda_load(error))
        return false;
    *count = 0;
    CUresult started = cuda.cuInit(0);
    return started == CUDA_ERROR_NO_DEVICE ||
           (cuda_check(started, "cuInit", error) && CUDA(error, cuDeviceGetCount, count));
}

static void write_identifier(struct gpu_info *info, const CUuuid *uuid) {
    char *out = info->identifier + sprintf(info->identifier, "GPU");
    for (size_t i = 0; i < sizeof uuid->bytes; i++)
        out += sprintf(out, i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x" : "%02x",
                       (unsigned char)uuid->bytes[i]);
}

static bool describe(int ordinal, struct gpu_info *info, struct error *error) {
    CUdevice device = 0;
    CUuuid uuid;
    char address[32];
    int clock_khz = 0, memory_khz = 0, bus_bits = 0, cache_bytes = 0, major = 0, minor = 0;
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } wanted[] = {
        {&info->units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&info->threads_per_unit, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {&clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {&memory_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE}, // the rated one, not today's
        {&bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
        {&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
    };
    if (!CUDA(error, cuDeviceGet, &device, ordinal) ||
        !CUDA(error, cuDeviceGetName, info->name, sizeof info->name, device) ||
        !CUDA(error, cuDeviceGetUuid, &uuid, device) ||
        !CUDA(error, cuDeviceGetPCIBusId, address, sizeof address, device) ||
        !CUDA(error, cuDeviceTotalMem_v2, &info->memory_bytes, device))
        return false;
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!CUDA(error, cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute, device))
            return false;
    write_identifier(info, &uuid);
    info->address = pci_address_of(address);
    info->rated_mhz = clock_khz * 1e-3;
    info->memory_gbps = 2.0 * memory_khz * bus_bits / 8 * 1e-6;
    info->stacked_memory = bus_bits >= 1024;
    info->cache_bytes = (size_t)cache_bytes;
    cuda_set_rates(info, major * 10 + minor);
    return true;
}

static bool open_gpu(struct arena *arena, struct gpu *gpu, struct error *error) {
#define KERNEL_NAME(name) #name,
    static const char *const names[] = {KERNELS(KERNEL_NAME)};
    if (!has_kernels())
        return FAIL_AS(error, ERROR_UNAVAILABLE, "this build of assay has no CUDA kernels");
    struct cuda_gpu *state = gpu->state = NEW(arena, struct cuda_gpu);
    state->arena = arena;
    CUmodule module = NULL;
    if (!CUDA(error, cuDeviceGet, &state->device, gpu->ordinal) ||
        !CUDA(error, cuDevicePrimaryCtxRetain, &state->context, state->device) ||
        !CUDA(error, cuCtxSetCurrent, state->context) ||
        !CUDA(error, cuModuleLoadData, &module, cuda_kernel_image))
        return false;
    // Asking for a kernel loads it, which must not happen later while a queue is held.
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        if (!CUDA(error, cuModuleGetFunction, &state->kernels[i], module, names[i]))
            return false;
    return true;
}

static bool reach(struct gpu *gpu, struct gpu *peer, struct error *error) {
    const struct cuda_gpu *own = cuda_select(gpu), *other = peer->state;
    int possible = 0;
    if (!CUDA(error, cuDeviceCanAccessPeer, &possible, own->device, other->device))
        return false;
    if (!possible)
        return FAIL_AS(error, ERROR_UNSUPPORTED, "these GPUs cannot reach each other's memory");
    CUresult result = cuda.cuCtxEnablePeerAccess(other->context, 0);
    return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ||
           cuda_check(result, "cuCtxEnablePeerAccess", error);
}

static bool free_bytes(struct gpu *gpu, size_t *bytes, struct error *error) {
    size_t total = 0;
    cuda_select(gpu);
    return CUDA(error, cuMemGetInfo_v2, bytes, &total);
}

static bool allocate(struct gpu *gpu, size_t bytes, void **memory, struct error *error) {
    CUdeviceptr address = 0;
    cuda_select(gpu);
    if (!CUDA(error, cuMemAlloc_v2, &address, bytes))
        return false;
    *memory = (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): CUDA's convention
    return true;
}

static void release(struct gpu *gpu, void *memory) {
    cuda_select(gpu);
    cuda.cuMemFree_v2(address_of(memory));
}

static bool pin(struct gpu *gpu, void *memory, size_t bytes, struct error *error) {
    cuda_select(gpu);
    return CUDA(error, cuMemHostRegister_v2, memory, bytes,
                CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
}

static void unpin(struct gpu *gpu, void *memory) {
    cuda_select(gpu);
    cuda.cuMemHostUnregister(memory);
}

static bool open_queue(struct gpu_queue *queue, struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuStreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING) &&
           CUDA(error, cuEventCreate, &queue->marks[MARK_START], 0) &&
           CUDA(error, cuEventCreate, &queue->marks[MARK_STOP], 0);
}

static void close_queue(struct gpu_queue *queue) {
    cuda_select(queue->gpu);
    for (size_t i = 0; i < COUNT_OF(queue->marks); i++)
        if (queue->marks[i])
            cuda.cuEventDestroy_v2(queue->marks[i]);
    if (queue->stream)
        cuda.cuStreamDestroy_v2(queue->stream);
}

static bool copy(struct gpu_queue *queue, void *to, const void *from, size_t bytes,
                 struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuMemcpyAsync, address_of(to), address_of(from), bytes, queue->stream);
}

static bool set(struct gpu_queue *queue, void *memory, uint8_t byte, size_t bytes,
                struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuMemsetD8Async, address_of(memory), byte, bytes, queue->stream);
}

static bool launch(struct gpu_queue *queue, enum kernel kernel, struct launch_size size,
                   void *arguments, struct error *error) {
    CUfunction function = cuda_select(queue->gpu)->kernels[kernel];
    return CUDA(error, cuLaunchKernel, function, (unsigned)size.blocks, 1, 1, size.threads, 1, 1, 0,
                queue->stream, &arguments, NULL);
}

static bool mark(struct gpu_queue *queue, enum queue_mark which, struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuEventRecord, queue->marks[which], queue->stream);
}

static bool wait_for(struct gpu_queue *queue, struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuStreamSynchronize, queue->stream);
}

static bool is_idle(struct gpu_queue *queue, bool *idle, struct error *error) {
    cuda_select(queue->gpu);
    CUresult result = cuda.cuStreamQuery(queue->stream);
    *idle = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY || cuda_check(result, "cuStreamQuery", error);
}

static bool seconds_between_marks(struct gpu_queue *queue, double *seconds, struct error *error) {
    float milliseconds = 0;
    cuda_select(queue->gpu);
    bool read = CUDA(error, cuEventElapsedTime, &milliseconds, queue->marks[MARK_START],
                     queue->marks[MARK_STOP]);
    *seconds = (double)milliseconds * 1e-3;
    return read;
}

static bool begin_recording(struct gpu_queue *queue, struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuStreamBeginCapture_v2, queue->stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

static bool end_recording(struct gpu_queue *queue, void **recording, struct error *error) {
    CUgraph graph = NULL;
    cuda_select(queue->gpu);
    if (!CUDA(error, cuStreamEndCapture, queue->stream, &graph))
        return false;
    bool made = CUDA(error, cuGraphInstantiateWithFlags, recording, graph, 0) &&
                CUDA(error, cuGraphUpload, *recording, queue->stream);
    cuda.cuGraphDestroy(graph);
    return made;
}

static bool replay(struct gpu_queue *queue, void *recording, struct error *error) {
    cuda_select(queue->gpu);
    return CUDA(error, cuGraphLaunch, recording, queue->stream);
}

static void discard(struct gpu *gpu, void *recording) {
    cuda_select(gpu);
    cuda.cuGraphExecDestroy(recording);
}

static bool prepare_gemm(struct arena *scope, struct gemm *gemm, struct error *error) {
    return gemm->problem.call == GEMM_BY_HEURISTIC ? cublaslt_prepare_gemm(scope, gemm, error)
                                                   : cublas_prepare_gemm(scope, gemm, error);
}

const struct gpu_backend cuda_backend = {
    .name = "cuda",
    .visibility_variable = "CUDA_VISIBLE_DEVICES",
    .pci_vendor = 0x10de,
    .has_kernels = has_kernels,
    .take_census = cuda_take_census,
    .why_withheld = cuda_why_withheld,
    .read_vitals = cuda_read_vitals,
    .load = load,
    .count = count_gpus,
    .describe = describe,
    .open = open_gpu,
    .host_link = cuda_host_link,
    .peer_path = cuda_peer_path,
    .reach = reach,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .copy = copy,
    .set = set,
    .launch = launch,
    .mark = mark,
    .wait = wait_for,
    .is_idle = is_idle,
    .seconds_between_marks = seconds_between_marks,
    .begin_recording = begin_recording,
    .end_recording = end_recording,
    .replay = replay,
    .discard = discard,
    .prepare_gemm = prepare_gemm,
    .prepare_convolution = cudnn_prepare_convolution,
};
