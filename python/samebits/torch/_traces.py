"""Trace files: a heading, and then a line of JSON for each draw."""

import collections
import dataclasses
import itertools
import json
import os
from pathlib import Path
from typing import Any, TextIO

_HEADING = "samebits_trace"
# The randint by which a compiled graph gets a seed for each of its random operators.
GRAPH_SEEDS = "inductor_seeds"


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
            f"{self.operator} {self.dtype}{self.shape} on device {self.device} of {self.process}, "
            f"seed {self.seed}, offset {self.offset}, digest {self.digest}, at {self.line}"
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


def read(file: str) -> list[Draw]:
    entries: list[Any] = []
    with Path(file).open(encoding="utf-8-sig") as text:
        try:
            for line in text:
                entry: Any = json.loads(line) if line.strip() else None
                if not entries and entry[_HEADING] != 1:
                    raise ValueError("it has another format")
                entries.append(Draw(**entry) if entries and entry is not None else None)
            if not entries:
                raise ValueError("it is empty")
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            place = f"at line {len(entries) + 1}"
            raise ValueError(f"{file} is not a UTF-8 trace {place}: {error}") from None
    return [each for each in entries if each]


def _cause(first: Draw | None, second: Draw | None) -> str:
    if first is None or second is None:
        return "one has no further draw on that device"
    if (first.operator, first.shape, first.dtype) != (second.operator, second.shape, second.dtype):
        return "the calls differ"
    if first.seed != second.seed:
        return "the seeds differ"
    if first.offset != second.offset:
        return "the offsets differ, so an earlier call moved the generators apart"
    if first.inputs != second.inputs:
        return "the values differ, as do the inputs, so the arithmetic before it parted"
    return "the same call on the same state gave other values"


def _by_generator(draws: list[Draw]) -> dict[str, list[tuple[int, Draw]]]:
    """Numbered. Processes, and the threads of several devices, write in no fixed order."""
    groups = collections.defaultdict(list)
    for number, draw in enumerate(draws, 1):
        groups[repr((draw.process, draw.device))].append((number, draw))
    return groups


def compare(first: str, second: str) -> tuple[bool, str]:
    """Whether the traces have the same draws, and the verdict in words."""
    draws = read(first)
    ours, theirs = _by_generator(draws), _by_generator(read(second))
    partings = (
        (number or other_number, draw, other)
        for key in ours | theirs
        for (number, draw), (other_number, other) in itertools.zip_longest(
            ours[key], theirs[key], fillvalue=(0, None)
        )
        if draw != other
    )
    if parting := min(partings, key=lambda each: each[0], default=None):
        number, draw, other = parting
        sides = f"  {first}: {draw or 'none'}\n  {second}: {other or 'none'}"
        return (
            False,
            f"FAIL: the traces part at draw {number}, where {_cause(draw, other)}\n{sides}",
        )
    if not draws:
        raise ValueError("neither trace has a draw, so there is nothing to compare")
    asides = {
        "fused attention, known by its call and state alone": sum(not x.digest for x in draws),
        "a compiled graph's, known by its seeds alone": sum(
            x.operator == GRAPH_SEEDS for x in draws
        ),
    }
    said = "".join(f"; {count} of them {what}" for what, count in asides.items() if count)
    return True, f"PASS: the same {len(draws)} draws{said}"
