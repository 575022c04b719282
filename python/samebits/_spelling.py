"""The libraries name a parameter as the command line does. Here it is a keyword."""

import re

from samebits import _core

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def keyword_of(name: str) -> str:
    return name.replace("-", "_")


def as_keywords(parameters: dict[str, str]) -> str:
    """Such as `block=512, require='bounded'`. A release stays text, since 2.10 is not 2.1."""
    return ", ".join(
        f"{keyword_of(name)}="
        + (value if _NUMBER.fullmatch(value) and not _core.is_text(name) else repr(value))
        for name, value in parameters.items()
    )
