include(GoogleTest)

if(SAMEBITS_SANITIZE)
  # CMake 3.25 has no other way to put a launcher before the tests that it discovers.
  set(sanitized ${CMAKE_CURRENT_SOURCE_DIR}/sanitized.sh ${SAMEBITS_SANITIZE})
  set(CMAKE_CROSSCOMPILING_EMULATOR ${sanitized})
endif()

function(samebits_test_program name)
  add_executable(${name} ${ARGN})
  samebits_configure(${name})
  # Tests spend their time in the libraries, so optimising them only slows the build.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-O0>)
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
endfunction()

# An empty program that precompiles the headers for all the others.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
samebits_test_program(test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_precompile_headers(test_headers PRIVATE <algorithm> <array> <chrono> <complex> <filesystem>
  <fstream> <functional> <map> <memory> <optional> <random> <ranges> <span> <stdexcept> <string>
  <variant> <vector> <gmock/gmock.h>)

# samebits_test(NAME SOURCES ... LIBRARIES ... [LABEL label] [SERIAL]): one GoogleTest program.
function(samebits_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SERIAL LABEL "SOURCES;LIBRARIES")
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  samebits_test_program(${name} ${arg_SOURCES})
  target_precompile_headers(${name} REUSE_FROM test_headers)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE SAMEBITS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${arg_LABEL} RUN_SERIAL ${arg_SERIAL})
endfunction()

add_subdirectory(reference)
add_subdirectory(device)
add_subdirectory(stats)
add_subdirectory(reports)
add_subdirectory(conformance)
add_subdirectory(cli)
add_subdirectory(fuzz)
add_subdirectory(tools)
if(SAMEBITS_HAS_PYTHON)
  add_subdirectory(python)
endif()
if(SAMEBITS_SANITIZE)
  # The rest test the manual, names and packages, mostly with builds of their own.
  return()
endif()
if(SAMEBITS_HAS_PYTHON)
  add_subdirectory(manual)
endif()
if(SAMEBITS_HAS_PYTHON AND SAMEBITS_INSTALL)
  add_subdirectory(surface)
endif()
if(SAMEBITS_INSTALL AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(packaging)
endif()
