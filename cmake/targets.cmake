# What every target of the project has in common.

# The language level, the warnings, and float arithmetic exactly as written. These options follow
# a parent project's on the command line, so they win over its -ffast-math.
function(samebits_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(MSVC)
    set(options /W4 /utf-8 /bigobj /fp:precise $<$<BOOL:${SAMEBITS_WERROR}>:/WX>)
  else()
    set(options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      -fno-fast-math -ffp-contract=off $<$<BOOL:${SAMEBITS_WERROR}>:-Werror>)
    if(NOT CMAKE_SOURCE_DIR STREQUAL samebits_SOURCE_DIR)
      # Link-time optimisation could inline float code into a parent's, under the parent's options.
      list(APPEND options -fno-lto)
    endif()
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  # CMake 3.25 does not know CUDA's C++20, though nvcc does.
  set(cuda_options -std=c++20 --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra
    $<$<BOOL:${SAMEBITS_WERROR}>:-Werror=all-warnings>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
endfunction()

# samebits_precompile(TARGET HEADERS...): the standard headers that most sources include, and these.
# Parsing them is over half the cost of a typical source. CMAKE_DISABLE_PRECOMPILE_HEADERS undoes it.
function(samebits_precompile target)
  foreach(header algorithm array chrono complex filesystem functional map memory optional ranges
          span stdexcept string variant vector ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# samebits_library(NAME SOURCES...) makes samebits::NAME from the current folder's include/ and src/.
function(samebits_library name)
  set(target samebits_${name})
  add_library(${target} ${ARGN})
  add_library(samebits::${name} ALIAS ${target})
  samebits_configure(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(BUILD_SHARED_LIBS)
    # Programs keep compiling, but a minor release may add to a struct, and so needs a rebuild.
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
      CXX_VISIBILITY_PRESET default CUDA_VISIBILITY_PRESET default WINDOWS_EXPORT_ALL_SYMBOLS ON)
  endif()
  set_property(GLOBAL APPEND PROPERTY SAMEBITS_LIBRARIES ${name})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
endfunction()
