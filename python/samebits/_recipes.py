"""Every recipe, by name. The C++ table drives all of this, so a new recipe needs nothing here."""

import functools
import operator
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from samebits import _core
from samebits._arguments import integer, thread_count
from samebits._arrays import Array, empty, is_tensor, name_of, writable
from samebits._inputs import Inputs, apart_from, arrays_of, dtypes_of, shape_for
from samebits._memory_order import memory_order_for
from samebits._spelling import keyword_of


class Gpu(NamedTuple):
    """The size of a GPU, on which PyTorch's large tensors depend."""

    sm_count: int
    threads_per_sm: int


class Distribution(NamedTuple):
    """The law that a recipe's values follow, such as "cauchy" with `median` and `sigma`."""

    name: str
    parameters: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ParameterInfo:
    """A parameter in words. `default` is written as on the command line."""

    help: str
    limits: str
    default: str | None


@dataclass(frozen=True, kw_only=True)
class RecipeInfo:
    """What a recipe is, and the keywords that it takes. The first dtype is the default.

    `inputs` are the tensors that it reads, and their limits are those of each element.
    """

    summary: str
    parameters: dict[str, ParameterInfo]
    dtypes: tuple[str, ...]
    inputs: dict[str, ParameterInfo] = field(default_factory=dict)


def recipes() -> dict[str, RecipeInfo]:
    """All recipes, by name."""
    return {
        name: RecipeInfo(
            summary=summary,
            parameters={
                keyword_of(flag): ParameterInfo(
                    help=meaning, limits=limits, default=default or None
                )
                for flag, meaning, limits, default in parameters
            },
            dtypes=tuple(dtypes),
            inputs={
                tensor: ParameterInfo(help=meaning, limits=limits, default=None)
                for tensor, meaning, limits in _core.inputs_of(name)
            },
        )
        for name, summary, parameters, dtypes in _core.recipes()
    }


@functools.cache
def _dtypes_of(recipe: str) -> tuple[str, ...]:
    """Empty for an unknown recipe, which is refused when it is made."""
    info = recipes().get(recipe)
    return info.dtypes if info else ()


@functools.cache
def takes(recipe: str, keyword: str) -> bool:
    info = recipes().get(recipe)
    return info is not None and keyword in info.parameters


def gpus() -> dict[str, Gpu]:
    """The GPUs that are known by name."""
    return {name: Gpu(*size) for name, size in _core.gpus().items()}


def gpu_from(gpu: Any) -> Gpu:
    if isinstance(gpu, str):
        return Gpu(*_core.gpu_named(gpu))
    if hasattr(gpu, "multi_processor_count"):
        gpu = gpu.multi_processor_count, gpu.max_threads_per_multi_processor
    if not isinstance(gpu, Sequence) or len(gpu) != 2:
        raise TypeError(f"gpu must be a name, a samebits.Gpu or a device's properties, not {gpu!r}")
    return Gpu(*(integer(n, name, 1, 2**31 - 1) for n, name in zip(gpu, Gpu._fields, strict=True)))


def with_gpu_spelled_out(parameters: dict[str, Any]) -> dict[str, Any]:
    """The C++ side takes a GPU's name or two numbers, and no object."""
    gpu = parameters.get("gpu")
    if gpu is None or isinstance(gpu, str):
        return parameters
    if any(parameters.get(name) is not None for name in Gpu._fields):
        raise ValueError("give either gpu, or sm_count and threads_per_sm")
    return parameters | {"gpu": None} | gpu_from(gpu)._asdict()


def torch_from(version: Any) -> str:
    """The release of a version such as `torch.__version__`."""
    if not isinstance(version, str):
        raise TypeError("torch must be a string such as '2.11', or torch.__version__")
    return _core.torch_release(version)


def box_of(shard: Any, shape: tuple[int, ...]) -> list[range | int]:
    """What an index picks from each dimension."""
    given = list(shard) if isinstance(shard, tuple) else [shard]
    at = next((i for i, each in enumerate(given) if each is ...), len(given))
    del given[at : at + 1]
    if len(given) > len(shape):
        raise IndexError(f"{len(given)} indices are too many for the shape {shape}")
    given[at:at] = [slice(None)] * (len(shape) - len(given))

    box: list[range | int] = []
    for index, extent in zip(given, shape, strict=True):
        if isinstance(index, slice) and index.step in (None, 1):
            box.append(range(extent)[index])
        elif isinstance(index, bool) or not hasattr(index, "__index__") or np.ndim(index) > 0:
            raise IndexError(f"an index is an integer, a slice of step 1 or ..., not {index!r}")
        elif -extent <= operator.index(index) < extent:
            box.append(operator.index(index) % extent)
        else:
            raise IndexError(f"index {index} is outside a dimension of {extent}")
    return box


