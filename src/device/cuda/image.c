// Embeds the file that KERNEL_IMAGE names, if any.
#include "device/cuda/backend.h"

#ifdef KERNEL_IMAGE
#define INCLUDE_IMAGE ".incbin \"" KERNEL_IMAGE "\"\n"
#else
#define INCLUDE_IMAGE ""
#endif

__asm__(".section .rodata\n"
        ".balign 64\n"
        ".global cuda_kernel_image, cuda_kernel_image_end\n"
        "cuda_kernel_image:\n" INCLUDE_IMAGE "cuda_kernel_image_end:\n"
        ".byte 0\n"
        ".previous\n");
