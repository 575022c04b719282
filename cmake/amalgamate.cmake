# cmake -DOUT=FOLDER -DVERSION=X.Y.Z -P amalgamate.cmake writes the reference's scalar form as
# samebits.h and samebits.cpp.
cmake_minimum_required(VERSION 3.25)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../reference)

# Appends a file to `output`, with each of the project's headers in the place of its first #include.
function(append_inlined output path)
  get_property(seen GLOBAL PROPERTY seen)
  if(path IN_LIST seen)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY seen ${path})
  file(READ ${path} text)
  string(REPLACE "#pragma once\n" "" text "${text}")
  while(text MATCHES "#include \"([^\"]+)\"[^\n]*\n")
    set(name ${CMAKE_MATCH_1})
    string(FIND "${text}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${text}" 0 ${start} before)
    string(SUBSTRING "${text}" ${end} -1 text)
    file(APPEND ${output} "${before}")
    if(name MATCHES "^samebits/")
      append_inlined(${output} ${root}/include/${name})
    elseif(NOT name STREQUAL vector/dispatch.hpp)
      append_inlined(${output} ${root}/src/${name})
    endif()
  endwhile()
  file(APPEND ${output} "${text}")
endfunction()

file(READ ${root}/../NOTICE notice)
set(banner "/* samebits ${VERSION}, generated from its sources. SPDX-License-Identifier: Apache-2.0 */\n")

file(WRITE ${OUT}/samebits.h "${banner}#pragma once\n")
append_inlined(${OUT}/samebits.h ${root}/include/samebits/samebits.h)
file(APPEND ${OUT}/samebits.h "#if defined(__cplusplus) && __cplusplus >= 202002L\n")
append_inlined(${OUT}/samebits.h ${root}/include/samebits/samebits.hpp)
file(APPEND ${OUT}/samebits.h "#endif\n")

file(WRITE ${OUT}/samebits.cpp "${banner}/*\n${notice}*/\n#define SAMEBITS_VERSION \"${VERSION}\"\n" [[
#define SAMEBITS_VECTOR 0

// The bits depend on float arithmetic exactly as it is written.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || __FINITE_MATH_ONLY__ || defined(_M_FP_FAST)
#error "compile samebits.cpp with -fno-fast-math -ffp-contract=off"
#elif defined(__clang__)
// Only a strict mode keeps -ffp-contract=fast from overruling the first.
#pragma clang fp contract(off)
#pragma clang fp exceptions(strict)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif

#include "samebits.h"
]])
file(GLOB_RECURSE sources ${root}/src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/vector/[^/]*$")
foreach(source IN LISTS sources)
  append_inlined(${OUT}/samebits.cpp ${source})
endforeach()
