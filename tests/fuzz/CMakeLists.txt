samebits_test(bad_input_test
  SOURCES
    array_targets.cpp
    document_targets.cpp
    parameter_targets.cpp
    replay_test.cpp
    round_trip_test.cpp
  LIBRARIES samebits::conformance samebits::stats fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(bad_input_test PRIVATE ${PROJECT_SOURCE_DIR}/conformance/src)
