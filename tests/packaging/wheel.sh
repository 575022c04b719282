#!/usr/bin/env bash
# wheel.sh PYTHON: makes the sdist, and a wheel of it and this build, and uses that wheel in an
# environment that holds only NumPy.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

readonly PYTHON=$1
"$PYTHON" -c 'import numpy, pip, scikit_build_core' || skip "needs NumPy, pip and scikit-build-core"
export PIP_NO_INDEX=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH SAMEBITS_PYTHON LD_LIBRARY_PATH

(cd "$SOURCE" && "$PYTHON" -c 'import sys, scikit_build_core.build as b; b.build_sdist(sys.argv[1])' "$WORK")
tar -xf "samebits-$VERSION.tar.gz"
for folder in cli cmake conformance device python/src reference reports stats; do
  diff -r "$SOURCE/$folder" "samebits-$VERSION/$folder" || fail "the sdist lacks some of $folder"
done
"$PYTHON" -m pip wheel --no-deps --no-build-isolation "./samebits-$VERSION" \
  --config-settings cmake.source-dir=tests/packaging/prebuilt
rm -r "samebits-$VERSION"

"$PYTHON" -m venv --without-pip venv
site=$(echo "$WORK"/venv/lib/python*/site-packages)
numpy=$("$PYTHON" -c 'import numpy; print(numpy.__path__[0])')
ln -s "$numpy" "$numpy"[.-]* "$site"
"$PYTHON" -m pip --python venv/bin/python install "samebits-$VERSION"-*.whl

header=$(venv/bin/python -c 'import samebits; print(samebits.get_include())')/samebits/plugin.h
cmp "$SOURCE/conformance/include/samebits/plugin.h" "$header" || fail "the wheel lacks plugin.h"
if find "$site" -name '*.h' -o -name '*.[hc]pp' -o -name '*.a' -o -name '*.cmake' | grep -vxF "$header"; then
  fail "the wheel holds the files above"
fi
[[ -f $site/samebits/py.typed && -f $site/samebits/_core.pyi ]] || fail "the wheel has no types"
for text in "$site/samebits-$VERSION.dist-info"/licenses/{LICENSE,NOTICE}; do
  [[ -s $text ]] || fail "the wheel lacks $text"
done
libraries=(Boost CLI11 Eigen3 fmt libzip nanobind nlohmann_json robin_map tomlplusplus)
[[ $VECTOR != ON ]] || libraries+=(hwy)
[[ -z ${CUDAToolkit_ROOT:-} ]] || libraries+=(cudart)
for library in "${libraries[@]}"; do
  grep -rqi copyright "$site/samebits/licenses/$library" || fail "the wheel lacks $library's licence"
done
if ldd "$site"/samebits/{_core.*.so,bin/samebits} | grep -E 'lib(hwy|fmt|zip|samebits)' | grep -vF "$site"; then
  fail "the wheel needs the libraries above"
fi

venv/bin/samebits generate torch.normal --seed 1234 --shape 1,4,64,64 --gpu h200 -o latent.bin
tail -c 65536 "$LATENT" | cmp - latent.bin
expect_refusal "unknown recipe" venv/bin/python -m samebits generate magic --seed 1 --count 1
venv/bin/python - "$VERSION" <<'EOF'
import sys
from importlib import metadata, util
from pathlib import Path

import samebits.testing

assert Path(samebits.__file__).is_relative_to(sys.prefix), samebits.__file__
assert samebits.__version__ == sys.argv[1]
generator = samebits.torch.Generator(1234, gpu="h200")
assert generator.randn(1, 4, 64, 64).tobytes() == Path("latent.bin").read_bytes()
samebits.testing.assert_same_bits(samebits.triton.rand(1, range(9)), "triton.rand", seed=1)
(plugin,) = metadata.entry_points(group="pytest11")
assert util.find_spec(plugin.module), "the wheel lacks the plug-in for pytest"
EOF
