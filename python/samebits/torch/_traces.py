"""Trace files: a heading, and then a line of JSON for each draw."""

import collections
import dataclasses
import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

_HEADING = "samebits_trace"


@dataclasses.dataclass(frozen=True)
class Draw:
    """`seed` and `offset` are the generator's before it. `digest` is that of the values or mask,
    and `inputs` that of the tensors on which those depend."""

    process: str
    device: int
    operator: str
    shape: list[int]
    dtype: str
    seed: int
    offset: int | None
    digest: str | None
    inputs: str | None = dataclasses.field(compare=False)
    line: str = dataclasses.field(compare=False)

    def __str__(self) -> str:
        text = (
            f"{self.operator} {self.dtype}{self.shape} on device {self.device}, seed {self.seed}, "
            f"offset {self.offset}, digest {self.digest}, at {self.line}"
        )
        return repr(text)[1:-1]


def create(file: str | os.PathLike[str], source: dict[str, str]) -> None:
    """It replaces only a trace, since `--trace train.py` is an easy slip."""
    path = Path(file)
    if path.is_file() and path.stat().st_size > 0:
        with path.open("rb") as old:
            if not old.read(64).startswith(f'{{"{_HEADING}"'.encode()):
                raise ValueError(f"{path} exists and is not a trace, so it is left alone")
    path.write_text(json.dumps({_HEADING: 1} | source) + "\n", encoding="utf-8")


def append(out: TextIO, draw: Draw) -> None:
    out.write(json.dumps(dataclasses.asdict(draw)) + "\n")


def read(file: str) -> Iterator[Draw]:
    with Path(file).open(encoding="utf-8-sig") as text:
        number = 1
        try:
            lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
            if json.loads(next(lines, (1, ""))[1])[_HEADING] != 1:
                raise ValueError("it has another format")
            for number, line in lines:  # noqa: B007, for the message.
                yield Draw(**json.loads(line))
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            raise ValueError(f"{file} is not a UTF-8 trace at line {number}: {error}") from None


def _cause(first: Draw | None, second: Draw | None) -> str:
    if first is None or second is None:
        return "one trace has ended"
    if dataclasses.astuple(first)[:5] != dataclasses.astuple(second)[:5]:
        return "the calls differ"
    if first.seed != second.seed:
        return "the seeds differ"
    if first.offset != second.offset:
        return "the offsets differ, so an earlier call moved the generators apart"
    if first.inputs != second.inputs:
        return "the values differ, as do the inputs, so the arithmetic before it parted"
    return "the same call on the same state gave other values"


def _by_process(file: str) -> dict[str, list[Draw]]:
    """Processes write in no fixed order."""
    draws = collections.defaultdict(list)
    for draw in read(file):
        draws[str(draw.process)].append(draw)
    return draws


def compare(first: str, second: str) -> tuple[bool, str]:
    """Whether the traces have the same draws, and the verdict in words."""
    ours, theirs = _by_process(first), _by_process(second)
    for process in [*ours | theirs]:
        for number, pair in enumerate(itertools.zip_longest(ours[process], theirs[process]), 1):
            if pair[0] != pair[1]:
                place = f"draw {number}" + ("" if process == "main" else f" of process {process!r}")
                sides = f"  {first}: {pair[0] or 'none'}\n  {second}: {pair[1] or 'none'}"
                return False, f"FAIL: the traces part at {place}, where {_cause(*pair)}\n{sides}"
    digests = [draw.digest for draws in ours.values() for draw in draws]
    if not digests:
        raise ValueError("neither trace has a draw, so there is nothing to compare")
    unseen = digests.count(None)
    aside = f", {unseen} of them fused attention, by its call and state alone" if unseen else ""
    return True, f"PASS: the same {len(digests)} draws{aside}"
