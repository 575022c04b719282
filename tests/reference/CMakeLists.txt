samebits_test(reference_test
  SOURCES
    conj_test.cpp
    dtype_test.cpp
    fill_test.cpp
    inputs_test.cpp
    lane_samplers_test.cpp
    philox_test.cpp
    plans_test.cpp
  LIBRARIES samebits::reference Boost::headers Eigen3::Eigen)

samebits_test(torch_test
  SOURCES
    generator_test.cpp
    gpu_names_test.cpp
    math64_test.cpp
    torch_edges_test.cpp
    torch_test.cpp
  LIBRARIES samebits::reference nlohmann_json::nlohmann_json OpenSSL::Crypto)
target_include_directories(torch_test PRIVATE ${PROJECT_SOURCE_DIR}/reference/src)

samebits_test(primitive_test
  SOURCES primitive_test.cpp
  LIBRARIES samebits::reference nlohmann_json::nlohmann_json)

samebits_test(triton_test
  SOURCES
    flaggems_test.cpp
    repaired_cauchy_test.cpp
    triton_offsets_test.cpp
    triton_test.cpp
  LIBRARIES samebits::reference nlohmann_json::nlohmann_json OpenSSL::Crypto)

samebits_test(library_test
  SOURCES
    c_api_test.cpp
    curand_test.cpp
    concurrency_test.cpp
    engine_test.cpp
    float_mode_test.cpp
    parallel_for_test.cpp
    software_fma_test.cpp
  LIBRARIES samebits::reference nlohmann_json::nlohmann_json OpenSSL::Crypto)
target_include_directories(library_test PRIVATE ${PROJECT_SOURCE_DIR}/reference/src)

samebits_test(property_test SOURCES property_test.cpp LIBRARIES samebits::reference)

samebits_test(attention_test
  SOURCES attention_test.cpp
  LIBRARIES samebits::reference nlohmann_json::nlohmann_json)

# Each is one source for nvcc and for samebits, and must print what it printed on a GPU.
foreach(source ${PROJECT_SOURCE_DIR}/examples/curand/monte_carlo.cpp curand_program.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  samebits_configure(${name})
  target_link_libraries(${name} PRIVATE samebits::reference)
  add_test(NAME curand.${name} COMMAND sh -c [["$0" | diff - "$1"]]
    $<TARGET_FILE:${name}> ${PROJECT_SOURCE_DIR}/tests/data/${name}.txt)
  set_tests_properties(curand.${name} PROPERTIES LABELS unit)
endforeach()
