# Compiles the kernels for each architecture that nvcc knows, and as PTX for later ones.
# Without nvcc the image is empty, and assay reports every GPU as not tested.
add_library(kernel_image OBJECT src/device/cuda/image.c)

file(GLOB fetched_toolkits ${PROJECT_SOURCE_DIR}/build/toolkit/nvidia/*/bin)
unset(NVCC CACHE) # set-up may have fetched a better one since
find_program(NVCC nvcc HINTS ${fetched_toolkits} $ENV{CUDA_HOME}/bin PATHS /usr/local/cuda/bin)
if(NOT NVCC OR NOT ASSAY_CUDA)
  message(WARNING "Building without GPU support")
  return()
endif()

execute_process(COMMAND ${NVCC} --list-gpu-code OUTPUT_VARIABLE known_codes)
foreach(architecture 70 75 80 86 90 100 120)
  if(known_codes MATCHES "sm_${architecture}\n")
    list(APPEND targets -gencode arch=compute_${architecture},code=sm_${architecture})
    set(newest ${architecture})
  endif()
endforeach()
list(APPEND targets -gencode arch=compute_${newest},code=compute_${newest})

set(image ${CMAKE_BINARY_DIR}/kernels.fatbin)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/device/kernels/*)
add_custom_command(OUTPUT ${image}
  COMMAND ${NVCC} -fatbin ${targets} --threads 0 -Wno-deprecated-gpu-targets
          $<$<BOOL:${ASSAY_STRICT}>:--Werror=all-warnings> -I${PROJECT_SOURCE_DIR}/src
          ${PROJECT_SOURCE_DIR}/src/device/kernels/kernels.cu -o ${image}
  DEPENDS ${kernel_sources} COMMAND_EXPAND_LISTS)
target_sources(kernel_image PRIVATE ${image})
target_compile_definitions(kernel_image PRIVATE KERNEL_IMAGE="${image}")
set_source_files_properties(src/device/cuda/image.c PROPERTIES OBJECT_DEPENDS ${image})
