# The fuzzer, a project of its own since it needs Clang; `./dev fuzz` builds and runs it. The parsers
# and what works on their results are compiled here with the sanitizers. They take the place of the
# installed static libraries' own, and the rest comes from those.
cmake_minimum_required(VERSION 3.25)
project(samebits_fuzzer LANGUAGES CXX)

find_package(samebits REQUIRED COMPONENTS conformance stats)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../../)
include(${root}cmake/targets.cmake)
file(GLOB rooms ${root}conformance/*/include ${root}conformance/*/src)
set(sanitizers address,undefined,float-cast-overflow)

add_executable(samebits_fuzzer)
target_link_options(samebits_fuzzer PRIVATE -fsanitize=fuzzer,${sanitizers})

# instrumented(NAME FOLDER PATTERNS...)
function(instrumented name folder)
  list(TRANSFORM ARGN PREPEND ${root}${folder}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  samebits_configure(${name})
  target_compile_options(${name} PRIVATE -O1 -gline-tables-only -fno-omit-frame-pointer
    -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_compile_definitions(${name} PRIVATE
    _GLIBCXX_ASSERTIONS SAMEBITS_VERSION="${samebits_VERSION}" TOML_ENABLE_FORMATTERS=0)
  target_include_directories(${name} PRIVATE ${root}${folder} ${root}tests
    ${root}reference/include ${root}reports/include ${root}reports/src/json ${root}stats/include
    ${rooms})
  target_include_directories(${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${name} PRIVATE SAMEBITS_COMPILER="${CMAKE_CXX_COMPILER_ID}")
  target_link_libraries(${name} PRIVATE
    samebits::conformance samebits::stats fmt::fmt nlohmann_json::nlohmann_json libzip::zip)
  target_link_libraries(samebits_fuzzer PRIVATE ${name})
  if(name STREQUAL reference)
    target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
      <ranges> <string> <variant> <vector>)
  else()
    target_precompile_headers(${name} REUSE_FROM reference)
  endif()
endfunction()

instrumented(reference reference/src
  c_api.cpp fill/fill.cpp fill/inputs.cpp fill/overlap.cpp fill/region.cpp recipes/*.cpp
  scalar/stream.cpp view.cpp)
instrumented(reports reports/src *.cpp html/*.cpp json/*.cpp)
instrumented(conformance conformance
  arrays/src/files/*.cpp arrays/src/files/text/*.cpp arrays/src/slice.cpp audit/src/law.cpp
  suite/src/backends/exported.cpp suite/src/backends/link.cpp suite/src/backends/question.cpp
  suite/src/backends/support.cpp suite/src/shards/merge.cpp suite/src/sweep/findings.cpp
  suite/src/waivers/file.cpp ../tests/fuzz/*_targets.cpp ../tests/fuzz/fuzzer/main.cpp)
