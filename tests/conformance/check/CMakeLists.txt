samebits_test(check_test
  SOURCES
    bounds_test.cpp
    corpus/corpus_test.cpp
    corpus/faults.cpp
    corpus/port.cpp
    diagnosis_test.cpp
    formula_test.cpp
    intervals_test.cpp
  LIBRARIES samebits_internals nlohmann_json::nlohmann_json)
target_include_directories(check_test PRIVATE ${PROJECT_SOURCE_DIR}/reference/src)
