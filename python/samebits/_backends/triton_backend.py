"""`--backend triton`: launches the kernels of triton_kernels.py."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch

from samebits._backends.base import (
    Array,
    Axis,
    Backend,
    BackendFailure,
    Declaration,
    Parameters,
    Start,
    Unsupported,
    corners,
    dims,
    dot,
    is_out_of_memory,
    merged_axes,
    row_major,
    sentence_of,
)
from samebits._backends.device import ALIGNMENT, Device, default_device

MATH = (
    *("exp", "exp2", "log", "log2", "cos", "sin", "sqrt", "sqrt_rn", "rsqrt", "abs", "erf"),
    *("floor", "ceil"),
)
WORD_FUNCTIONS = (
    *("uniform.triton", "uniform.triton64", "uniform.curand"),
    *("box_muller.radius", "box_muller.cos", "box_muller.sin", "cauchy"),
)
# The `form` and `name` of the elementwise kernel. Where releases differ, so do the primitives.
PRIMITIVES = {
    "umulhi": ("binary", "umulhi"),
    **{f"math.{name}": ("unary", name) for name in MATH},
    "math.sqrt_rn_ftz": ("unary", "sqrt_rn"),
    "math.erf_3_9": ("unary", "erf"),
    "math.fdiv": ("binary", "fdiv"),
    "math.div_rn": ("binary", "div_rn"),
    "math.div_rn_ftz": ("binary", "div_rn"),
    "math.fma": ("ternary", "fma"),
    "math.neg": ("negation", ""),
    "math.neg_by_subtraction": ("negation", ""),
    "narrow.float16": ("conversion", ""),
    "narrow.bfloat16": ("conversion", ""),
    **{name: ("word", name) for name in WORD_FUNCTIONS},
}
NVIDIA_PRIMITIVES = {
    f"sfu.{name}": ("instruction", f"{name}.approx.ftz.f32 $0, $1;")
    for name in ("rcp", "sqrt", "rsqrt", "lg2", "ex2", "sin", "cos")
}
STREAMS = ("randint", "rand", "randn", "randint4x", "rand4x", "randn4x")
# The parameters of each one's transform.
# That of the cases `bitwise.triton.*.seed-literal`.
LITERAL_SEED = 271828

TILED = {
    "flaggems.rand": (),
    "flaggems.uniform": ("low", "high"),
    "flaggems.dropout": ("p",),
    "flaggems.cauchy": ("median", "sigma"),
}
SUPPORTS = [
    *PRIMITIVES,
    "philox4x32 rounds",
    "philox4x64 rounds",
    *(f"triton.{name} rounds offset-bits triton" for name in STREAMS),
    *(" ".join((name, "block", *parameters)) for name, parameters in TILED.items()),
    "samebits.cauchy median sigma",
    "conj conjugate planar",
]

# Few elements for each thread compile quickly. The interpreter's cost is by the program.
PROGRAM_SIZE = 256
INTERPRETED_PROGRAM_SIZE = 2**17


class Row(NamedTuple):
    """Consecutive elements of a recipe's tensor, and their place in memory."""

    first: int
    origin: int
    step: int
    length: int


def signed(value: int, bits: int = 64) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def float_bits(value: float) -> int:
    return int(np.array(value, np.float32).view(np.int32))


def rows_of(out: Array, origin: int, parameters: Parameters, start: Start) -> Iterator[Row]:
    if isinstance(start, int):
        first, steps = start, row_major(out.shape)
    else:
        steps = row_major(dims(parameters["shape"]))
        first = dot(start, steps)
    *outer, inner = merged_axes(out.shape, [steps, out.strides])
    for index, position in corners(outer, (first, origin)):
        yield Row(index, position, inner.strides[1], inner.size)


def kind_of(argument: torch.Tensor | int) -> object:
    """What Triton may compile a kernel anew for."""
    if isinstance(argument, int):
        return argument == signed(argument, 32)
    return argument.dtype, argument.data_ptr() % ALIGNMENT == 0


