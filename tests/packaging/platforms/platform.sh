#!/usr/bin/env bash
# platform.sh NAME ARGUMENT...: the same bits on one platform.
#
# A slow platform computes windows of the large recordings, unless SAMEBITS_WHOLE_RECORDINGS is set.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/../common.sh"

unset CXXFLAGS LDFLAGS
whole=${SAMEBITS_WHOLE_RECORDINGS:+--whole}
emulator=()
# What a slow platform leaves out depends on neither the compiler nor the CPU.
properties=(env SAMEBITS_PROPERTY_TRIALS=1 "GTEST_FILTER=-*TheCasesVary*:*ThreadsChange*")

need() { command -v "$1" || skip "$1 is missing ($2)"; }

# build_with COMPILER BUILD_TYPE FLAG...
build_with() {
  CXX=$1 build "$HERE/platforms/project" . "-DCMAKE_BUILD_TYPE=$2" "-DSAMEBITS_VECTOR=$VECTOR" \
    -DSAMEBITS_WERROR=ON -DCMAKE_CXX_FLAGS_DEBUG=-O0 "${@:3}"
}

# The targets that this CPU has, by the kernel's account and not by the library's.
native_targets() {
  local flags
  flags=" $(grep -m 1 -E '^(flags|Features)' /proc/cpuinfo) "
  echo -n scalar
  [[ $flags != *" avx2 "* || $flags != *" fma "* ]] || echo -n " avx2"
  [[ $flags != *" avx512vl "* ]] || echo -n " avx512"
  [[ $flags != *" asimd "* ]] || echo -n " neon"
}

# check TARGETS REPLAY [PROPERTY_TEST]
check() {
  local targets=$1
  [[ $VECTOR == ON ]] || targets=scalar
  "${emulator[@]}" "$2" "$CASES" ${whole:+"$whole"} | tee verdict
  [[ $(<verdict) == *" failures, on $targets" ]] || fail "the targets here are: $targets"
  (($# < 3)) || "${properties[@]}" "${emulator[@]}" "$3" --gtest_brief=1
}

# on_old_x86 MODEL REPLAY SAMEBITS. QEMU traps on an instruction that MODEL lacks.
on_old_x86() {
  need qemu-x86_64 qemu-user
  emulator=(qemu-x86_64 -cpu "$1")
  check scalar "$2"
  "${emulator[@]}" "$3" audit "$LATENT" --distribution normal
}

case $1 in
  native)
    whole=--whole
    check "$(native_targets)" "$2"
    ;;
  gcc_debug)
    need g++ g++
    build_with g++ Debug
    check "$(native_targets)" ./replay ./property_test
    ;;
  clang_debug)
    need clang++ clang
    build_with clang++ Debug
    check "$(native_targets)" ./replay ./property_test
    ;;
  clang_release)
    need clang++ clang
    build_with clang++ Release
    whole=--whole properties=()
    check "$(native_targets)" ./replay ./property_test
    ;;
  aarch64)
    need aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
    need qemu-aarch64 qemu-user
    libraries=${2:-}/usr/lib/aarch64-linux-gnu
    [[ -f $libraries/libhwy.so ]] || skip "SAMEBITS_AARCH64_ROOT has no Highway for AArch64"
    build_with aarch64-linux-gnu-g++ Release -DCMAKE_SYSTEM_NAME=Linux \
      -DCMAKE_SYSTEM_PROCESSOR=aarch64 "-Dhwy_DIR=$libraries/cmake/hwy" \
      "-DGTest_DIR=$libraries/cmake/GTest"
    emulator=(qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu)
    check "scalar neon" ./replay ./property_test
    ;;
  x86_without_avx) on_old_x86 Nehalem "${@:2}" ;;
  x86_without_fma) on_old_x86 max,-fma "${@:2}" ;;
  *) fail "there is no platform '$1'" ;;
esac
