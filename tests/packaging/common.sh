# shellcheck shell=bash
# What the packaging tests share. CMakeLists.txt sets BUILD, WORK, VERSION and VECTOR.
set -euo pipefail

HERE=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
export SOURCE=$HERE/../..
CASES=$BUILD/tests/packaging/cases.bin
LATENT=$SOURCE/tests/data/torch_randn_latent.npy

# Configuring with these fails if anything looks for a dependency of the suite.
ALONE=()
for package in Boost Eigen3 nlohmann_json fmt CLI11 tomlplusplus OpenSSL libzip GTest CUDAToolkit; do
  ALONE+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done

rm -rf "${WORK:?}"
mkdir -p "$WORK"
cd "$WORK"

fail() {
  echo "FAILED: $*"
  exit 1
}

skip() {
  [[ -z ${SAMEBITS_NO_MISSING_TOOLS:-} ]] || fail "$@"
  echo "skipped: $*"
  exit 77
}

# configure SOURCE FOLDER FLAGS...
configure() { cmake -S "$1" -B "$2" --no-warn-unused-cli -DSAMEBITS_FETCH=OFF "${@:3}"; }

build() {
  configure "$@" "-DCMAKE_PROJECT_samebits_INCLUDE=$HERE/precompile.cmake"
  cmake --build "$2" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-2}"
}

# expect_refusal TEXT COMMAND...: the command fails, and says so.
expect_refusal() {
  local output
  if output=$("${@:2}" 2>&1); then
    fail "no error from: ${*:2}"
  fi
  [[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || fail "'$1' is not in: $output"
}

# Installs a build to ./prefix by way of another folder, which shows that the prefix may move.
install_and_move() {
  cmake --install "$1" --prefix "$WORK/first-prefix" >/dev/null
  mv first-prefix prefix
  PC_FOLDER=$(dirname "$(find "$WORK/prefix" -name samebits.pc)")
  export PKG_CONFIG_PATH=$PC_FOLDER:${PKG_CONFIG_PATH:-}
  export CMAKE_PREFIX_PATH=$WORK/prefix:${CMAKE_PREFIX_PATH:-}
}

# compile_with_pkg_config PROGRAM COMPILER ARGUMENTS...
compile_with_pkg_config() {
  local flags
  read -ra flags <<<"${LDFLAGS:-} $(pkg-config --cflags --libs samebits)"
  "${@:2}" -Wall -Wextra -Werror -o "$1" "${flags[@]}" "-Wl,-rpath,$PC_FOLDER/.."
}

# Uses the reference in ./prefix from C and C++, with find_package and with pkg-config.
consume_reference() {
  build "$HERE/consumer" c -DLANGUAGES=C "-DVERSION=$VERSION" "${ALONE[@]}"
  c/latent "$LATENT" "$VERSION"
  build "$HERE/consumer" cxx -DLANGUAGES=CXX "${ALONE[@]}"
  cxx/replay "$CASES"
  cxx/own_standard

  [[ $(pkg-config --modversion samebits) == "$VERSION" ]] || fail "samebits.pc has another version"
  compile_with_pkg_config latent "${CC:-cc}" -std=c99 -pedantic "$HERE/consumer/latent.c"
  ./latent "$LATENT" "$VERSION"
}
