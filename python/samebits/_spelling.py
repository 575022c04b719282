"""The libraries name a parameter as the command line does. Here it is a keyword."""

import functools
import re
import shlex

from samebits import _core

_FLAG = r"--(?P<flag>[a-z]+(?:-[a-z]+)*)(?P<bounded> bounded)?"
_GPU_SIZE = "or give --sm-count and --threads-per-sm"
_UNKNOWN = r"(?<=no parameter )'[^']*'"
_USERS_TEXT = r"(?P<quoted>(?<!\w)'[^']*')"


def keyword_of(name: str) -> str:
    return name.replace("-", "_")


@functools.cache
def _names() -> re.Pattern[str]:
    known = {row[0] for _, _, rows, _ in _core.recipes() for row in rows if "-" in row[0]}
    return re.compile("|".join([_UNKNOWN, _USERS_TEXT, _FLAG, *sorted(known)]))


def _respelled(found: re.Match[str]) -> str:
    if found["flag"]:
        return keyword_of(found["flag"]) + ("='bounded'" if found["bounded"] else "=")
    return found["quoted"] or keyword_of(found[0])


def in_keywords(message: str) -> str:
    """With `gpu=` for `--gpu`, and `offset_bits` for `offset-bits`."""
    # A generator takes a GPU's size only in this form, which suits every other call too.
    message = message.replace(_GPU_SIZE, "or give gpu=samebits.Gpu(sm_count, threads_per_sm)")
    return _names().sub(_respelled, message)


def flags_as_keywords(flags: str) -> str:
    """`--block 512 --require bounded` as `block=512, require='bounded'`."""
    words = shlex.split(flags)
    return ", ".join(
        f"{keyword_of(flag.removeprefix('--'))}="
        + (value if value.removeprefix("-").isdigit() else repr(value))
        for flag, value in zip(words[::2], words[1::2], strict=True)
    )
