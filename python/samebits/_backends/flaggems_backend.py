"""`--backend flaggems`: the operators of the installed FlagGems, on whatever device it has."""

import math
import re
from collections.abc import Sequence

import flag_gems
import triton

from samebits._backends.base import (
    Array,
    Backend,
    BackendFailure,
    Declaration,
    Parameters,
    Start,
    Unsupported,
    dims,
    row_major,
)
from samebits._backends.flaggems_calls import CALLS, draw
from samebits._backends.torch_backend import RECIPES, TorchBackend, copy_out, part_of, threads_of

# Beyond it, the kernels' 32-bit indices wrap.
LARGEST_COUNT = 2**31 - 2**23
# The release from which an operator has other code, or picks another BLOCK.
CHANGED_IN = {
    "flaggems.poisson": (5, 3, 1),
    "flaggems.multinomial": (5, 3, 1),
    "flaggems.randn": (5, 3, 1),
    "flaggems.normal": (5, 3, 1),
    "flaggems.normal_tensor": (5, 3, 1),
    "flaggems.log_normal": (5, 3, 3),
}


def is_from(release: str, first: tuple[int, ...]) -> bool:
    return (*map(int, re.findall(r"\d+", release)[:3]),) >= first


class FlagGemsBackend(TorchBackend):
    def __init__(self, device: str) -> None:
        super().__init__(device)
        supports = [
            " ".join([name, *(p.replace("_", "-") for p in RECIPES[name].parameters if p != "gpu")])
            for name, call in CALLS.items()
            if hasattr(flag_gems, call.name)
        ]
        self.declaration = Declaration(
            supports=[*supports, "conj complex64 complex128 conjugate"],
            device=device,
            device_name=self._device.name,
            versions=self._device.versions()
            | {"triton": triton.__version__, "flag_gems": flag_gems.__version__},
            nvidia=self._device.is_nvidia,
            gpu=self.declaration.gpu,
        )

    def fill(
        self,
        name: str,
        parameters: Parameters,
        out: Array,
        start: Start = 0,
        inputs: Sequence[Array] = (),
    ) -> None:
        """With "any-stream", the package chooses its own BLOCK. Otherwise the case does."""
        shape = dims(parameters["shape"])
        self._require_call(name, parameters, math.prod(shape))
        is_replay = "any-stream" not in parameters
        given = {key: value for key, value in parameters.items() if is_replay or key != "block"}
        x = self._poisoned(
            parameters.get("dtype", RECIPES[name].dtypes[0]), shape, row_major(shape)
        )
        tensors = {
            input_name: self._device.mirror(array).tensor()
            for input_name, array in zip(RECIPES[name].inputs, inputs, strict=True)
        }
        generator = self._device.module.default_generators[self._device.handle.index or 0]
        generator.manual_seed(int(parameters["seed"]))
        generator.set_offset(int(parameters["offset"]) % 2**64)
        with self.compiling():
            values = draw(name, given, x, **tensors)
        copy_out(part_of(values, out.shape, start), out)
        reached, due = generator.get_offset(), int(parameters["next-offset"])
        if is_replay and reached != due:
            raise BackendFailure("wrong-offset", f"it leaves the offset at {reached}, not at {due}")

    def _require_call(self, name: str, parameters: Parameters, count: int) -> None:
        if not 0 < count <= LARGEST_COUNT:
            raise Unsupported("FlagGems draws only whole tensors of 1 to 2^31 elements")
        if "sm-count" in parameters:
            asked = int(parameters["sm-count"]), int(parameters["threads-per-sm"])
            if self._gpu is None or threads_of(asked) != threads_of(self._gpu):
                raise Unsupported("it is for a GPU of another size")
        release, change = flag_gems.__version__, CHANGED_IN.get(name, ())
        named = parameters.get("flaggems") or release
        if is_from(named, change) != is_from(release, change):
            raise Unsupported(f"it is for FlagGems {named}, and {release} has other code")
        if parameters.get("dtype", "").startswith("complex") and not is_from(release, (5, 3, 4)):
            raise Unsupported(f"FlagGems {release} draws no complex numbers")

    def conjugate(self, inputs: Sequence[Array], out: Array, negate: bool = True) -> None:
        x = self._device.mirror(inputs[0]).tensor()
        with self.compiling(), flag_gems.use_gems():
            resolved = flag_gems.resolve_conj(x.conj() if negate else x)
        if resolved.is_conj():
            raise BackendFailure(
                "not-conjugated", "resolve_conj returns a tensor that is still lazy"
            )
        copy_out(resolved, out)


def open_backend(device: str | None) -> Backend:
    return FlagGemsBackend(device or flag_gems.device)