class TritonBackend(Backend):
    """For the device "interpreter", TRITON_INTERPRET must be 1 when Triton is first imported."""

    def __init__(self, device: str) -> None:
        import triton

        from samebits._backends import triton_kernels

        self._kernels = triton_kernels
        self._is_interpreted = device == "interpreter"
        self._device = Device("cpu" if self._is_interpreted else device)
        if not self._is_interpreted:
            self._open_driver(triton)
        self._primitives = PRIMITIVES | (NVIDIA_PRIMITIVES if self._device.is_nvidia else {})
        # Why each kernel does not compile; empty if it does.
        self._compiled: dict[object, str] = {}
        versions = {"triton": triton.__version__, **self._device.versions()}
        self.declaration = Declaration(
            supports=[*SUPPORTS, *(NVIDIA_PRIMITIVES if self._device.is_nvidia else ())],
            device=device,
            device_name="interpreter" if self._is_interpreted else self._device.name,
            versions=versions | ({"numpy": np.__version__} if self._is_interpreted else {}),
            nvidia=self._device.is_nvidia,
        )

    def _open_driver(self, triton: Any) -> None:
        if self._device.is_cpu:
            if "cpu" not in triton.backends.backends:
                raise Unsupported(
                    f"Triton {triton.__version__} cannot compile for the CPU; "
                    "try --device interpreter"
                )
            triton.runtime.driver.set_active_to_cpu()
        triton.runtime.driver.active.get_current_target()

    def _launch(self, kernel: Any, lanes: int, *arguments: Any, **constants: Any) -> None:
        if lanes == 0:
            return
        if self._is_interpreted:
            size = min(1 << (lanes - 1).bit_length(), INTERPRETED_PROGRAM_SIZE)
        else:
            size = PROGRAM_SIZE
            self._compile(kernel, arguments, constants | {"size": size})
        kernel[(-(-lanes // size),)](*arguments, **constants, size=size)

    def _compile(self, kernel: Any, arguments: tuple[Any, ...], constants: dict[str, Any]) -> None:
        key = (kernel.__name__, *map(kind_of, arguments), *constants.values())
        if key not in self._compiled:
            try:
                with self.compiling():
                    kernel.warmup(*arguments, grid=(1,), **constants)
                self._compiled[key] = ""
            except Exception as error:  # Each stage of the compiler refuses with a type of its own.
                if is_out_of_memory(error):
                    raise
                self._compiled[key] = sentence_of(error)
        if self._compiled[key]:
            raise BackendFailure(
                "does-not-compile", f"the kernel does not compile: {self._compiled[key]}"
            )

    def apply(
        self,
        name: str,
        operands: Sequence[torch.Tensor],
        results: Sequence[torch.Tensor],
        rounds: int = 10,
    ) -> None:
        """A primitive, on packed tensors of the device."""
        count = operands[0].numel()
        if name.startswith("philox"):
            self._launch(self._kernels.philox, count, *results, *operands, count, rounds=rounds)
        else:
            form, function = self._primitives[name]
            arguments = (results[0], *([*operands] * 3)[:3], count)
            self._launch(self._kernels.elementwise, count, *arguments, form=form, name=function)

    def evaluate(
        self, name: str, parameters: Parameters, operands: Sequence[Array], results: Sequence[Array]
    ) -> None:
        with ExitStack() as stack:
            self.apply(
                name,
                [self._device.mirror(operand).tensor() for operand in operands],
                [stack.enter_context(self._device.output(each)).tensor() for each in results],
                int(parameters.get("rounds", 10)),
            )

    def fill(
        self,
        name: str,
        parameters: Parameters,
        out: Array,
        start: Start = 0,
        inputs: Sequence[Array] = (),
    ) -> None:
        fill_row = self._fill_stream if name.startswith("triton.") else self._fill_tiles
        with self._device.output(out) as mirror:
            memory, origin = mirror.flat()
            for row in rows_of(out, origin, parameters, start):
                fill_row(name, parameters, memory, row)

    def _fill_stream(
        self, name: str, parameters: Parameters, memory: torch.Tensor, row: Row
    ) -> None:
        outputs = 4 if name.endswith("4x") else 1
        lane, skip = divmod(row.first, outputs)
        self._launch(
            self._kernels.stream,
            -(-(skip + row.length) // outputs),
            *(memory, row.origin, row.step, row.length, skip),
            signed(int(parameters["seed"])),
            signed(int(parameters["offset"]) + lane),
            name=name.removeprefix("triton."),
            outputs=outputs,
            offset_bits=int(parameters["offset-bits"]),
            literal_seed=LITERAL_SEED if int(parameters["seed"]) == LITERAL_SEED else None,
            rounds=int(parameters["rounds"]),
        )

    def _fill_tiles(
        self, name: str, parameters: Parameters, memory: torch.Tensor, row: Row
    ) -> None:
        transform = name.partition(".")[2]
        a, b, *_ = [*(float(parameters[each]) for each in TILED[f"flaggems.{transform}"]), 0, 0]
        if transform == "dropout" and a == 0:
            a = -1  # A uniform can be 0, and FlagGems keeps everything.
        block = int(parameters.get("block", 1))
        tile, skip = divmod(row.first, 4 * block)
        self._launch(
            self._kernels.tiles,
            -(-(skip + row.length) // (4 * block)) * block,
            *(memory, row.origin, row.step, row.length, skip),
            signed(int(parameters["seed"])),
            signed(int(parameters["offset"])),
            *(tile * block, int(name == "samebits.cauchy"), block, float_bits(a), float_bits(b)),
            name=transform,
        )

    def conjugate(self, inputs: Sequence[Array], out: Array, negate: bool = True) -> None:
        real = {"complex64": "float32", "complex128": "float64"}.get(out.dtype, out.dtype)
        arrays = (out, inputs[0], inputs[-1])
        strides = [
            tuple(stride * (1 if array.dtype == real else 2) for stride in array.strides)
            for array in arrays
        ]
        *outer, rows, columns = Axis(1, (0, 0, 0)), *merged_axes(out.shape, strides)
        count = rows.size * columns.size
        with self._device.output(out) as mirror:
            target, out_origin = mirror.flat(real)
            parts = [self._device.mirror(array).flat(real) for array in inputs]
            (reals, real_origin), (imags, imag_origin) = parts[0], parts[-1]
            imag_origin += len(inputs) == 1
            for origins in corners(outer, (out_origin, real_origin, imag_origin)):
                self._launch(
                    self._kernels.conj,
                    count,
                    *(target, reals, imags, count, columns.size),
                    *(*origins, *rows.strides, *columns.strides),
                    is_complex=out.dtype != real,
                    negate=negate,
                )

    def synchronize(self) -> None:
        self._device.synchronize()


def open_backend(device: str | None) -> Backend:
    if device is None:
        device = default_device()
        if device == "cpu" or os.environ.get("TRITON_INTERPRET") == "1":
            device = "interpreter"
    # Triton reads this as it defines its own functions, and so before it is imported.
    os.environ["TRITON_INTERPRET"] = "1" if device == "interpreter" else "0"
    return TritonBackend(device)
