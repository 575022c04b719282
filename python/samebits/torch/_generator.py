"""PyTorch's CUDA generator, with its samplers as methods."""

import math
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from samebits import _core
from samebits._arguments import integer, shape_of, word
from samebits._arrays import Array, is_tensor, name_of
from samebits._inputs import Inputs
from samebits._memory_order import placement_of
from samebits._recipes import Gpu, Recipe, completed, gpu_from, torch_from, with_gpu_spelled_out
from samebits.torch._options import (
    PLAIN_OPTIONS,
    Options,
    Size,
    dtype_asked,
    is_array,
    refuse_promotion,
    shape_of_array,
    size_of,
    typed_like,
)


class Generator:
    """`torch.Generator("cuda").manual_seed(seed)` on the GPU `gpu`, with its samplers as methods.

    `gpu` is a name from `samebits.gpus()`, a `samebits.Gpu`, or what
    `torch.cuda.get_device_properties()` returns. `torch` is PyTorch's version, such as "2.11" or
    `torch.__version__`. A call whose result depends on one that is not given raises ValueError.

    The samplers return NumPy arrays, or a `samebits.BFloat16Array`; `torch.from_dlpack` takes
    either with no copy. Their keywords are those of `Options`. A call that raises leaves the
    generator as it was. Threads may share one, and then take turns.
    """

    def __init__(self, seed: int, *, gpu: Any = None, torch: str | None = None) -> None:
        self._gpu = None if gpu is None else gpu_from(gpu)
        self._torch = None if torch is None else torch_from(torch)
        self._generator = _core.Generator(word(seed, "seed"), self._gpu, self._torch or "")
        self._lock = threading.RLock()
        _generators[id(self)] = self

    @property
    def gpu(self) -> Gpu | None:
        return self._gpu

    @property
    def torch(self) -> str | None:
        """The release, such as "2.11" for "2.11.0+cu130"."""
        return self._torch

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
        if parameters.get("torch") is not None and torch_from(parameters["torch"]) == self._torch:
            del parameters["torch"]
        with self._lock:
            return Recipe._around(self._generator.next(recipe, with_gpu_spelled_out(parameters)))

    def rand(self, *extents: Size, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.rand(*size)`."""
        return self._draw("torch.uniform", size_of(extents, size), options)

    def randn(self, *extents: Size, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.randn(*size)`."""
        return self._draw("torch.normal", size_of(extents, size), options)

    def randint(
        self,
        *arguments: Any,
        low: int | None = None,
        high: int | None = None,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Array:
        """`torch.randint(low, high, size)` or `torch.randint(high, size)`."""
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

    def random(self, *bounds: int | None, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.empty(size).random_(*bounds)`, with the bounds `()`, `(high)`, `(low, high)` or
        `(low, None)`."""
        if len(bounds) > 2:
            raise TypeError("random takes at most two bounds, and its size as size=")
        low, high = (None, None, *bounds)[-2:]
        is_uint64 = high is not None and dtype_asked(options) == "uint64"
        recipe = "torch.randint" if is_uint64 else "torch.random"
        return self._draw(recipe, size, options, low=low, high=high)

    def uniform(
        self, low: float = 0, high: float = 1, size: Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).uniform_(low, high)`."""
        return self._draw("torch.uniform", size, options, low=low, high=high)

    def normal(
        self, mean: Any = 0, std: Any = 1, size: Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.normal(mean, std, size)` and `torch.empty(size).normal_(mean, std)`. Either may be
        an array or a tensor, which as in PyTorch gives other bits than a number."""
        if is_array(std):
            inputs = {"mean": mean, "std": std}
            refuse_promotion(inputs, options)
            return self._draw("torch.normal_tensor", size, options, inputs)
        if is_array(mean):
            refuse_promotion({"mean": mean}, options)
            return self._draw("torch.normal_mean", size, options, {"mean": mean}, std=std)
        return self._draw("torch.normal", size, options, mean=mean, std=std)

    def trunc_normal(
        self,
        mean: float = 0,
        std: float = 1,
        a: float = -2,
        b: float = 2,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Array:
        """`torch.nn.init.trunc_normal_(torch.empty(size), mean, std, a, b)`."""
        return self._draw("torch.trunc_normal", size, options, mean=mean, std=std, low=a, high=b)

    def log_normal(
        self, mean: float = 1, std: float = 2, size: Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).log_normal_(mean, std)`."""
        return self._draw("torch.log_normal", size, options, mean=mean, std=std)

    def cauchy(
        self, median: float = 0, sigma: float = 1, size: Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.empty(size).cauchy_(median, sigma)`."""
        return self._draw("torch.cauchy", size, options, median=median, sigma=sigma)

    def exponential(self, lambd: float = 1, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.empty(size).exponential_(lambd)`."""
        return self._draw("torch.exponential", size, options, rate=lambd)

    def geometric(self, p: float, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.empty(size).geometric_(p)`."""
        return self._draw("torch.geometric", size, options, p=p)

    def bernoulli(self, p: Any = 0.5, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.empty(size).bernoulli_(p)`, or with no size `torch.bernoulli(p)`. The dtype may be
        bool. As in PyTorch, an array or tensor of probabilities has another stream than a number.
        """
        if is_array(p):
            return self._draw("torch.bernoulli_tensor", size, options, {"p": p})
        return self._draw("torch.bernoulli", size, options, p=p)

    def standard_gamma(
        self, concentration: Any, size: Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch._standard_gamma(concentration)`, which `torch.distributions.Gamma` divides by its
        rate. With a size, the concentration is first expanded to it."""
        return self._draw("torch.gamma", size, options, {"concentration": concentration})

    def poisson(self, rate: Any, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch.poisson(rate)`. With a size, the rate is first expanded to it."""
        return self._draw("torch.poisson", size, options, {"rate": rate})

    def binomial(
        self, count: Any, prob: Any, size: Size = None, **options: Unpack[Options]
    ) -> Array:
        """`torch.binomial(count, prob)`. With a size, both are first expanded to it."""
        return self._draw("torch.binomial", size, options, {"count": count, "prob": prob})

    def dirichlet(self, concentration: Any, size: Size = None, **options: Unpack[Options]) -> Array:
        """`torch._sample_dirichlet(concentration)`, behind `distributions.Dirichlet` and `Beta`.
        With a size, the concentration is first expanded to it."""
        return self._draw("torch.dirichlet", size, options, {"concentration": concentration})

    def multinomial(
        self, weights: Any, num_samples: int, replacement: bool = False, **options: Unpack[Options]
    ) -> Array:
        """`torch.multinomial(weights, num_samples, replacement)`. `dtype` is that of the weights,
        whose strides count if they are PyTorch's. The samples are int64."""
        inputs = {"weights": weights}
        shape = shape_of_array(weights)
        if len(shape) not in (1, 2):
            raise ValueError(f"weights must have 1 or 2 dimensions, not {len(shape)}")
        *rows, categories = shape
        by_columns = is_tensor(weights) and bool(rows) and 0 < weights.stride(0) < weights.stride(1)
        return self._draw(
            "torch.multinomial",
            (*rows, integer(num_samples, "num_samples", 1, 2**31 - 1)),
            typed_like(weights, options),
            inputs,
            categories=categories,
            replacement=int(replacement),
            column_major=int(by_columns),
        )

    def randperm(self, n: int, **options: Unpack[Options]) -> Array:
        """`torch.randperm(n)`. A shard costs as much as the whole."""
        return self._draw("torch.randperm", integer(n, "n", 0, 2**63 - 1), options)

    def rrelu(
        self, x: Any, lower: float = 1 / 8, upper: float = 1 / 3, **options: Unpack[Options]
    ) -> Array:
        """`torch.nn.functional.rrelu(x, lower, upper, training=True)`."""
        return self._draw(
            "torch.rrelu", shape_of_array(x), options, {"x": x}, lower=lower, upper=upper
        )

    def rrelu_noise(
        self, x: Any, lower: float = 1 / 8, upper: float = 1 / 3, **options: Unpack[Options]
    ) -> Array:
        """The slopes by which that call multiplies `x`, and later its gradient."""
        slopes = {"lower": lower, "upper": upper}
        return self._draw("torch.rrelu_noise", shape_of_array(x), options, {"x": x}, **slopes)

    def dropout(
        self, x: Any, p: float = 0.5, *, operator: str = "dropout", **options: Unpack[Options]
    ) -> Array:
        """`torch.dropout(x, p, True)`, or another `operator` of that kind, such as "dropout_" or
        "feature_alpha_dropout". The strides and storage offset of `x` count if it is PyTorch's."""
        parameters = {"p": p, "operator": operator} | placement_of(x)
        options = typed_like(x, options)
        return self._draw(
            "torch.dropout_output", shape_of_array(x), options, {"x": x}, **parameters
        )

    def dropout_gradient(
        self,
        x: Any,
        gradient: Any,
        p: float = 0.5,
        *,
        operator: str = "dropout",
        **options: Unpack[Options],
    ) -> Array:
        """The gradient of `x` in that call, from the `gradient` of its output. The generator must
        be where it was before that call, and moves on in the same way."""
        parameters = {"p": p, "operator": operator} | placement_of(x)
        inputs, options = {"gradient": gradient}, typed_like(x, options)
        return self._draw(
            "torch.dropout_gradient", shape_of_array(x), options, inputs, **parameters
        )

    def dropout_mask(
        self,
        p: float = 0.5,
        size: Size = None,
        *,
        operator: str | None = None,
        storage_offset: int | None = None,
        **options: Unpack[Options],
    ) -> Array:
        """True where `torch.nn.functional.dropout(x, p)` keeps an element, or the `operator`
        "native_dropout" does. `size`, `dtype`, `strides` and `storage_offset` are those of `x`, and
        the mask depends on them all."""
        parameters = {"p": p, "operator": operator, "storage_offset": storage_offset}
        mask = self._draw("torch.dropout", size, options, None, **parameters)
        return mask if mask is options.get("out") else mask.view(np.bool_)

    def attention_mask(
        self, p: float, size: Size = None, *, backend: str = "auto", **call: Any
    ) -> Array:
        """True where `scaled_dot_product_attention(..., dropout_p=p)` keeps a weight. `size` is
        (batches, heads, queries, keys), and `dtype` is the query's. Beside `Options`, it takes the
        parameters of the recipe `torch.attention`, which a single `backend` does not need."""
        options: Any = {name: call.pop(name) for name in call.keys() & Options.__annotations__}
        if not isinstance(backend, str):
            raise TypeError(f"backend must be a name such as 'flash', not {backend!r}")
        if "head_size" in call or backend not in ("math", "efficient", "flash", "cudnn"):
            mask = self._draw("torch.attention", size, options, p=p, backend=backend, **call)
        else:
            mask = self._draw(f"torch.attention_{backend}", size, options, p=p, **call)
        return mask if mask is options.get("out") else mask.view(np.bool_)

    @contextmanager
    def dtensor_shard(
        self, size: Sequence[int], chunks: Sequence[int], position: Sequence[int]
    ) -> Iterator[tuple[int, ...]]:
        """Within it, one call draws what a rank draws for its shard of a DTensor of `size`. Each
        dimension is cut into `chunks`, of which the shard is number `position`. It yields the
        shard's size, and then leaves the generator where DTensor does."""
        size = shape_of(size)
        if not len(size) == len(chunks) == len(position):
            raise ValueError("size, chunks and position must have one entry for each dimension")
        number, first_count, local = 0, 1, []
        for extent, count, index in zip(size, chunks, position, strict=True):
            length = -(-extent // integer(count, "chunks", 1, 2**31))
            number = number * count + integer(index, "position", 0, count - 1)
            first_count *= length
            local.append(max(min(length, extent - index * length), 0))
        with self._lock:
            start = end = self.get_offset()
            try:
                self.set_offset(start + (number * first_count + 3) // 4 * 4)
                yield tuple(local)
                end += (math.prod(size) + 3) // 4 * 4
            finally:
                self.set_offset(end % 2**64)

    def _draw(
        self, recipe: str, size: Any, options: Options, inputs: Inputs = None, **parameters: Any
    ) -> Array:
        out = options.get("out")
        if size is not None:
            parameters["shape"] = shape_of(size)
        if (
            inputs is None
            and (size is not None or out is not None)
            and options.keys() <= PLAIN_OPTIONS
        ):
            if "dtype" in options:
                parameters["dtype"] = options["dtype"]
            with self._lock:
                drawn = _core.draw_if_plain(self._generator, recipe, parameters, out)
            if drawn is not None:
                return drawn
        return self._draw_any(recipe, parameters, options, inputs)

    def _draw_any(
        self, name: str, parameters: dict[str, Any], options: Options, inputs: Inputs
    ) -> Array:
        if unknown := options.keys() - Options.__annotations__.keys():
            choices = ", ".join(Options.__annotations__)
            raise TypeError(f"unexpected keyword {min(unknown)!r}; the options are {choices}")
        out, shard = options.get("out"), options.get("shard")
        if "shape" not in parameters and out is None and inputs is None:
            raise TypeError("give a size, or out")
        parameters["dtype"] = options.get("dtype")
        if options.get("strides") is not None:
            parameters["strides"] = options["strides"]
        parameters = completed(name, parameters, out, shard, inputs)
        with self._lock:
            before = self._generator.rng_state()
            try:
                recipe = Recipe._around(self._generator.next(name, parameters))
                threads = options.get("threads", 0)
                return recipe.generate(shard=shard, out=out, threads=threads, inputs=inputs)
            except BaseException:
                self._generator.set_rng_state(before)
                raise

    def __repr__(self) -> str:
        with self._lock:
            seed, offset = self.initial_seed(), self.get_offset()
        gpu = self._gpu and f"samebits.{self._gpu}"
        torch = f", torch={self._torch!r}" if self._torch else ""
        return f"samebits.torch.Generator({seed}, gpu={gpu}{torch}).set_offset({offset})"

    def __getstate__(self) -> tuple[Gpu | None, bytes, str | None]:
        return self._gpu, self.get_state().tobytes(), self._torch

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        gpu, rng_state, torch, *_ = *state, _core.BASELINE_TORCH  # Release 1.0 stored no third.
        Generator.__init__(self, 0, gpu=gpu, torch=torch)
        self.set_state(rng_state)


# By id, since a subclass may be unhashable.
_generators: weakref.WeakValueDictionary[int, Generator] = weakref.WeakValueDictionary()


def _renew_locks() -> None:
    """A child has none of the threads that held them. The calls that those had begun count as
    made, so the child does not repeat their values."""
    for generator in _generators.values():
        generator._lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)
