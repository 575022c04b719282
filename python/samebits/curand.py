"""cuRAND: a thread's state in its device API, and a generator of its host API."""

from typing import Any

from samebits import _core
from samebits._arguments import word
from samebits._recipes import Recipe

__all__ = ["Generator", "State"]

_FUNCTIONS = ("bits", "uniform", "normal", "log_normal", "poisson")
# From this rate on, the host API makes its Poisson counts of normals, and XORWOW's threads keep
# spare ones, which `after` cannot say.
_LEAST_NORMAL_RATE = 2000


class State(_core.CurandState):
    """As `curand_init`, for "xorwow", which is `curandState`, or "philox".

    `word()` is `curand`, `skip` and `skip_subsequences` are the skips ahead, and the other methods
    are cuRAND's of the same names. A float32 comes as the Python float that equals it.
    """

    def __init__(self, generator: str, seed: int, subsequence: int = 0, offset: int = 0) -> None:
        numbers = {"seed": seed, "subsequence": subsequence, "offset": offset}
        super().__init__(generator, *(word(n, name) for name, n in numbers.items()))

    def __copy__(self) -> "State":
        twin = State.__new__(State)
        _core.CurandState.__init__(twin, self)
        return twin

    def __deepcopy__(self, _memo: object) -> "State":
        return self.__copy__()


class Generator:
    """As `curandCreateGenerator`, for "xorwow", cuRAND's and CuPy's default, or "philox"."""

    def __init__(self, generator: str, seed: int, offset: int = 0) -> None:
        self._start: dict[str, Any] = {"generator": generator, "seed": seed, "offset": offset}
        self._calls: list[tuple[str, int]] = []
        self._is_lost = False
        Recipe("curand.bits", count=0, **self._start)  # It refuses what is wrong.

    def next(self, function: str, **parameters: Any) -> Recipe:
        """The recipe "curand.FUNCTION" that the next call draws. The generator moves past it."""
        recipe = self._upcoming(function, parameters)
        self._move_past(function, recipe)
        return recipe

    def generate(self, function: str, **parameters: Any) -> Any:
        """The values of `next(function, ...)`. A call that fails leaves the generator as it was."""
        recipe = self._upcoming(function, parameters)
        values = recipe.generate()
        self._move_past(function, recipe)
        return values

    def _upcoming(self, function: str, parameters: dict[str, Any]) -> Recipe:
        if function not in _FUNCTIONS:
            raise ValueError(f"function must be one of {', '.join(_FUNCTIONS)}, not {function!r}")
        if self._is_lost:
            raise ValueError("no call can follow XORWOW's Poisson counts of a rate of 2000 or more")
        after = ",".join(f"{kind}:{count}" for kind, count in self._calls)
        return Recipe(
            f"curand.{function}", **self._start, **({"after": after} if after else {}), **parameters
        )

    def _move_past(self, function: str, recipe: Recipe) -> None:
        kind = function + ".float64" * (recipe.dtype == "float64")
        if function == "poisson" and self._start["generator"] == "xorwow":
            self._is_lost = recipe.distribution.parameters["rate"] >= _LEAST_NORMAL_RATE
        count = recipe.count
        if self._calls and self._calls[-1][0] == kind and self._calls[-1][1] % 2 == 0:
            count += self._calls.pop()[1]
        self._calls.append((kind, count))
