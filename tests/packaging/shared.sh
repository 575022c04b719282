#!/usr/bin/env bash
# The scalar reference and the device library as shared libraries, with no dependency at all.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

ALONE+=(-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON)
build "$SOURCE" library -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON -DSAMEBITS_WERROR=ON \
  -DSAMEBITS_SUITE=OFF -DSAMEBITS_VECTOR=OFF -DSAMEBITS_DEVICE=ON -DSAMEBITS_CUDA=OFF \
  -DCMAKE_CXX_VISIBILITY_PRESET=hidden "${ALONE[@]}"
install_and_move library
rm -r library
consume_reference

readonly REFERENCE=$PC_FOLDER/../libsamebits_reference.so
soname=libsamebits_reference.so.${VERSION%.*}
[[ $(readelf -d "$REFERENCE") == *"soname: [$soname]"* ]] || fail "the soname is not $soname"
[[ $(ldd "$PC_FOLDER/../libsamebits_device.so") == *"$soname => $WORK/prefix/"* ]] ||
  fail "the device library does not find the reference beside it"

# Beyond the C++ runtime and the compiler's own support, only these ISO C functions are called.
readonly ISO_C='mem(chr|cmp|cpy|move|set)|strlen|strcmp|l?l?abs|fe[gs]etround|(fma|sqrt|floor|ceil)f?'
# PyTorch takes trunc_normal_'s bounds from the C library, and cuRAND its Poisson tables.
readonly AS_UPSTREAM='erf|exp|log'
readonly RUNTIME='_Z(N?K?S[tadiso]|n[wa]|d[la]|T).*|_(ITM|Unwind)_.*|__(cxa|gxx|gmon|stack_chk|[a-z]+san)_.*'
readonly LIBGCC='__popcount[sd]i2'
# These come from the inline parts of <thread>, <future>, <mutex> and <memory>.
readonly THREADS='pthread_(once|create|setspecific|mutex_(un)?lock)|__(once_proxy|tls_get_addr|libc_single_threaded)'
symbols=$(nm -D --undefined-only --format=just-symbols --without-symbol-versions "$REFERENCE")
if grep -vxE "$ISO_C|$AS_UPSTREAM|$RUNTIME|$LIBGCC|$THREADS" <<<"$symbols"; then
  fail "the reference calls the functions above"
fi
