"""A Python function, as the sampler that the C++ audit calls."""

import contextlib
import importlib
import inspect
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samebits import _core
from samebits._arrays import BFloat16Array, is_tensor, name_of, stored
from samebits._host import on_host, place_of
from samebits.testing._generators import (
    OFFSET_STEP,
    DeviceAndCpu,
    Source,
    State,
    global_sources,
    seed_for,
    source_of,
)
from samebits.testing._laws import Law

__tracebackhide__ = True

_SUPPLIED = ("generator", "seed", "offset", "dtype", "device", "configuration")
_SHAPES = ("shape", "size")
_HELD_AS = {"bfloat16": "uint16"}


def device_of(device: Any, dtypes: Sequence[Any], generator: Any) -> Any:
    """PyTorch's device, with its index, if an argument speaks of PyTorch. Otherwise None."""
    if device is None and any(type(dtype).__module__ == "torch" for dtype in dtypes):
        device = getattr(generator, "device", "cpu")
    elif device is None:
        device = getattr(generator, "device", None)
    if device is None:
        return None
    # Making a tensor also makes the device's generators.
    return importlib.import_module("torch").empty(0, device=device).device


def _parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # A built-in, such as torch.Tensor.normal_.
        return {}


def _target_of(parameters: Mapping[str, inspect.Parameter], of_law: Iterable[str]) -> str | None:
    """The one that gets the array or the shape. NumPy's samplers have their law's before `size`."""
    others = [each for name, each in parameters.items() if name not in (*_SUPPLIED, *of_law)]
    if others and others[0].default is not inspect.Parameter.empty:
        others.sort(key=lambda each: each.name not in _SHAPES)
    return others[0].name if others else None


def _refuse_unknown(
    parameters: Mapping[str, inspect.Parameter], known: Sequence[str | None]
) -> None:
    for name, each in parameters.items():
        is_variadic = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if each.default is each.empty and not is_variadic and name not in (*known, *_SUPPLIED):
            raise TypeError(
                f"the sampler's parameter `{name}` needs a default, or one of the names that are "
                f"given a value: {', '.join(_SUPPLIED)}"
            )


def _is_array(result: object) -> bool:
    return hasattr(result, "__dlpack__")


def _extents(shape: Sequence[int]) -> list[int]:
    return [extent for extent in shape if extent != 1]


