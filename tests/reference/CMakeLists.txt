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
