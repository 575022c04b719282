"""`--backend torch`: PyTorch's own operators."""

import math
from collections.abc import Callable, Sequence

import torch

from samebits import _core
from samebits._backends.base import (
    Array,
    Backend,
    BackendFailure,
    Declaration,
    Dims,
    Parameters,
    Start,
    Unsupported,
    dims,
    dot,
    row_major,
    size_of,
)
from samebits._backends.device import Device, default_device
from samebits._backends.torch_calls import CALLS, draw
from samebits._recipes import recipes

INTEGERS = "int8 uint8 int16 int32 int64"
# Each primitive that an operator is, with the dtypes for which it is. PyTorch's float32 exp, sin
# and the like are other functions than Triton's, as are its abs and negation of a NaN.
OPERATORS: dict[str, tuple[Callable[..., torch.Tensor], str]] = {
    "math.neg_by_subtraction": (torch.neg, INTEGERS),
    "math.abs": (torch.abs, INTEGERS),
    "math.sqrt_rn": (torch.sqrt, "float32"),
    "math.div_rn": (torch.div, ""),
    "math.fdiv": (torch.div, "float64"),
    "math.log": (torch.log, ""),
    **{
        f"math.{name}": (getattr(torch, name), "float64")
        for name in ("exp", "exp2", "log2", "sin", "cos", "sqrt", "rsqrt", "erf", "floor", "ceil")
    },
    **{f"cuda.{name}": (getattr(torch, name), "") for name in ("exp", "log1p", "pow", "erfinv")},
    "narrow.float16": (torch.Tensor.half, ""),
    "narrow.bfloat16": (torch.Tensor.bfloat16, ""),
}
# A CPU's vector library need not round a root correctly.
NOT_ON_CPU = ("math.sqrt_rn float32", "math.sqrt float64")
SUPPORTS = [
    *(f"{name} {dtypes}" for name, (_, dtypes) in OPERATORS.items()),
    "conj conjugate planar",
]

RECIPES = recipes()
POISON = 0xA5
THREADS_PER_BLOCK = 256
# Stands for a device that does not give its size. Up to so many values, no GPU's size matters.
SMALLEST_GPU = (8, 2048)
# PyTorch draws all of a tensor for any slice of it.
LARGEST_TENSOR_BYTES = 2**34


def threads_of(gpu: tuple[int, int]) -> int:
    return gpu[0] * (gpu[1] - gpu[1] % THREADS_PER_BLOCK)


def is_in_order(array: Array) -> bool:
    """Whether memory holds the elements in row-major order, with or without gaps."""
    strides = [*array.strides, 0]
    return strides == sorted(set(strides), reverse=True)


def part_of(whole: torch.Tensor, shape: Dims, start: Start) -> torch.Tensor:
    if isinstance(start, int):
        return whole.reshape(-1)[start : start + math.prod(shape)]
    return whole[tuple(slice(at, at + size) for at, size in zip(start, shape, strict=True))]


def copy_out(values: torch.Tensor, out: Array) -> None:
    packed = Array.zeros(out.dtype, out.shape)
    if out.count > 0:
        host = torch.from_numpy(packed.storage).view(values.dtype)
        host.view(values.shape).copy_(values)
        out.numpy()[...] = packed.numpy()


