# The recordings and the properties, under other compilers, build types and CPUs.

add_executable(replay ../consumer/replay.cpp)
samebits_configure(replay)
target_link_libraries(replay PRIVATE samebits::reference)

set(SAMEBITS_AARCH64_ROOT "" CACHE PATH "For the tests: Highway and GoogleTest for AArch64, in usr/")
mark_as_advanced(SAMEBITS_AARCH64_ROOT)

function(platform_test name)
  script_test(platform ${name} platform.sh ${name} ${ARGN})
endfunction()

platform_test(native $<TARGET_FILE:replay>)
platform_test(gcc_debug)
platform_test(clang_debug)
platform_test(clang_release)
platform_test(aarch64 "${SAMEBITS_AARCH64_ROOT}")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  platform_test(x86_without_avx $<TARGET_FILE:replay> $<TARGET_FILE:samebits>)
  platform_test(x86_without_fma $<TARGET_FILE:replay> $<TARGET_FILE:samebits>)
endif()
