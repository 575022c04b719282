"""PyTorch's CUDA generator, with its samplers as methods."""

import os
import threading
import weakref
from collections.abc import Sequence
from typing import Any, Self, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from samebits import _core
from samebits._arguments import integer, shape_of, word
from samebits._arrays import Array, is_tensor, name_of
from samebits._inputs import Inputs
from samebits._recipes import Gpu, Recipe, completed, gpu_from, with_gpu_spelled_out

_Size: TypeAlias = int | Sequence[int] | None


class Options(TypedDict, total=False):
    """The keywords that every sampler takes.

    dtype: A name, or a dtype of NumPy or PyTorch. The default is that of `out`, else PyTorch's.
    out: A writable array or tensor on the CPU, which is returned. It may give the size too.
    shard: An index such as `numpy.s_[2, 10:20]`. Only that box of the tensor is computed, and the
        generator moves on as for the whole.
    strides: Those of the tensor on the GPU, which PyTorch fills in the order of its memory. The
        strides of `out` say only where the values go.
    threads: A limit, 0 meaning one for each core. It never changes a bit.
    """

    dtype: Any
    out: Any
    shard: Any
    strides: Sequence[int]
    threads: int


def _size_of(extents: tuple[Any, ...], size: _Size) -> Any:
    """PyTorch takes `rand(2, 3)`, `rand((2, 3))` and `rand(size=(2, 3))`."""
    if extents and size is not None:
        raise TypeError("the size is given twice")
    return extents[0] if len(extents) == 1 else extents or size


