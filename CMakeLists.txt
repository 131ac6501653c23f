cmake_minimum_required(VERSION 3.20)
project(assay VERSION 0.1.0 LANGUAGES C)

option(ASSAY_CUDA "Compile the CUDA kernels, if there is an nvcc" ON)
option(ASSAY_STRICT "Treat warnings as errors" OFF)
option(ASSAY_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(ASSAY_TESTS "Build the tests and the stand-in libraries" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE ASSAY_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wstrict-prototypes
  -Wmissing-prototypes -Wdouble-promotion -Wno-missing-field-initializers -Wno-format-truncation
  -fstack-protector-strong)
if(ASSAY_STRICT)
  add_compile_options(-Werror)
endif()
if(ASSAY_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(src)

# Linked in, so that a copied executable needs only glibc.
foreach(name yaml json-c pcre2-8 uv hwloc uring)
  find_library(ARCHIVE_${name} NAMES lib${name}_a.a lib${name}.a REQUIRED)
  list(APPEND archives ${ARCHIVE_${name}})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/|src/device/cuda/image.c")
add_library(core OBJECT ${sources})
target_link_libraries(core PUBLIC ${archives} m pthread dl)
file(GLOB page_files src/report/page/*)
set_source_files_properties(src/report/page.c PROPERTIES OBJECT_DEPENDS "${page_files}"
    COMPILE_OPTIONS -Wa,-I${PROJECT_SOURCE_DIR}/src)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(commands OBJECT ${command_sources})

include(cmake/kernels.cmake)
include(cmake/mpi.cmake)

add_executable(assay)
target_link_libraries(assay core commands kernel_image)
foreach(name sb gpu_burn)
  file(CREATE_LINK assay ${CMAKE_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

if(ASSAY_TESTS)
  add_subdirectory(tests)
endif()
