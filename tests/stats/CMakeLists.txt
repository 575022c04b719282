samebits_test(stats_test
  SOURCES
    correlation_test.cpp
    counts_test.cpp
    histogram_test.cpp
    ks_binned_test.cpp
    ks_p_value_test.cpp
    ks_rounding_test.cpp
    ks_test.cpp
    laws_test.cpp
    repeats_test.cpp
    structure_test.cpp
  LIBRARIES samebits::stats)
target_include_directories(stats_test PRIVATE ${PROJECT_SOURCE_DIR}/stats/src)
