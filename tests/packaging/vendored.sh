#!/usr/bin/env bash
# The reference as one source and one header keeps its bits where the compiler would fuse products
# and sums, serves C and C++17, and refuses fast maths.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

cmake -DOUT=samebits "-DVERSION=$VERSION" -P "$SOURCE/cmake/amalgamate.cmake"
ln -s samebits.h samebits/samebits.hpp
read -ra flags <<<"${CXXFLAGS:-} -I. -pthread"

${CMAKE_CXX_COMPILER_LAUNCHER:-} "$CXX" "${flags[@]}" -std=c++20 -O2 -march=native -ffp-contract=fast \
  -c samebits/samebits.cpp
"$CXX" "${flags[@]}" -std=c++20 "$HERE/consumer/replay.cpp" samebits.o -o replay
./replay "$CASES"
"$CXX" "${flags[@]}" -std=c++17 "$HERE/consumer/own_standard.cpp" samebits.o -o own_standard
./own_standard
"${CC:-cc}" -I. -std=c99 -pedantic -fsyntax-only "$HERE/consumer/latent.c"

expect_refusal "with -fno-fast-math" "$CXX" -std=c++20 -ffast-math -E samebits/samebits.cpp -o /dev/null
