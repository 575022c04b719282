samebits_test(fit_sfu_tables_test
  SOURCES fit_sfu_tables_test.cpp
  LIBRARIES sfu_fit samebits::reference)

if(TARGET fit_sfu_tables)
  add_test(NAME fit_sfu_tables.finds_a_bad_path_first COMMAND fit_sfu_tables -o missing/tables.hpp)
  set_tests_properties(fit_sfu_tables.finds_a_bad_path_first PROPERTIES LABELS cli
    PASS_REGULAR_EXPRESSION "^fit_sfu_tables: cannot write 'missing/tables.hpp'")
endif()