class Recipe:
    """One tensor of a named stream, as a function of the index. Nothing is computed until asked.

    The keywords are the command line's flags, with `_` for `-`; `samebits.recipes()` lists them.
    `recipe[2, 10:20]` computes that shard alone. A recipe is immutable, and threads may share it.
    Two are equal if they differ at most in how a parameter is written, or in naming a default.
    """

    __slots__ = ("_recipe",)

    def __init__(self, name: str, /, **parameters: Any) -> None:
        self._recipe = _core.Recipe(name, with_gpu_spelled_out(parameters))

    @classmethod
    def _around(cls, recipe: _core.Recipe) -> Self:
        self = cls.__new__(cls)
        self._recipe = recipe
        return self

    @property
    def name(self) -> str:
        return self._recipe.name

    @property
    def parameters(self) -> dict[str, Any]:
        """Those given, and the defaults of the others."""
        return self._recipe.parameters

    @property
    def dtype(self) -> str:
        """The name of the values' type."""
        return self._recipe.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._recipe.shape

    @property
    def count(self) -> int:
        """The number of elements."""
        return self._recipe.count

    @property
    def next_offset(self) -> int | None:
        """Where the call leaves its generator, if it has one."""
        return self._recipe.next_offset

    @property
    def distribution(self) -> Distribution:
        return Distribution(*self._recipe.distribution)

    def generate(
        self, *, shard: Any = None, out: Any = None, threads: int = 0, inputs: Inputs = None
    ) -> Array:
        """The tensor, or `tensor[shard]` at its own cost: `shard=numpy.s_[2, 10:20]`.

        `out` is any writable array on the CPU, and is returned. If it is PyTorch's, it stands for
        `strides` where the recipe has none; otherwise its strides say only where the values go.
        `threads` is a limit, 0 meaning one for each core; it never changes a bit.
        `inputs` are the tensors that the recipe reads, by name. Each is that of the whole tensor.
        """
        if shard is None and inputs is None:
            filled = self._recipe.fill_if_plain(out, thread_count(threads))
            if filled is not None:
                return filled
        if laid_out := self._laid_out(out, inputs):
            return laid_out.generate(shard=shard, out=out, threads=threads, inputs=inputs)
        if shard is None:
            out, values = self._destination(out, self.shape)
            self._reading(inputs, values).fill(values, thread_count(threads))
            return out
        box = box_of(shard, self.shape)
        shape = tuple(len(each) for each in box if isinstance(each, range))
        out, values = self._destination(out, shape)
        if values.shape != shape:
            raise ValueError(f"out has shape {values.shape} but the shard has shape {shape}")
        every_dimension = [slice(None) if isinstance(each, range) else None for each in box]
        origin = [each.start if isinstance(each, range) else each for each in box]
        recipe = self._reading(inputs, values)
        recipe.fill_shard(values[*every_dimension, ...], origin, thread_count(threads))
        return out

    def slice(
        self, start: int, stop: int, *, out: Any = None, threads: int = 0, inputs: Inputs = None
    ) -> Array:
        """Elements `start` to `stop - 1` in row-major order, at their own cost."""
        if laid_out := self._laid_out(out, inputs):
            return laid_out.slice(start, stop, out=out, threads=threads, inputs=inputs)
        start = integer(start, "start", 0, self.count)
        count = integer(stop, "stop", start, self.count) - start
        out, values = self._destination(out, (count,))
        if values.size != count:
            raise ValueError(f"out has {values.size} elements but the slice has {count}")
        self._reading(inputs, values).fill_slice(values, start, thread_count(threads))
        return out

    def _laid_out(self, out: Any, inputs: Inputs) -> "Recipe | None":
        """This recipe in the memory order of a call's tensors, if they have one to give."""
        if not (is_tensor(out) or inputs):
            return None
        order = _memory_order(self.name, self.parameters, self.shape, out, inputs)
        return Recipe(self.name, **self.parameters | order) if order else None

    def _reading(self, inputs: Inputs, out: Array) -> _core.Recipe:
        if inputs is None:
            return self._recipe
        return self._recipe.with_inputs(apart_from(out, arrays_of(inputs)))

    def _destination(self, out: Any, shape: tuple[int, ...]) -> tuple[Any, Array]:
        """What a call returns, and its memory."""
        if out is None:
            fresh = empty(shape, self.dtype)
            return fresh, fresh
        values = writable(out)
        if (name_of(values), self.dtype, self.distribution.name) == ("bool", "uint8", "bernoulli"):
            return out, np.asarray(values).view(np.uint8)
        return out, values

    def __getitem__(self, shard: Any, /) -> Array:
        return self.generate(shard=shard if isinstance(shard, tuple) else (shard,))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a recipe has no memory to share")
        return np.asarray(self.generate(), dtype)

    def __jax_array__(self) -> Any:
        return sys.modules["jax.numpy"].asarray(self.generate())

    def __repr__(self) -> str:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"samebits.Recipe({self.name!r}, {keywords})"

    def __eq__(self, other: object) -> bool:
        return _identity(self) == _identity(other) if isinstance(other, Recipe) else NotImplemented

    def __hash__(self) -> int:
        return hash(_identity(self))

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self.name, {"torch": None} | self.parameters

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        name, parameters = state
        self._recipe = (_core.Recipe if "torch" in parameters else _as_in_1_0)(name, parameters)


