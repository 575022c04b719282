# What every target of the project has in common.

# The language level, the warnings, and float arithmetic exactly as written. These options follow
# a parent project's on the command line, so they win over its -ffast-math.
function(samebits_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(MSVC)
    set(options /W4 /utf-8 /bigobj /fp:precise $<$<BOOL:${SAMEBITS_WERROR}>:/WX>)
  else()
    set(options -fno-fast-math -ffp-contract=off $<$<BOOL:${SAMEBITS_WERROR}>:-Werror>)
    if(SAMEBITS_TESTS OR SAMEBITS_WERROR)
      # Only those who work on the code need them, and they cost a twentieth of the build.
      list(APPEND options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
    else()
      # Nor does anyone else need fmt's check of the format strings.
      list(APPEND options -w -DFMT_CONSTEVAL=)
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      # GCC 12 sees an overlap in "(" + std::string(), depending on what it has inlined.
      list(APPEND options -Wno-restrict)
    endif()
    if(MINGW)
      list(APPEND options -Wa,-mbig-obj)  # A batch has more sections than plain COFF holds.
    endif()
    if(NOT CMAKE_SOURCE_DIR STREQUAL samebits_SOURCE_DIR)
      # Link-time optimisation could inline float code into a parent's, under the parent's options.
      list(APPEND options -fno-lto)
    endif()
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND SAMEBITS_BATCHES)
    # In KiB. GCC would otherwise spend a tenth of a batch's time on collecting its garbage.
    list(APPEND options --param=ggc-min-heapsize=1048576)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  # CMake 3.25 does not know CUDA's C++20, though nvcc does.
  set(cuda_options -std=c++20 --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra
    -Xfatbin=-compress-all
    $<$<BOOL:${SAMEBITS_WERROR}>:-Werror=all-warnings>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
endfunction()

# samebits_sources(TARGET PATTERNS... [HOT | COLD] [ALONE [OPTIONS options...]]) adds the sources that
# match and that the target does not have yet. OPTIONS are for GCC and Clang.
#
# A release build optimises only HOT sources fully: those with a loop over elements. COLD ones only
# pass work on, and get least. A target's sources of one level are compiled as one batch, unless they
# are ALONE, since most of a source's cost is the templates that it shares with
# others. So the names that they keep to themselves must differ.
function(samebits_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT;COLD;ALONE" "" OPTIONS)
  set(sources "")
  foreach(pattern IN LISTS arg_UNPARSED_ARGUMENTS)
    file(GLOB found CONFIGURE_DEPENDS ${pattern})
    if(NOT found)
      message(FATAL_ERROR "${target} has no source that matches ${pattern}")
    endif()
    list(APPEND sources ${found})
  endforeach()
  get_property(taken TARGET ${target} PROPERTY SAMEBITS_SOURCES)
  list(REMOVE_ITEM sources ${taken})
  list(REMOVE_DUPLICATES sources)
  set_property(TARGET ${target} APPEND PROPERTY SAMEBITS_SOURCES ${sources})

  if(arg_HOT)
    set(batch hot)
    set(level -O2 $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
  elseif(arg_COLD)
    set(batch cold)
    set(level -Og)
  else()
    set(batch warm)
    set(level -O1)
  endif()
  set(options "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:${level}>" ${arg_OPTIONS})

  if(SAMEBITS_BATCHES AND NOT arg_ALONE)
    list(GET sources 0 first)
    cmake_path(GET first EXTENSION extension)
    set(batch ${target}_${batch})
    get_property(has_batch TARGET ${target} PROPERTY ${batch} SET)
    list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
    set_property(TARGET ${target} APPEND PROPERTY ${batch} ${sources})
    if(has_batch)
      return()
    endif()
    set(sources ${PROJECT_BINARY_DIR}/batches/${batch}${extension})
    file(GENERATE OUTPUT ${sources} CONTENT "$<JOIN:$<TARGET_PROPERTY:${target},${batch}>,>")
    # GCC takes an included source for a header.
    list(APPEND options $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  target_sources(${target} PRIVATE ${sources})
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${options})
  endif()
endfunction()

# samebits_library(NAME) makes samebits::NAME from the current folder's include/ and src/.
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