class TorchBackend(Backend):
    def __init__(self, device: str) -> None:
        self._device = Device(device)
        self._generator = torch.Generator(self._device.handle)
        try:
            self._generator.get_offset()
            self._is_philox = True
        except RuntimeError:
            self._is_philox = False
        properties = self._device.properties
        self._gpu: tuple[int, int] | None = None
        if hasattr(properties, "max_threads_per_multi_processor"):
            self._gpu = properties.multi_processor_count, properties.max_threads_per_multi_processor
        supports = [line for line in SUPPORTS if not (self._device.is_cpu and line in NOT_ON_CPU)]
        # Without Philox only distributions are tested, and some recipes have no such case.
        supports += [
            " ".join([name, call.layout, *call.parameters])
            for name, call in CALLS.items()
            if call.is_available(self._device.handle)
            and (self._is_philox or _core.is_audited(name))
        ]
        self.declaration = Declaration(
            supports=supports,
            device=device,
            device_name=self._device.name,
            versions=self._device.versions(),
            nvidia=self._device.is_nvidia,
            gpu=self._gpu or SMALLEST_GPU,
        )

    def evaluate(
        self, name: str, parameters: Parameters, operands: Sequence[Array], results: Sequence[Array]
    ) -> None:
        function, _ = OPERATORS[name]
        with self._device.output(results[0]) as out:
            out.tensor().copy_(function(*(self._device.mirror(x).tensor() for x in operands)))

    def fill(
        self,
        name: str,
        parameters: Parameters,
        out: Array,
        start: Start = 0,
        inputs: Sequence[Array] = (),
    ) -> None:
        """Takes two more parameters.

        "next-offset" is where the generator must end. With "any-stream", other bits will do.
        """
        is_replay = "any-stream" not in parameters
        shape = dims(parameters["shape"])
        if is_replay:
            self._require_stream(parameters, math.prod(shape) * (1 + ("complex" in out.dtype)))
        self._generator.manual_seed(int(parameters["seed"]))
        if self._is_philox:
            self._generator.set_offset(int(parameters["offset"]) % 2**64)

        strides = dims(parameters["strides"]) if "strides" in parameters else None
        has_that_layout = is_in_order(out) if strides is None else out.strides == strides
        if CALLS[name].is_in_place and out.shape == shape and has_that_layout:
            with self._device.output(out) as mirror:
                self._draw(name, parameters, mirror.tensor(), inputs)
        else:
            dtype = parameters.get("dtype", RECIPES[name].dtypes[0])
            x = self._poisoned(dtype, shape, strides or row_major(shape))
            copy_out(part_of(self._draw(name, parameters, x, inputs), out.shape, start), out)

        if is_replay and "next-offset" in parameters:
            reached, due = self._generator.get_offset(), int(parameters["next-offset"])
            if reached != due:
                raise BackendFailure(
                    "wrong-offset", f"it leaves the offset at {reached}, not at {due}"
                )

    def _require_stream(self, parameters: Parameters, values: int) -> None:
        if not self._is_philox:
            raise Unsupported(
                f"PyTorch's generator for {self._device.handle.type} is not Philox, "
                "so only its distributions are tested"
            )
        if "sm-count" not in parameters:
            return
        asked = threads_of((int(parameters["sm-count"]), int(parameters["threads-per-sm"])))
        own = threads_of(self._gpu or SMALLEST_GPU)
        if values <= min(asked, own):
            return
        if self._gpu is None:
            raise Unsupported("the order depends on the device's size, which it does not give")
        if asked != own:
            raise Unsupported(f"it is for a GPU of another size than this one's {self._gpu[0]} SMs")

    def _poisoned(self, dtype: str, shape: Dims, strides: Dims) -> torch.Tensor:
        reach = dot([max(size - 1, 0) for size in shape], strides) + 1
        size = reach * size_of(dtype)
        # Dropout holds its input, its output and two masks at once.
        memory = getattr(self._device.properties, "total_memory", LARGEST_TENSOR_BYTES)
        if size > min(memory // 5, LARGEST_TENSOR_BYTES - 1):
            raise Unsupported("PyTorch draws only whole tensors, and this one is too large")
        poison = torch.full((size,), POISON, dtype=torch.uint8, device=self._device.handle)
        return poison.view(getattr(torch, dtype)).as_strided(shape, strides)

    def _draw(
        self, name: str, parameters: Parameters, x: torch.Tensor, inputs: Sequence[Array]
    ) -> torch.Tensor:
        tensors = {
            input_name: self._device.mirror(array).tensor()
            for input_name, array in zip(RECIPES[name].inputs, inputs, strict=True)
        }
        if CALLS[name].takes_generator:
            return draw(name, parameters, x, self._generator, **tensors)
        default = torch if self._device.is_cpu else self._device.module
        default.set_rng_state(self._generator.get_state())
        with self.compiling():  # As Inductor and cuDNN do, at the first call of each kind.
            values = draw(name, parameters, x, None, **tensors)
        self._generator.set_state(default.get_rng_state())
        return values

    def conjugate(self, inputs: Sequence[Array], out: Array, negate: bool = True) -> None:
        parts = [self._device.mirror(array).tensor() for array in inputs]
        lazy = (torch.complex(*parts) if len(parts) == 2 else parts[0]).conj()
        if not negate:
            lazy = lazy.conj()
        with self._device.output(out) as mirror:
            target = mirror.tensor()
            # The two places where the flag becomes a negation: resolve_conj, and any copy.
            target.copy_(lazy.resolve_conj() if target.is_contiguous() else lazy)

    def synchronize(self) -> None:
        self._device.synchronize()


def open_backend(device: str | None) -> Backend:
    return TorchBackend(device or default_device())
