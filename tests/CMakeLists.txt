# The stand-in node: one library, under each vendor library's name. Never installed.
file(GLOB stand_in_sources CONFIGURE_DEPENDS doubles/*.c)
add_library(stand_in MODULE ${stand_in_sources})
target_compile_options(stand_in PRIVATE -Wno-unused-parameter -fno-strict-aliasing -fno-semantic-interposition)
target_link_libraries(stand_in m)

foreach(name driver/libcuda.so.1 driver/libnvidia-ml.so.1 toolkit/libcublasLt.so.13
        toolkit/libcublas.so.13 toolkit/libcudnn.so.9 broken/libopenblas.so.0)
  get_filename_component(folder ${CMAKE_CURRENT_BINARY_DIR}/${name} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ../libstand_in.so ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

# What a build without nvcc gives.
add_library(empty_image OBJECT ${PROJECT_SOURCE_DIR}/src/device/cuda/image.c)
add_executable(assay-without-kernels)
target_link_libraries(assay-without-kernels core commands empty_image)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -Wno-shadow) # unit.h has a global arena and error
    target_link_libraries(${name} core empty_image cmocka)
endforeach()
