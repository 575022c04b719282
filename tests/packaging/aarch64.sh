#!/usr/bin/env bash
# Compiles the vector form for NEON, where GCC refuses some code that it takes for x86.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

CXX=aarch64-linux-gnu-g++
command -v $CXX || skip "$CXX is missing (g++-aarch64-linux-gnu)"
$CXX -x c++ -E - <<<'#include <hwy/base.h>' >/dev/null || skip "$CXX finds no Highway (libhwy-dev)"

# Unoptimised, Highway does not force inlining, and a call between targets goes unnoticed.
for source in "$SOURCE"/reference/src/vector/*.cpp; do
  $CXX -std=c++20 -O1 -Wno-psabi "-I$SOURCE/reference/include" "-I$SOURCE/reference/src" \
    -S "$source" -o vector.s
  grep -q N_NEON vector.s || fail "$source has no NEON form"
done
