// A convolution, or one of its two gradients, as a back end is asked for it.
#pragma once

#include "device/gpu.h"

enum { EVERY_ALGORITHM = -1 };

struct convolution {
    struct convolution_tensors tensors;
    int dimensions; // 2 or 3; with 2, the last of the three spatial sizes is 1
    enum element sum_type;
    bool asks_for_tensor;
    int algorithm; // the library's number for it
    struct gpu *gpu;
    algorithm_list algorithms; // the back end fills it
};