class Sampler:
    """Calls `function` with what its parameters' names ask for."""

    def __init__(
        self,
        function: Callable[..., Any],
        device: Any,
        generator: Any,
        dtypes: Mapping[str, str],
        configurations: Mapping[str, Any],
        seed_bits: int,
        law: Law,
    ) -> None:
        """`dtypes` and `configurations` are the function's own, by the names that the audit has."""
        if not callable(function):
            raise TypeError(f"sampler must be a function, not {type(function).__name__}")
        parameters = _parameters_of(function)
        names = list(parameters)
        self._function, self._device, self._seed_bits = function, device, seed_bits
        self._dtypes, self._configurations = dtypes, configurations
        self._asked = {name for name in names if name in _SUPPLIED}
        self._law = law
        self._of_law = [
            n for n in names if n in law.tensors or (n == "n" and law.name == "permutation")
        ]
        # A sampler that is not given its tensors has its own, and so draws only their shape.
        is_free = bool(law.tensors) and set(self._of_law) == set(law.tensors)
        self._only_shape = None if is_free else law.shape
        target = _target_of(parameters, self._of_law)
        _refuse_unknown(parameters, [target, *self._of_law])
        self._target, self._takes_shape = target, target in _SHAPES
        self._takes_nothing = target is None and bool(self._of_law or law.shape)
        self._keyword = target if names and target != names[0] else None
        if configurations and "configuration" not in self._asked:
            raise TypeError("with configurations, the sampler needs a parameter `configuration`")
        if "offset" in self._asked and "seed" not in self._asked:
            raise TypeError("a sampler with a parameter `offset` needs one named `seed` too")
        if "seed" in self._asked and generator is not None:
            raise TypeError("a sampler with a parameter `seed` takes no generator")
        self._globals = global_sources(device)
        self._source = None if "seed" in self._asked else self._source_for(generator)

    def _source_for(self, generator: Any) -> Source:
        if generator is not None:
            return source_of(generator)
        if "generator" in self._asked:
            if self._device is None:
                return source_of(np.random.default_rng(0))
            return source_of(sys.modules["torch"].Generator(self._device))
        if self._device is None or self._device.type == "cpu":
            return self._globals[0]
        if len(self._globals) == 1:
            raise ValueError(f"PyTorch lists no global generator for {self._device}: give one")
        return DeviceAndCpu(*self._globals)

    @property
    def jumps(self) -> bool:
        """Whether any offset can be set at no cost."""
        return self._source is None or self._source.jumps

    @property
    def uses_global_generator(self) -> bool:
        own = self._source and self._source.generator
        return any(each.generator is own for each in self._globals)

    def default_generator(self) -> State:
        """Changes if a sampler with a generator or a seed of its own moves a global one."""
        if self.uses_global_generator:
            return 0, 0
        return self._globals[0].fingerprint(), self._globals[-1].fingerprint()

    @contextlib.contextmanager
    def leaving_generators_as_they_were(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for source in [*self._globals, *filter(None, [self._source])]:
                stack.callback(source.restore, source.save())
            yield

    @property
    def usual_sample_size(self) -> int:
        """A small tensor would take too many calls to fill the default sample."""
        return min(2**20, 2**12 * math.prod(self._only_shape or (2**20,)))

    def draw(self, memory: NDArray[np.uint8], start: int, call: _core.Call) -> State:
        """Fills the call's elements, which begin `start` bytes into `memory`."""
        assert call.state is not None
        held = np.dtype(_HELD_AS.get(call.dtype, call.dtype))
        byte_strides = [stride * held.itemsize for stride in call.strides]
        elements: NDArray[Any] = np.ndarray(call.shape, held, memory, start, byte_strides)
        if self._only_shape is None:
            return self._fill(elements, memory, start, call, call.state)
        if not elements.flags.c_contiguous:
            raise _core.Unsupported("it draws in one shape")
        # The call is made of as many whole draws as it takes.
        part = np.empty(self._only_shape, held)
        state, flat = call.state, elements.reshape(-1)
        for first in range(0, flat.size, part.size):
            state = self._fill(part, part.reshape(-1).view(np.uint8), 0, call, state)
            flat[first : first + part.size] = part.reshape(-1)[: flat.size - first]
        return state

    def _fill(
        self,
        elements: NDArray[Any],
        memory: NDArray[np.uint8],
        start: int,
        call: _core.Call,
        state: State,
    ) -> State:
        dtype, held = self._dtypes[call.dtype], elements.dtype
        makes_output = self._takes_shape or self._takes_nothing
        if dtype.startswith("float8") and not makes_output:
            raise TypeError(
                "a sampler of 8-bit floats must return them: name its parameter `shape`"
            )
        out: Any
        uploaded = None
        if makes_output:
            if not elements.flags.c_contiguous:
                raise _core.Unsupported("it makes its own output")
            out = elements.size if self._law.name == "permutation" else elements.shape
        elif self._device is None:
            out = BFloat16Array(elements) if dtype == "bfloat16" else elements.view(dtype)
        else:
            torch = sys.modules["torch"]
            uploaded = torch.from_numpy(memory).to(self._device)
            typed = uploaded.view(getattr(torch, dtype))
            out = typed.as_strided(
                elements.shape,
                call.strides
                if self._only_shape is None
                else [n // held.itemsize for n in elements.strides],
                start // held.itemsize,
            )

        result, state = self._call(out, dtype, state, call.configuration, elements.shape)
        if uploaded is not None and self._device.type != "cpu":
            sys.modules["torch"].from_numpy(memory).copy_(uploaded)
        if makes_output or (_is_array(result) and result is not out):
            elements[...] = self._values_of(result, dtype, elements.shape).view(held)
        return state

    def _call(
        self, out: Any, dtype: str, state: State, configuration: str, shape: tuple[int, ...]
    ) -> tuple[Any, State]:
        seed, offset = state
        has_offset = "offset" in self._asked
        supplies = {
            "generator": self._source and self._source.generator,
            "seed": seed_for(seed, 0 if has_offset else offset, self._seed_bits),
            "offset": offset,
            "dtype": dtype if self._device is None else getattr(sys.modules["torch"], dtype),
            "device": self._device,
            "configuration": self._configurations.get(configuration),
        }
        keywords = {name: supplies[name] for name in self._asked}
        keywords |= {name: self._parameter(name, shape) for name in self._of_law}
        if self._source is not None:
            self._source.start(state)
        try:
            if self._takes_nothing:
                result = self._function(**keywords)
            elif self._keyword is None:
                result = self._function(out, **keywords)
            else:
                result = self._function(**{self._keyword: out}, **keywords)
        except (TypeError, ValueError) as error:
            if self._target and not self._takes_shape:
                error.add_note(f"`{self._target}` got an array. For a shape, name it `shape`.")
            raise
        if self._source is not None:
            return result, self._source.finish(math.prod(shape))
        if not has_offset:
            return result, (seed, offset + OFFSET_STEP)
        result, end = result if isinstance(result, tuple) and len(result) == 2 else (None, result)
        if not isinstance(end, int | np.integer):
            raise TypeError(
                "a sampler with a parameter `offset` must return the offset of the next call, "
                f"alone or after its values, not {type(end).__name__}"
            )
        return result, (seed, int(end) % 2**64)

    def _parameter(self, name: str, shape: tuple[int, ...]) -> Any:
        """A tensor of the law's, repeated over a call and of the kind that the user gave."""
        if name not in self._law.tensors:
            return self._law.numbers[name]
        tensor, given = self._law.tensors[name], self._law.originals[name]
        table = tensor.shape[-1:] if self._law.name == "categorical" else ()
        values = np.resize(tensor, shape + table)
        if is_tensor(given):
            return sys.modules["torch"].from_numpy(values).to(given.device, given.dtype)
        return values.astype(np.asarray(given).dtype)

    def _values_of(self, result: Any, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
        if not _is_array(result):
            raise TypeError(f"the sampler must return an array, not {type(result).__name__}")
        is_global = any(self._source is each for each in self._globals)
        if is_global and place_of(result) != self._device:
            advice = f"give device='{result.device}'" if is_tensor(result) else "give no device"
            raise TypeError(f"the sampler draws from another device's generator: {advice}")
        if dtype.startswith("float8") and str(result.dtype).endswith(dtype):
            result = result.float() if is_tensor(result) else result.astype(np.float32)
            dtype = "float32"
        values = on_host(result, "the sampler's result")
        if (got := name_of(values)) != dtype:
            raise TypeError(f"the sampler was asked for {dtype} and gave {got}: give dtype={got!r}")
        if _extents(values.shape) not in (_extents(shape), _extents([math.prod(shape)])):
            raise ValueError(f"the sampler was asked for shape {shape} and gave {values.shape}")
        return stored(values).reshape(shape)
