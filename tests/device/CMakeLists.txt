samebits_test(device_test
  SOURCES
    conj_schedule_test.cpp
    fill_host_test.cpp
    fill_schedule_test.cpp
    query_test.cpp
  LIBRARIES samebits::device)

samebits_test(gpu_test LABEL gpu
  SOURCES
    buffer_test.cpp
    conj_test.cpp
    flaggems_test.cpp
    held_values_test.cpp
  LIBRARIES samebits::conformance samebits::device nlohmann_json::nlohmann_json)
if(SAMEBITS_HAS_CUDA)
  target_sources(gpu_test PRIVATE fill_test.cpp tuned_sweep_test.cu)
  target_link_libraries(gpu_test PRIVATE CUDA::cudart_static OpenSSL::Crypto)

  samebits_test(full_gpu_test LABEL gpu SERIAL
    SOURCES ../cli/program.cpp out_of_memory_test.cpp
    LIBRARIES samebits::conformance samebits::device CUDA::cudart_static nlohmann_json::nlohmann_json)
  target_compile_definitions(full_gpu_test PRIVATE SAMEBITS_PROGRAM_DIR="$<TARGET_FILE_DIR:samebits>")
  add_dependencies(full_gpu_test samebits)

  # The recorder compiles it for itself. This shows that it still compiles, and serves the lint.
  add_library(torch_runtime OBJECT ${PROJECT_SOURCE_DIR}/tools/record/releases/torch_runtime.c)
  target_link_libraries(torch_runtime PRIVATE CUDA::toolkit)

  add_library(old_driver MODULE old_driver.c)
  set_target_properties(old_driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/old_driver)
  samebits_test(unusable_gpu_test LABEL gpu
    SOURCES ../cli/program.cpp unusable_gpu_test.cpp
    LIBRARIES samebits::reports samebits::device)
  target_compile_definitions(unusable_gpu_test PRIVATE
    SAMEBITS_PROGRAM_DIR="$<TARGET_FILE_DIR:samebits>" OLD_DRIVER_DIR="$<TARGET_FILE_DIR:old_driver>")
  add_dependencies(unusable_gpu_test samebits old_driver)
endif()

foreach(test device_test gpu_test)
  target_include_directories(${test} PRIVATE ${PROJECT_SOURCE_DIR}/device/src)
endforeach()
