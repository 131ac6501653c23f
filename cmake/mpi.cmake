# One module for each family of MPI that has a compiler here.
add_custom_target(mpi_modules ALL)
foreach(name mpicc mpicc.openmpi mpicc.mpich)
  find_program(PROGRAM_${name} ${name})
  set(compiler ${PROGRAM_${name}})
  if(NOT compiler)
    continue()
  endif()
  execute_process(COMMAND ${compiler} -fsyntax-only -include mpi.h -x c /dev/null
                  RESULT_VARIABLE lacks_header OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND ${compiler} --showme:version RESULT_VARIABLE is_other OUTPUT_QUIET ERROR_QUIET)
  set(family openmpi)
  if(is_other)
    set(family mpich)
  endif()
  if(lacks_header OR TARGET module_${family})
    continue()
  endif()
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "sanitize")
  add_custom_command(OUTPUT libassay-${family}.so
    COMMAND ${compiler} -std=gnu11 -O2 ${options} -shared -fPIC -I${PROJECT_SOURCE_DIR}/src
            -MD -MT libassay-${family}.so -MF ${family}.d ${PROJECT_SOURCE_DIR}/modules/mpi.c -o libassay-${family}.so
    DEPENDS modules/mpi.c DEPFILE ${CMAKE_BINARY_DIR}/${family}.d)
  add_custom_target(module_${family} DEPENDS libassay-${family}.so)
  add_dependencies(mpi_modules module_${family})
endforeach()