class Generator:
    """`torch.Generator("cuda").manual_seed(seed)` on the GPU `gpu`, with its samplers as methods.

    `gpu` is a name from `samebits.gpus()`, a `samebits.Gpu`, or what
    `torch.cuda.get_device_properties()` returns. With none, a call whose result would depend on the
    GPU raises ValueError.

    The samplers return NumPy arrays, or a `samebits.BFloat16Array`; `torch.from_dlpack` takes
    either with no copy. Their keywords are those of `Options`. A call that raises leaves the
    generator as it was. Threads may share one, and then take turns.
    """

    def __init__(self, seed: int, *, gpu: Any = None) -> None:
        self._gpu = None if gpu is None else gpu_from(gpu)
        self._generator = _core.Generator(word(seed, "seed"), self._gpu)
        self._lock = threading.RLock()
        _generators[id(self)] = self

    @property
    def gpu(self) -> Gpu | None:
        return self._gpu

    def manual_seed(self, seed: int) -> Self:
        """Sets the seed, and the offset to 0."""
        with self._lock:
            self._generator.set_state(word(seed, "seed"), 0)
        return self

    def initial_seed(self) -> int:
        """The seed, unsigned."""
        with self._lock:
            return self._generator.seed

    def get_offset(self) -> int:
        """Where the next call starts."""
        with self._lock:
            return self._generator.offset

    def set_offset(self, offset: int) -> Self:
        """`offset` is a multiple of 4."""
        with self._lock:
            self._generator.set_state(self._generator.seed, word(offset, "offset"))
        return self

    def get_state(self) -> NDArray[np.uint8]:
        """The 16 bytes of `torch.cuda.get_rng_state()`."""
        with self._lock:
            return np.frombuffer(self._generator.rng_state(), np.uint8).copy()

    def set_state(self, new_state: Any) -> Self:
        """Takes what `torch.cuda.get_rng_state()` returns, or the same as an array or as bytes."""
        state = _core.as_array(new_state, "the state")
        if name_of(state) != "uint8":
            raise TypeError(f"the state must be uint8, not {name_of(state)}")
        with self._lock:
            self._generator.set_rng_state(state.tobytes())
        return self

    def reserve(self, increment: int) -> tuple[int, int]:
        """The seed and offset for a kernel of your own. The offset then moves on by `increment`,
        rounded up to a multiple of 4."""
        with self._lock:
            return self._generator.reserve(integer(increment, "increment", 0, 2**64 - 1))

    def next(self, recipe: str, /, **parameters: Any) -> Recipe:
        """The tensor that a `torch.*` or `flaggems.*` recipe draws next. The generator moves on
        and nothing is computed, so this also skips a call."""
        if parameters.get("gpu") is not None and gpu_from(parameters["gpu"]) == self._gpu:
            del parameters["gpu"]
        with self._lock:
            return Recipe._around(self._generator.next(recipe, with_gpu_spelled_out(parameters)))

    def rand(self, *extents: _Size, size: _Size = None, **options: Unpack[Options]) -> Array:
        """`torch.rand(*size)`."""
        return self._draw("torch.uniform", _size_of(extents, size), options)

    def randn(self, *extents: _Size, size: _Size = None, **options: Unpack[Options]) -> Array:
        """`torch.randn(*size)`."""
        return self._draw("torch.normal", _size_of(extents, size), options)

    def randint(
        self,
        *arguments: Any,
        low: int | None = None,
        high: int | None = None,
        size: _Size = None,
        **options: Unpack[Options],
    ) -> Array:
        """`torch.randint(low, high, size)` or `torch.randint(high, size)`, in an integer dtype."""
        left = list(arguments)
        if size is None and left and (len(left) == 3 or np.iterable(left[-1])):
            size = left.pop()
        if high is None and left:
            high = left.pop()
        if low is None and left:
            low = left.pop()
        if high is None or left:
            raise TypeError("randint takes (low, high, size) or (high, size), each of them once")
        return self._draw("torch.randint", size, options, low=low, high=high)

    def uniform(
        self, low: float = 0, high: float = 1, size: _Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).uniform_(low, high)`."""
        return self._draw("torch.uniform", size, options, low=low, high=high)

    def normal(
        self, mean: float = 0, std: float = 1, size: _Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.normal(mean, std, size)` and `torch.empty(size).normal_(mean, std)`."""
        return self._draw("torch.normal", size, options, mean=mean, std=std)

    def log_normal(
        self, mean: float = 1, std: float = 2, size: _Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).log_normal_(mean, std)`."""
        return self._draw("torch.log_normal", size, options, mean=mean, std=std)

    def cauchy(
        self, median: float = 0, sigma: float = 1, size: _Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).cauchy_(median, sigma)`."""
        return self._draw("torch.cauchy", size, options, median=median, sigma=sigma)

    def exponential(
        self, lambd: float = 1, size: _Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).exponential_(lambd)`."""
        return self._draw("torch.exponential", size, options, rate=lambd)

    def geometric(self, p: float, size: _Size = None, **options: Unpack[Options]) -> Array:
        """`torch.empty(size).geometric_(p)`."""
        return self._draw("torch.geometric", size, options, p=p)

    def bernoulli(self, p: Any = 0.5, size: _Size = None, **options: Unpack[Options]) -> Array:
        """`torch.empty(size).bernoulli_(p)`, or with no size `torch.bernoulli(p)`. The dtype may be
        bool. As in PyTorch, an array or tensor of probabilities has another stream than a number.
        """
        if isinstance(p, list | tuple) or is_tensor(p) or getattr(p, "ndim", 0) > 0:
            return self._draw("torch.bernoulli_tensor", size, options, {"p": p})
        return self._draw("torch.bernoulli", size, options, p=p)

    def standard_gamma(
        self, concentration: Any, size: _Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch._standard_gamma(concentration)`, which `torch.distributions.Gamma` divides by its
        rate. With a size, the concentration is first expanded to it."""
        return self._draw("torch.gamma", size, options, {"concentration": concentration})

    def randperm(self, n: int, **options: Unpack[Options]) -> Array:
        """`torch.randperm(n)`. A shard costs as much as the whole."""
        return self._draw("torch.randperm", integer(n, "n", 0, 2**63 - 1), options)

    def dropout_mask(self, p: float = 0.5, size: _Size = None, **options: Unpack[Options]) -> Array:
        """True where `torch.nn.functional.dropout(x, p)` keeps an element. `size`, `dtype` and
        `strides` are those of `x`; the mask depends on all three."""
        mask = self._draw("torch.dropout", size, options, p=p)
        return mask if mask is options.get("out") else mask.view(np.bool_)

    def _draw(
        self, recipe: str, size: Any, options: Options, inputs: Inputs = None, **parameters: Any
    ) -> Array:
        if unknown := options.keys() - Options.__annotations__.keys():
            choices = ", ".join(Options.__annotations__)
            raise TypeError(f"unexpected keyword {min(unknown)!r}; the options are {choices}")
        out, shard = options.get("out"), options.get("shard")
        if size is None and out is None and inputs is None:
            raise TypeError("give a size, or out")
        parameters |= {
            "shape": None if size is None else shape_of(size),
            "dtype": options.get("dtype"),
            "strides": options.get("strides"),
        }
        parameters = completed(recipe, parameters, out, shard, inputs)
        with self._lock:
            before = self._generator.rng_state()
            try:
                drawn = self.next(recipe, **parameters)
                threads = options.get("threads", 0)
                return drawn.generate(shard=shard, out=out, threads=threads, inputs=inputs)
            except BaseException:
                self._generator.set_rng_state(before)
                raise

    def __repr__(self) -> str:
        with self._lock:
            seed, offset = self.initial_seed(), self.get_offset()
        gpu = self._gpu and f"samebits.{self._gpu}"
        return f"samebits.torch.Generator({seed}, gpu={gpu}).set_offset({offset})"

    def __getstate__(self) -> tuple[Gpu | None, bytes]:
        return self._gpu, self.get_state().tobytes()

    def __setstate__(self, state: tuple[Gpu | None, bytes]) -> None:
        Generator.__init__(self, 0, gpu=state[0])
        self.set_state(state[1])


# By id, since a subclass may be unhashable.
_generators: weakref.WeakValueDictionary[int, Generator] = weakref.WeakValueDictionary()


def _renew_locks() -> None:
    """A child has none of the threads that held them. The calls that those had begun count as
    made, so the child does not repeat their values."""
    for generator in _generators.values():
        generator._lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)