def _as_in_1_0(name: str, parameters: dict[str, Any]) -> _core.Recipe:
    """Release 1.0 followed PyTorch 2.11, took any later Triton for the newest, and with no GPU
    meant any that runs 16,384 threads or more. The recipe names these only where they matter."""
    if _core.triton_is_too_new(parameters.get("triton", "")):
        parameters = parameters | {"triton": "latest"}
    if not name.startswith("torch."):
        return _core.Recipe(name, parameters)
    release = {"torch": _core.BASELINE_TORCH}
    try:
        named = _core.Recipe(name, parameters | release)
    except ValueError:
        parameters = Gpu(8, 2048)._asdict() | parameters
        named = _core.Recipe(name, parameters | release)
    try:
        unnamed = _core.Recipe(name, parameters)
        return unnamed if unnamed.next_offset == named.next_offset else named
    except ValueError:
        return named


def with_dtype(recipe: Recipe) -> dict[str, Any]:
    """Its parameters, among them the dtype, which for a mask is not that of the values."""
    choices = _dtypes_of(recipe.name)
    return {"dtype": recipe.dtype if recipe.dtype in choices else choices[0]} | recipe.parameters


def _identity(recipe: Recipe) -> str:
    """With one spelling of each value. As text, since 0.0 == -0.0 and their bits differ."""
    values = {"dtype": with_dtype(recipe)["dtype"]} | recipe._recipe.spelled_out()
    values |= {"count": recipe.count, "shape": recipe.shape}
    values |= {name: values[name] % 2**64 for name in ("seed", "offset")}
    return repr((recipe.name, sorted(values.items())))


def _memory_order(
    name: str, parameters: dict[str, Any], shape: tuple[int, ...], out: Any, inputs: Inputs
) -> dict[str, Any]:
    if not takes(name, "strides") or parameters.get("strides") is not None:
        return {}
    order = memory_order_for(name, shape, out, inputs)
    return {key: each for key, each in order.items() if parameters.get(key) is None}


def is_sized(parameters: dict[str, Any]) -> bool:
    return parameters.get("shape") is not None or parameters.get("count") is not None


def completed(
    name: str, parameters: dict[str, Any], out: Any, shard: Any, inputs: Inputs
) -> dict[str, Any]:
    """`parameters`, with the dtype and shape of `out`, or else of the inputs, and the memory order
    of those that are PyTorch's, unless they name their own."""
    if inputs is not None and (arrays := arrays_of(inputs)):
        if not is_sized(parameters) and (out is None or shard is not None):
            parameters = parameters | {"shape": shape_for(arrays)}
        if out is None and parameters.get("dtype") is None:
            choices = _dtypes_of(name)
            stated = (dtype for dtype in dtypes_of(inputs, arrays) if dtype in choices)
            parameters = parameters | {"dtype": next(stated, None)}
    if out is not None:
        if shard is not None and not is_sized(parameters):
            raise TypeError("a shard needs the size of the whole tensor")
        parameters = _core.keywords_for(out, name, with_gpu_spelled_out(parameters))
    if (out is not None or inputs) and isinstance(shape := parameters.get("shape"), tuple):
        parameters = parameters | _memory_order(name, parameters, shape, out, inputs)
    return parameters


def generate(
    name: str,
    /,
    *,
    shard: Any = None,
    out: Any = None,
    threads: int = 0,
    inputs: Inputs = None,
    **parameters: Any,
) -> Array:
    """`Recipe(name, **parameters).generate(...)`, where `out`, or else an input, may give the dtype
    and the shape."""
    if shard is None and inputs is None:
        keywords = with_gpu_spelled_out(parameters) if "gpu" in parameters else parameters
        filled = _core.generate_if_plain(name, keywords, out, thread_count(threads))
        if filled is not None:
            return filled
    recipe = Recipe(name, **completed(name, parameters, out, shard, inputs))
    return recipe.generate(shard=shard, out=out, threads=threads, inputs=inputs)
