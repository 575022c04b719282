samebits_test(suite_test
  SOURCES
    audit_cases_test.cpp
    conj_cases_test.cpp
    primitive_cases_test.cpp
    recipe_cases_test.cpp
    run_test.cpp
    shards_test.cpp
    sweep_inputs_test.cpp
  LIBRARIES samebits_internals nlohmann_json::nlohmann_json)
target_include_directories(suite_test PRIVATE ${PROJECT_SOURCE_DIR}/device/src)

add_subdirectory(plugins)

# Its own sfu.cpp, which finds the planted tables first, takes the place of the library's.
set(scalar ${PROJECT_SOURCE_DIR}/reference/src/scalar)
set(planted ${CMAKE_CURRENT_BINARY_DIR}/planted)
add_custom_command(OUTPUT ${planted}/scalar/sfu_tables.hpp
  COMMAND ${CMAKE_COMMAND} -DINPUT=${scalar}/sfu_tables.hpp -DOUTPUT=${planted}/scalar/sfu_tables.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/plant_coefficients.cmake
  DEPENDS ${scalar}/sfu_tables.hpp plant_coefficients.cmake
  VERBATIM)
add_library(planted_sfu OBJECT ${scalar}/sfu.cpp ${planted}/scalar/sfu_tables.hpp)
samebits_configure(planted_sfu)
target_include_directories(planted_sfu PRIVATE ${planted} ${PROJECT_SOURCE_DIR}/reference/src)
target_link_libraries(planted_sfu PRIVATE samebits::reference)
samebits_test(planted_table_test
  SOURCES planted_table_test.cpp
  LIBRARIES planted_sfu samebits_internals)

# The cases themselves, labelled by backend and kind: ctest -L conformance -L cuda.
# Audits and KS tests are long and mostly use one core, so ctest -j gains from their shards.
set(shares bitwise sweep conj ks.1/2 ks.2/2 audit.1/4 audit.2/4 audit.3/4 audit.4/4)
set(threads "")
if(SAMEBITS_SANITIZE)
  # Everything is several times slower: all of the quick level, then, and a part of the rest.
  set(shares sweep.1/16 ks.1/16 audit.1/16)
  set(threads --threads=3)
  add_test(NAME conformance.quick COMMAND samebits run --level quick ${threads})
  set_tests_properties(conformance.quick PROPERTIES LABELS "conformance;cpu")
endif()
foreach(backend cpu cuda)
  foreach(share IN LISTS shares)
    string(REGEX MATCH "^[a-z]+" kind ${share})
    string(REGEX MATCH "[0-9/]+$" shard ${share})
    list(TRANSFORM shard PREPEND --shard=)
    string(REPLACE / -of- name conformance.${backend}.${share})
    add_test(NAME ${name}
      COMMAND samebits run --backend ${backend} --level full --filter ${kind}.* ${shard} ${threads})
    set_tests_properties(${name} PROPERTIES LABELS "conformance;${backend};${kind}")
    if(backend STREQUAL cuda)
      set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "backend cuda ran no case")
    endif()
  endforeach()
endforeach()
