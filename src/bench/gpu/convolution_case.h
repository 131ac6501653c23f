// The cases of cudnn-function.
#pragma once

#include "device/convolution.h"

struct convolution_case {
    struct convolution convolution; // without a GPU or data
    const char *what, *metric_name;
};

bool convolution_case_read(struct arena *arena, const char *text, struct convolution_case *read,
                           struct error *error);

// A batch of 32 images of 14 x 14, under a square filter that keeps their size.
struct layer {
    long channels, filters, side;
};

const char *convolution_case_text(struct arena *arena, struct layer layer,
                                  enum convolution_role result, bool half, int algorithm);
text_list convolution_default_cases(struct arena *arena);
