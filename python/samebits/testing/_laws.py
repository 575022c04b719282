"""The law that `assert_sound` is given, as the audit takes it."""

import copy
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samebits import _core
from samebits._arrays import is_tensor
from samebits._host import on_host
from samebits._recipes import Distribution

_PERMUTATION_LENGTH = 100
_MOST_MASSES = 2**22


@dataclass
class Law:
    name: str
    numbers: dict[str, Any]
    tensors: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    """Broadcast to one shape, but for a categorical's table."""
    cdf: Callable[[list[float]], list[float]] | None = None
    default_dtype: str = "float32"
    originals: dict[str, Any] = field(default_factory=dict)
    """The parameters as the user gave them."""

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The one in which a sampler draws, if the law decides it."""
        if self.name == "permutation":
            return (int(self.numbers["n"]),)
        shape = next((each.shape for each in self.tensors.values()), None)
        return (shape[:-1] or None) if shape and self.name == "categorical" else shape


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _as_doubles(value: Any, name: str) -> NDArray[np.float64]:
    if is_tensor(value):
        value = value.detach().double()
    return np.asarray(
        value if isinstance(value, list | tuple) else on_host(value, name), np.float64
    )


def _unvalidated(law: Any) -> Any:
    """PyTorch's refuse to give the CDF where it rounds to 0 or 1."""
    inner = law = copy.deepcopy(law)
    while inner is not None:
        inner._validate_args = False
        inner = getattr(inner, "base_dist", None)
    return law


class _Summed:
    """SciPy would sum the masses anew for each point, and in a heavy tail run out of memory."""

    def __init__(self, law: Any, low: float) -> None:
        self._low = low
        masses = added = law.pmf(low + np.arange(1024))
        while len(masses) < _MOST_MASSES and (added.sum() > 2**-60 or masses.sum() < 1 - 2**-30):
            added = law.pmf(low + np.arange(len(masses), 2 * len(masses)))
            masses = np.concatenate([masses, added])
        self._sums = np.cumsum(masses)

    def cdf(self, x: NDArray[np.float64]) -> Any:
        return self._sums[np.clip(x - self._low, 0, len(self._sums) - 1).astype(np.int64)]


def _has_masses(family: Any) -> bool:
    """SciPy's newer classes all have both a `pmf` and a `pdf`."""
    if hasattr(family, "pdf"):
        return any(base.__name__ == "DiscreteDistribution" for base in type(family).__mro__)
    return hasattr(family, "pmf")


def _own_law(given: Any, numbers: dict[str, Any]) -> Law:
    """SciPy's laws have a function `support`, and PyTorch's a constraint."""
    support = getattr(given, "support", None)
    ends = (
        support()
        if callable(support)
        else (getattr(support, "lower_bound", -np.inf), getattr(support, "upper_bound", np.inf))
    )
    is_batch = len(getattr(given, "batch_shape", ())) > 0
    if is_batch or any(map(_is_sequence, (*ends, *numbers.values()))):
        raise ValueError(
            "a law of your own must be one for all elements: name a law, with tensors, as in "
            "assert_sound(sampler, 'normal', mean=means, std=stds)"
        )
    is_torchs = type(given).__module__.startswith("torch.")
    family = getattr(given, "dist", given)
    is_discrete = _has_masses(family)
    law = _unvalidated(given) if is_torchs else given
    if (
        is_discrete
        and "_pmf" in vars(type(family))
        and "_cdf" not in vars(type(family))
        and np.isinf(ends[1])
    ):
        law = _Summed(given, ends[0])

    # Between integers, some of SciPy's CDFs are NaN and others interpolate.
    is_on_integers = is_discrete and not hasattr(family, "xk") and float(ends[0]).is_integer()

    def cdf(points: list[float]) -> list[float]:
        x = np.floor(points) if is_on_integers else np.array(points)
        with np.errstate(all="ignore"):
            try:
                chances = law.cdf(sys.modules["torch"].from_numpy(x) if is_torchs else x)
            except NotImplementedError:
                raise TypeError(
                    f"{name} does not implement its cdf: name the law, as in "
                    "assert_sound(sampler, 'beta', alpha=2, beta=5), or give SciPy's"
                ) from None
            except (TypeError, ValueError):  # It takes one number at a time.
                chances = [law.cdf(each) for each in points]
        return [float(each) for each in np.ravel(chances)]

    name = getattr(getattr(given, "dist", None), "name", type(given).__name__)
    bounds = {"low": float(ends[0]), "high": float(ends[1])}
    return Law(name, bounds | numbers, cdf=cdf, default_dtype="int64" if is_discrete else "float32")


def law_of(distribution: Any, parameters: dict[str, Any]) -> Law:
    if isinstance(distribution, Distribution):
        return law_of(distribution.name, distribution.parameters | parameters)
    if callable(getattr(distribution, "cdf", None)):
        return _own_law(distribution, parameters)
    if not isinstance(distribution, str):
        raise TypeError(
            "distribution must be a name, a samebits.Distribution or have a method cdf, "
            f"not {type(distribution).__name__}"
        )
    given = {name: _as_doubles(x, name) for name, x in parameters.items() if _is_sequence(x)}
    tensors = dict(
        zip(given, map(np.ascontiguousarray, np.broadcast_arrays(*given.values())), strict=True)
    )
    numbers = {name: x for name, x in parameters.items() if name not in tensors}
    if distribution == "permutation":
        numbers.setdefault("n", _PERMUTATION_LENGTH)
    return Law(distribution, numbers, tensors, None, _core.usual_dtype(distribution), parameters)
