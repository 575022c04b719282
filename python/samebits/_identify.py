"""Finding what drew a tensor."""

import json
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samebits import _core
from samebits._host import on_host
from samebits._recipes import Recipe
from samebits._spelling import keyword_of


@dataclass(frozen=True)
class Identification:
    """What `identify` found. It is false if that is nothing."""

    recipe: Recipe | None
    """With its seed, offset, shape and parameters."""
    summary: str
    """A sentence, which also says if the values were scaled or converted after they were drawn."""
    particulars: dict[str, str]
    """Such as the GPUs and the releases that fit, and any `scale` and `shift`."""
    command: str | None
    """The `samebits generate` command."""
    covered: tuple[str, ...]
    """What was searched in vain, and what was not searched."""

    def __bool__(self) -> bool:
        return self.recipe is not None


def identify(
    values: Any,
    *,
    recipes: str | Sequence[str] = (),
    quick: bool = False,
    progress: Callable[[float, str], object] | None = None,
    **known: Any,
) -> Identification:
    """Finds the recipe, seed, offset and parameters behind an array, a file or a print-out.

    A string is a file's name if there is such a file, and otherwise a print-out. `recipes` are
    shell patterns, `quick` leaves out the two passes that take minutes, and `progress`
    is told the share that is done and what is being tried. A parameter that is `known` is not
    searched for.
    """
    patterns = [recipes] if isinstance(recipes, str) else list(recipes)
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(values, str) and not os.path.exists(values):  # noqa: PTH110
            printout = Path(folder, "print-out")
            printout.write_text(values, encoding="utf-8")
            values = printout
        source = (
            os.fspath(values)
            if isinstance(values, str | os.PathLike)
            else on_host(values, "values")
        )
        told = progress or (lambda *_: None)
        report = json.loads(_core.identify(source, patterns, known, quick, told))
    case = report["cases"][0]
    recipe = None
    if case["status"] == "pass":
        flags = case["passing_parameters"].items()
        keywords = {keyword_of(name): value for name, value in flags if name != "require"}
        recipe = Recipe(case["passing_recipe"], **keywords)
    return Identification(
        recipe,
        case["reason"],
        case.get("particulars", {}),
        case.get("generated_by"),
        tuple(report["summary"].get("notes", ())),
    )
