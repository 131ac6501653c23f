#include "vendor/cuda.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "node.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
CUDA_FUNCTIONS(PROTOTYPE)

static int visible[MOST_GPUS], visible_count, *current;

static void *pointer(CUdeviceptr address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

// CUDA_VISIBLE_DEVICES lists numbers or UUIDs, and ends at the first that names no GPU.
CUresult cuInit(unsigned flags) {
    if (has_fault("no-fabric-manager", 0))
        return CUDA_ERROR_SYSTEM_NOT_READY;
    int present[MOST_GPUS], count = 0;
    for (int gpu = 0; gpu < gpu_count(); gpu++)
        if (!has_fault("missing", gpu) && !has_fault("withheld", gpu))
            present[count++] = gpu;
    const char *wanted = getenv("CUDA_VISIBLE_DEVICES");
    char list[1024], *rest = list;
    snprintf(list, sizeof list, "%s", wanted ? wanted : "0,1,2,3,4,5,6,7");
    visible_count = 0;
    for (int before = -1; rest && before < visible_count;) {
        const char *item = strsep(&rest, ",");
        before = visible_count;
        for (int i = 0; i < count; i++) {
            char uuid[64];
            gpu_uuid_text(present[i], uuid, sizeof uuid);
            if (strcmp(item, uuid) == 0 || (item[0] == '0' + i && !item[1]))
                visible[visible_count++] = present[i];
        }
    }
    return flags ? CUDA_ERROR_INVALID_VALUE : visible_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
    *version = 13000;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
    *text = result == CUDA_ERROR_ECC_UNCORRECTABLE ? "uncorrectable ECC error" : "stand-in error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = visible_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return ordinal < visible_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, (size_t)size, "Stand-in GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    gpu_uuid(visible[device], uuid->bytes);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device) {
    gpu_address(visible[device], text, (size_t)size);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    static const int values[] = {
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = CLOCK_MHZ * 1000,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = UNITS,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = MEMORY_MHZ * 1000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = BUS_BITS,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 0,
    };
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    *bytes = MEMORY_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer) {
    *possible = !has_fault("no-peers", visible[device]) && !has_fault("no-peers", visible[peer]);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    int gpu = visible[device];
    if (has_fault("hung-open", gpu))
        hang();
    if (has_fault("crash", gpu)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    *context = &visible[device];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    return peer == current ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    static const uint32_t fat_binary_magic = 0xba55ed50;
    *module = current;
    return memcmp(image, &fat_binary_magic, 4) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    *function = (CUfunction)find_kernel(name);
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    *total = MEMORY_BYTES;
    *available = MEMORY_BYTES - bytes_in_use(*current);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
    *address = (uintptr_t)allocate_on(*current, bytes);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    release_memory(pointer(address));
    return CUDA_SUCCESS;
}

CUresult cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags) {
    return owner_of(memory) == ON_HOST && bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostUnregister(void *memory) {
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle) {
    struct stream *stream = handle;
    const uint64_t work[] = {to, from, bytes};
    int source = owner_of(pointer(from)), destination = owner_of(pointer(to));
    if (spend(stream, copy_seconds(stream, pointer(to), pointer(from), bytes), work, sizeof work))
        memcpy(pointer(to), pointer(from), bytes);
    if (source != destination && has_fault("corrupt-pair", source))
        spoil_if("corrupt-pair", destination, pointer(to), bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char byte, size_t bytes, CUstream stream) {
    ((struct stream *)stream)->last_work = 0;
    memset(pointer(address), byte, bytes);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
    struct stream *stream = *handle = calloc(1, sizeof *stream);
    stream->gpu = *current;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    free(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream handle) {
    struct stream *stream = handle;
    bool frozen = stream->queries++ && has_fault("freezes", stream->gpu);
    return frozen || clock_seconds() < stream->busy_until ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
    int gpu = ((struct stream *)handle)->gpu;
    clock_sleep(((struct stream *)handle)->busy_until - clock_seconds());
    if (has_fault("hung", gpu))
        hang();
    if (has_fault("ecc-once", gpu) && first_time("ecc"))
        return CUDA_ERROR_ECC_UNCORRECTABLE;
    bool fails = has_fault("error", gpu) || (has_fault("error-once", gpu) && first_time("error"));
    return fails ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

// Work is done as it is queued, so a graph is only the time that it took.
static struct stream at_capture;

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
    at_capture = *(struct stream *)stream;
    return has_fault("no-graphs", 0) ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
    struct stream *stream = handle;
    double *seconds = *graph = malloc(sizeof *seconds);
    *seconds = (stream->nanoseconds - at_capture.nanoseconds) * 1e-9;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *made, CUgraph graph, unsigned long long flags) {
    *made = memcpy(malloc(sizeof(double)), graph, sizeof(double));
    return CUDA_SUCCESS;
}

CUresult cuGraphUpload(CUgraphExec graph, CUstream stream) {
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream handle) {
    struct stream *stream = handle;
    stream->nanoseconds += *(double *)graph * 1e9;
    stream->cycles += *(double *)graph * 1e6 * clock_mhz(stream->gpu);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec graph) {
    return cuGraphDestroy(graph);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    *event = calloc(1, sizeof(double));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    free(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    *(double *)event = ((struct stream *)stream)->nanoseconds;
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
    *milliseconds = (float)((*(double *)stop - *(double *)start) * 1e-6);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    if (((struct stream *)stream)->gpu != *current || !blocks || !threads || threads > 1024)
        return CUDA_ERROR_INVALID_VALUE;
    run_kernel(function, stream, (double)blocks * threads, arguments[0]);
    return CUDA_SUCCESS;
}
