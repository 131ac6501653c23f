#include "unit.h"

#include "device/cuda/backend.h"
#include "device/gpu.h"
#include "device/kernels/element.h"

TEST(known_codes_have_their_published_values) {
    static const struct {
        enum element type;
        uint64_t code;
        double value;
    } cases[] = {
        {ELEMENT_FP32, 0xbfc00000, -1.5}, {ELEMENT_FP16, 0x7bff, 65504},
        {ELEMENT_FP16, 0x0001, 0x1p-24},  {ELEMENT_BF16, 0x3f80, 1},
        {ELEMENT_FP8_E4M3, 0x7e, 448},    {ELEMENT_FP8_E5M2, 0x7b, 57344},
        {ELEMENT_FP4_E2M1, 0xf, -6},      {ELEMENT_INT8, 0x80, -128},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_near(element_decode(cases[i].type, cases[i].code), cases[i].value, 0);
        assert_int_equal(element_encode(cases[i].type, cases[i].value), cases[i].code);
    }
}

TEST(an_unwritten_element_is_no_number) {
    for (enum element type = ELEMENT_FP32; type <= ELEMENT_FP8_E5M2; type++)
        assert_true(isnan(element_load(type, &(uint64_t){UINT64_MAX}, 0)));
}

TEST(encoding_finds_the_nearest_code) {
    for (int i = 0; i < 5000; i++) {
        enum element type = (enum element)(ELEMENT_FP32 + random_below(5));
        double value = 0.02 + random_share();
        uint64_t code = element_encode(type, value);
        double miss = fabs(element_decode(type, code) - value);
        assert_true(miss <= fabs(element_decode(type, code + 1) - value));
        assert_true(miss <= fabs(element_decode(type, code - 1) - value));
    }
}

TEST(ceilings_agree_with_the_datasheets) {
    struct gpu_info h100 = {"NVIDIA H100 80GB HBM3", .units = 132},
                    a100 = {"NVIDIA A100", .units = 108};
    cuda_set_rates(&h100, 90);
    cuda_set_rates(&a100, 80);
    assert_near(gpu_math_ceiling(&h100, MATH_TENSOR_BF16, 1830), 989, 1);
    assert_near(gpu_math_ceiling(&h100, MATH_FP32, 1980), 67, 0.5);
    assert_near(gpu_math_ceiling(&a100, MATH_TENSOR_TF32, 1410), 156, 0.5);
    assert_near(pcie_ceiling(5, 16), 63, 0.1);
}

TEST(a_slowed_or_unknown_chip_has_no_tensor_ceiling) {
    struct gpu_info h20 = {"NVIDIA H20", .units = 78}, h200 = {"NVIDIA H200", .units = 132},
                    later = {"GPU", .units = 100};
    cuda_set_rates(&h20, 90);
    cuda_set_rates(&h200, 90);
    cuda_set_rates(&later, 150);
    assert_int_equal(h20.work_per_clock[MATH_TENSOR_BF16], RATE_UNKNOWN);
    assert_int_equal(h200.work_per_clock[MATH_TENSOR_BF16], 4096);
    assert_int_equal(later.work_per_clock[MATH_TENSOR_BF16], RATE_UNKNOWN);
}

RUN_TESTS(CASE(known_codes_have_their_published_values), CASE(an_unwritten_element_is_no_number),
          CASE(encoding_finds_the_nearest_code), CASE(ceilings_agree_with_the_datasheets),
          CASE(a_slowed_or_unknown_chip_has_no_tensor_ceiling))
