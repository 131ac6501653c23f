// What a GPU vendor's back end provides. Everything above this interface is vendor-neutral.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/json.h"
#include "device/kernels/arguments.h"

// The arithmetic that a GPU may have units for.
enum gpu_math {
    MATH_FP64,
    MATH_FP32,
    MATH_FP16,
    MATH_TENSOR_FP64,
    MATH_TENSOR_TF32,
    MATH_TENSOR_FP16,
    MATH_TENSOR_BF16,
    MATH_TENSOR_FP8,
    MATH_TENSOR_FP4,
    MATH_TENSOR_INT8,
    MATH_COUNT,
};

// In `work_per_clock`: the GPU has the units, but their rate depends on the product.
enum { RATE_UNKNOWN = -1 };

struct pci_address {
    char text[16]; // 0000:5d:00.0
};

struct pci_address pci_address_of(const char *text);

struct gpu_info {
    char name[96];
    char identifier[96]; // selects the GPU in the back end's visibility variable
    struct pci_address address;
    int units, threads_per_unit; // multiprocessors
    double rated_mhz;
    double memory_gbps; // the memory's ceiling
    bool stacked_memory;
    size_t memory_bytes, cache_bytes;
    int work_per_clock[MATH_COUNT]; // operations of one unit; 0 when it has none for that math
    // The share of the FP16 tensor rate that assay's own kernel can reach; 0 when it cannot run.
    double own_tensor_share;
    double peer_link_gbps; // of one link, one way
    int switch_links;      // that it has on a board with switches; 0 when unknown
};

enum gpu_state {
    GPU_READY,
    GPU_BUSY,       // another job uses it
    GPU_HIDDEN,     // by the back end's visibility variable
    GPU_UNTESTABLE, // nothing is known against it, but it cannot be tested from here
    GPU_FAULTY,
};

// A GPU as the driver lists it.
struct gpu_listing {
    struct gpu_info info; // only name, identifier, address and memory_bytes
    enum gpu_state state;
    char why[512];
};

struct gpu_census {
    LIST(struct gpu_listing) gpus;
    const char *blind_to_users; // why other jobs cannot be seen, or NULL
    size_t unlocated;           // GPUs that the driver counts and cannot place
    struct error trouble;       // why GPUs may be absent from the list; empty when nothing is known
};

// A PCIe link; 0 stands for unknown.
struct host_link {
    int generation, width;
    int best_generation, best_width; // what both ends support
};

struct peer_path {
    char name[32];       // alike for alike paths
    double gbps;         // one way; 0 when unknown
    int links, links_up; // that it should have, and has; 0 over PCIe
};

// Each takes in those before it.
enum vitals_depth {
    VITALS_GAUGES,   // quick to read: load, heat, power and clocks
    VITALS_COUNTERS, // memory errors
    VITALS_ALL,
};

// As `what`: so much is unread that the GPU cannot be called healthy.
#define VITALS_WHOLE "health"

static inline void vitals_note_unread(json_object *facts, const char *what, const char *why) {
    json_put_text(json_member(facts, "unread", json_object_new_object), what, why);
}

enum queue_mark { MARK_START, MARK_STOP };

// Work runs in the order in which it was queued.
struct gpu_queue {
    struct gpu *gpu;
    void *stream;
    void *marks[2];
};

struct gpu {
    const struct gpu_backend *backend;
    int ordinal; // among the GPUs that this process sees
    struct gpu_info info;
    struct gpu_queue queue;
    struct tally *tally; // device memory
    void *state;         // the back end's
};

struct launch_size {
    uint64_t blocks;
    unsigned threads;
};

enum gpu_library { GPU_LIBRARY_NONE, GPU_LIBRARY_GEMM, GPU_LIBRARY_BLAS, GPU_LIBRARY_CONVOLUTION };

struct gemm;
struct convolution;

struct gpu_backend {
    const char *name;
    const char *visibility_variable;
    unsigned pci_vendor;
    bool (*has_kernels)(void);

    // Lists the GPUs without putting any load on them. Each may take `seconds` to answer.
    void (*take_census)(struct arena *arena, double seconds, struct gpu_census *census);
    // Why a working GPU that the census lacks is kept from this process, or NULL.
    const char *(*why_withheld)(struct arena *arena, struct pci_address address);

    // Adds the facts that judge/health_rules.c asks about, and notes what could not be read.
    // Puts no load on the GPU, but may hang.
    void (*read_vitals)(struct pci_address address, enum vitals_depth depth, json_object *facts);

    bool (*load)(enum gpu_library library, struct error *error);
    bool (*count)(int *count, struct error *error);
    bool (*describe)(int ordinal, struct gpu_info *info, struct error *error);
    // The GPU stays open until the process ends.
    bool (*open)(struct arena *arena, struct gpu *gpu, struct error *error);
    struct host_link (*host_link)(struct gpu *gpu);
    // `switched` says that the node has switches between its GPUs.
    struct peer_path (*peer_path)(struct gpu *gpu, struct gpu *peer, bool switched);
    // Lets `gpu` read and write the memory of `peer`.
    bool (*reach)(struct gpu *gpu, struct gpu *peer, struct error *error);

    bool (*free_bytes)(struct gpu *gpu, size_t *bytes, struct error *error);
    bool (*allocate)(struct gpu *gpu, size_t bytes, void **memory, struct error *error);
    void (*release)(struct gpu *gpu, void *memory);
    // Makes host memory reachable by every GPU, at the same address.
    bool (*pin)(struct gpu *gpu, void *memory, size_t bytes, struct error *error);
    void (*unpin)(struct gpu *gpu, void *memory);

    bool (*open_queue)(struct gpu_queue *queue, struct error *error);
    void (*close_queue)(struct gpu_queue *queue);
    bool (*copy)(struct gpu_queue *queue, void *to, const void *from, size_t bytes,
                 struct error *error);
    bool (*set)(struct gpu_queue *queue, void *memory, uint8_t byte, size_t bytes,
                struct error *error);
    bool (*launch)(struct gpu_queue *queue, enum kernel kernel, struct launch_size size,
                   void *arguments, struct error *error);
    bool (*mark)(struct gpu_queue *queue, enum queue_mark mark, struct error *error);
    bool (*wait)(struct gpu_queue *queue, struct error *error);
    bool (*is_idle)(struct gpu_queue *queue, bool *idle, struct error *error);
    bool (*seconds_between_marks)(struct gpu_queue *queue, double *seconds, struct error *error);

    // What is queued between these two is not run but kept, to be replayed as one piece.
    bool (*begin_recording)(struct gpu_queue *queue, struct error *error);
    bool (*end_recording)(struct gpu_queue *queue, void **recording, struct error *error);
    bool (*replay)(struct gpu_queue *queue, void *recording, struct error *error);
    void (*discard)(struct gpu *gpu, void *recording);

    bool (*prepare_gemm)(struct arena *scope, struct gemm *gemm, struct error *error);
    bool (*prepare_convolution)(struct arena *scope, struct convolution *convolution,
                                struct error *error);
};

// NULL-terminated.
extern const struct gpu_backend *const gpu_backends[];
