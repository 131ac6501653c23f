// What one multiprocessor of each architecture does in a clock. A multiply-add counts 2.
#include <ctype.h>
#include <string.h>

#include "device/cuda/backend.h"

enum { ANY = RATE_UNKNOWN };

static const struct architecture {
    int capability;
    double nvlink_gbps;
    int switch_links;
    int work_per_clock[MATH_COUNT];
} architectures[] = {
    // Where GeForce, workstation and server cards share a chip, their tensor rates differ.
    // clang-format off
    //             FP64 FP32 FP16  tensor: FP64 TF32 FP16  BF16  FP8    FP4    INT8
    {70,  25, 6,  {64,  128, 256,  0,   0,    1024, 0,    0,     0,     0}},
    {75,  25, 0,  {4,   128, 256,  0,   0,    ANY,  0,    0,     0,     2048}},
    {80,  25, 12, {64,  128, 512,  128, 1024, 2048, 2048, 0,     0,     4096}},
    {86,  14, 0,  {4,   256, 256,  0,   ANY,  ANY,  ANY,  0,     0,     ANY}},
    {89,  0,  0,  {4,   256, 256,  0,   ANY,  ANY,  ANY,  ANY,   0,     ANY}},
    {90,  25, 18, {128, 256, 512,  256, 2048, 4096, 4096, 8192,  0,     8192}},
    {100, 50, 18, {128, 256, ANY,  128, 4096, 8192, 8192, 16384, 32768, 16384}},
    {103, 50, 18, {ANY, 256, ANY,  ANY, 4096, 8192, 8192, 16384, ANY,   ANY}},
    {120, 0,  0,  {4,   256, ANY,  0,   ANY,  ANY,  ANY,  ANY,   ANY,   ANY}},
    // clang-format on
};

static bool is_model(const char *name, const char *model) {
    const char *found = strstr(name, model);
    return found && !isdigit((unsigned char)found[strlen(model)]);
}

void cuda_set_rates(struct gpu_info *info, int capability) {
    // An unlisted chip has the units of the one before it, and at least its FP32 rate.
    const struct architecture *nearest = &architectures[0];
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].capability <= capability)
            nearest = &architectures[i];
    bool listed = nearest->capability == capability;
    // Export models are sold with some units or links slowed.
    bool slow_tensor = is_model(info->name, "H20");
    bool slow_fp64 = slow_tensor || is_model(info->name, "H800");
    for (int math = 0; math < MATH_COUNT; math++) {
        bool known = (listed || math == MATH_FP32) && !(slow_tensor && math >= MATH_TENSOR_FP64) &&
                     !(slow_fp64 && (math == MATH_FP64 || math == MATH_TENSOR_FP64));
        int rate = nearest->work_per_clock[math];
        info->work_per_clock[math] = known || !rate ? rate : RATE_UNKNOWN;
    }
    // From Hopper on, the full rate takes instructions that each generation has anew.
    info->own_tensor_share = capability < 75 ? 0 : capability == 90 ? 0.62 : RATE_UNKNOWN;
    info->peer_link_gbps = listed ? nearest->nvlink_gbps : 0;
    bool fewer_links = is_model(info->name, "H800") || is_model(info->name, "A800");
    info->switch_links = listed && !fewer_links ? nearest->switch_links : 0;
}
