#include "bench/plant.h"

bool plant_flipped_bit(struct gpu *gpu, void *data, size_t bytes, struct error *error) {
    return GPU_LAUNCH(&gpu->queue, flip_bits, gpu_size_for(1, 1), error,
                      (uint64_t *)data + bytes / 16, 1U << PLANTED_BIT);
}

bool plant_pause(struct gpu *gpu, double seconds, struct error *error) {
    return GPU_LAUNCH(&gpu->queue, hold, gpu_size_for(1, 1), error, NULL,
                      (uint64_t)(seconds * 1e9));
}
