"""What a Python package exports."""

import dataclasses
import importlib
import inspect
import pkgutil
import typing
from collections.abc import Callable, Iterator
from inspect import Parameter
from types import ModuleType
from typing import Any

from listing import Thing, parameter_lists

# Nobody calls these by name, and Python writes some of them in some versions only.
UNLISTED = {"__annotate__", "__annotate_func__", "__getstate__", "__init__", "__setstate__"}
# The listing is made without PyTorch. tests/replay calls what these export.
NEED_PYTORCH = {"aten"}


def default_of(parameter: Parameter) -> str:
    return "" if parameter.default is Parameter.empty else f"={parameter.default!r}"


def signature_of(function: Callable[..., Any], name: str, skip: int = 0) -> Iterator[Thing]:
    """A line for the call by position, and one for each keyword that may follow in any order."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    positional, rest, keywords = [], [], []
    for each in parameters:
        if each.kind == Parameter.POSITIONAL_ONLY:
            positional.append(("_", default_of(each)))
        elif each.kind == Parameter.POSITIONAL_OR_KEYWORD:
            positional.append((each.name, default_of(each)))
        elif each.kind == Parameter.VAR_POSITIONAL:
            rest.append("*_")
        elif each.kind == Parameter.KEYWORD_ONLY and each.default is Parameter.empty:
            rest.append(f"{each.name}=...")
        elif each.kind == Parameter.KEYWORD_ONLY:
            keywords.append(each.name + default_of(each))
        else:
            options = typing.get_args(each.annotation)
            keywords.append(f"**{options[0].__name__ if options else '_'}")
    yield Thing.of(f"{name}({', '.join(each + rest)})" for each in parameter_lists(positional))
    yield from (Thing(f"{name}(..., {each})") for each in keywords)


def members_of(kind: type, name: str, wanted: Callable[[str], bool]) -> Iterator[Thing]:
    bases = [each.__name__ for each in kind.__mro__[1:-1] if each.__module__ == "builtins"]
    yield Thing(f"class {name}")
    yield from (Thing(f"class {name}({base})") for base in bases)
    if typing.is_typeddict(kind):
        yield from (Thing(f"{name}[{key!r}]") for key in kind.__annotations__)
        return
    if not issubclass(kind, BaseException):
        yield from signature_of(kind, name)
    is_record = dataclasses.is_dataclass(kind) or issubclass(kind, tuple)
    fields = inspect.get_annotations(kind)
    for member in filter(wanted, sorted(vars(kind).keys() | fields.keys())):
        value = vars(kind).get(member)
        is_protocol = member.endswith("__") and not is_record and member not in UNLISTED
        if inspect.isfunction(value) and member[0] != "_":
            yield from signature_of(value, f"{name}.{member}", skip=1)
        elif member[0] != "_" or (inspect.isfunction(value) and is_protocol):
            yield Thing(f"{name}.{member}")


def names_of(module: ModuleType, wanted: Callable[[str], bool] = lambda _: True) -> Iterator[Thing]:
    yield Thing(f"import {module.__name__}")
    for each in filter(wanted, module.__all__):
        value, name = getattr(module, each), f"{module.__name__}.{each}"
        if inspect.isclass(value):
            yield from members_of(value, name, wanted)
        elif callable(value):
            yield from signature_of(value, name)
        else:
            yield Thing(name)
    for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if inner.name == "__main__":
            yield Thing(f"python -m {module.__name__}")
        elif inner.name[0] != "_" and inner.name not in NEED_PYTORCH:
            yield from names_of(importlib.import_module(f"{module.__name__}.{inner.name}"), wanted)
