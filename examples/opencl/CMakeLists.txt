# A project that holds its OpenCL kernels to the suite: build it, and run ctest.
cmake_minimum_required(VERSION 3.25)
project(opencl_kernels LANGUAGES C)

find_package(OpenCL REQUIRED)
if(NOT TARGET samebits::plugin)
  find_package(samebits 1 REQUIRED)
endif()

add_library(opencl_plugin MODULE plugin.c)
target_compile_definitions(opencl_plugin PRIVATE
  CL_TARGET_OPENCL_VERSION=120 KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl")
target_link_libraries(opencl_plugin PRIVATE samebits::plugin OpenCL::OpenCL)

enable_testing()
samebits_add_plugin_test(NAME opencl PLUGIN opencl_plugin)
