# Each script builds projects outside this one, in a folder of its own, and never downloads.

add_executable(write_cases write_cases.cpp)
samebits_configure(write_cases)
target_compile_options(write_cases PRIVATE -O0)
target_include_directories(write_cases PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(write_cases PRIVATE SAMEBITS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(write_cases
  PRIVATE samebits::reference nlohmann_json::nlohmann_json OpenSSL::Crypto GTest::gtest_main)
add_test(NAME packaging.write_cases COMMAND write_cases)
set_tests_properties(packaging.write_cases PROPERTIES LABELS packaging FIXTURES_SETUP cases)

# The scripts' projects build these. The target only gives clang-tidy their compile commands.
enable_language(C)
add_library(packaging_sources OBJECT EXCLUDE_FROM_ALL
  consumer/components.cpp
  consumer/latent.c
  consumer/own_standard.cpp
  parent/own_maths.cpp)
samebits_configure(packaging_sources)
target_link_libraries(packaging_sources
  PRIVATE samebits::conformance samebits::device samebits::stats)
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_sources(packaging_sources PRIVATE ../../examples/opencl/plugin.c)
  target_link_libraries(packaging_sources PRIVATE OpenCL::OpenCL)
  target_compile_definitions(packaging_sources PRIVATE CL_TARGET_OPENCL_VERSION=120 KERNELS="")
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
string(REPLACE ";" ":" prefix_path "${CMAKE_PREFIX_PATH}")
set(environment
  "BUILD=${PROJECT_BINARY_DIR}"
  "VERSION=${PROJECT_VERSION}"
  "VECTOR=${SAMEBITS_VECTOR}"
  "CXX=${CMAKE_CXX_COMPILER}"
  "CXXFLAGS=${CMAKE_CXX_FLAGS}"
  "LDFLAGS=${CMAKE_CXX_FLAGS}"
  "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  "CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
  "CMAKE_PREFIX_PATH=${prefix_path}"
  "CUDAToolkit_ROOT=${CUDAToolkit_LIBRARY_ROOT}")

# script_test(LABEL NAME SCRIPT ARGUMENTS...)
function(script_test label name script)
  add_test(NAME ${label}.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${label}.${name} PROPERTIES
    LABELS ${label} FIXTURES_REQUIRED cases SKIP_RETURN_CODE 77
    ENVIRONMENT "${environment};WORK=${CMAKE_CURRENT_BINARY_DIR}/${name}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${cmake_folder})
endfunction()

script_test(packaging installed installed.sh)
script_test(packaging opencl opencl.sh)
script_test(packaging vendored vendored.sh)
script_test(packaging shared shared.sh)
script_test(packaging fast_math_debug parent.sh Debug)
script_test(packaging fast_math_release parent.sh Release)
script_test(packaging dependencies dependencies.sh)
if(SAMEBITS_HAS_CUDA)
  script_test(packaging cuda cuda.sh)
endif()
script_test(packaging mingw mingw.sh None)
if(SAMEBITS_HAS_PYTHON AND NOT BUILD_SHARED_LIBS)
  script_test(packaging wheel wheel.sh ${Python_EXECUTABLE})
endif()

add_subdirectory(platforms)

# Unoptimised code calls the C library where optimised code has instructions, so both are run.
set(mingw ${CMAKE_COMMAND} -E env ${environment} WORK=${CMAKE_CURRENT_BINARY_DIR}/wine
  ${CMAKE_CURRENT_SOURCE_DIR}/mingw.sh)
add_custom_target(test_under_wine
  COMMAND write_cases
  COMMAND ${mingw} None --run
  COMMAND ${mingw} Release --run
  USES_TERMINAL VERBATIM)
