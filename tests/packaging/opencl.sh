#!/usr/bin/env bash
# Builds the OpenCL example against this build, installed, and runs its test on the first device.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

pkg-config --exists OpenCL || skip "there is no OpenCL"
export POCL_CACHE_DIR=$BUILD/tests/packaging/pocl-cache
install_and_move "$BUILD"
cp -r "$SOURCE/examples/opencl" project
build project example "${ALONE[@]}"
ctest --test-dir example --output-on-failure --no-tests=error
grep -q '"backend":"opencl"' example/opencl.json || fail "the report has no backend opencl"
grep -q 'bitwise.triton.randn.n4096' example/opencl.xml || fail "the JUnit report lacks a case"
[[ -s example/opencl.html ]] || fail "there is no page"

sed -i 's/mul_hi(0xD2511F53U, c.x)/mul_hi((int)0xD2511F53U, (int)c.x)/; s/mul_hi(0xCD9E8D57U, c.z)/mul_hi((int)0xCD9E8D57U, (int)c.z)/' project/kernels.cl
expect_refusal "on opencl, cause: signed-umulhi" ctest --test-dir example --output-on-failure
