"""Times the package beside PyTorch's CPU generator, on one thread, and `check` of files."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

import samebits
from samebits._program import PROGRAM

COUNT = 2**22
ROUNDS = 5
STREAM: dict[str, Any] = {"seed": 42, "gpu": "h100-sxm", "torch": "2.11"}

Call = Callable[[], object]


class Row(NamedTuple):
    name: str
    ours: Call
    peer: Call
    # What the time is divided by, and how many calls make a turn.
    units: int = COUNT
    calls: int = 1


def small_calls() -> Iterator[Row]:
    tensor = torch.empty(16)
    recipe = samebits.Recipe("torch.normal", seed=42, count=16)
    generator = samebits.torch.Generator(42)
    calls: dict[str, Call] = {
        "a Recipe, to NumPy": recipe.generate,
        "a Recipe, into a tensor": lambda: recipe.generate(out=tensor),
        "by name, to NumPy": lambda: samebits.generate("torch.normal", seed=42, count=16),
        "by name, into a tensor": lambda: samebits.generate("torch.normal", seed=42, out=tensor),
        "a Generator, to NumPy": lambda: generator.randn(16),
        "a Generator, into a tensor": lambda: generator.randn(out=tensor),
    }
    for name, call in calls.items():
        yield Row(f"16 values, {name}", call, lambda: torch.randn(16), 1, 4000)


def samplers() -> Iterator[Row]:
    out, chances = torch.empty(COUNT), torch.rand(COUNT)
    sizes, trials = 10 * chances, torch.full((COUNT,), 100.0)
    weights = chances[:1000]

    def row(name: str, peer: Call, *inputs: torch.Tensor, **parameters: Any) -> Row:
        info = samebits.recipes()[f"torch.{name}"]
        taken = {key: value for key, value in STREAM.items() if key in info.parameters}
        inputs_by_name = dict(zip(info.inputs, inputs, strict=True)) or None
        # Made anew for each call, since a Recipe keeps a permutation that it has computed.
        make = partial(samebits.Recipe, f"torch.{name}", **{"count": COUNT} | taken | parameters)
        values = np.ones(make().shape, make().dtype)
        return Row(
            name, lambda: make().generate(out=values, threads=1, inputs=inputs_by_name), peer
        )

    yield row("normal", out.normal_)
    yield row("geometric", partial(out.geometric_, 0.1), p=0.1)
    yield row("random", out.random_, dtype="float32")
    yield row("bernoulli_tensor", partial(torch.bernoulli, chances, out=out), chances)
    yield row("normal_tensor", partial(torch.normal, sizes, chances, out=out), sizes, chances)
    yield row("trunc_normal", partial(torch.nn.init.trunc_normal_, out))
    yield row("dropout_output", partial(torch.dropout, sizes, 0.5, True), sizes)
    yield row("rrelu", partial(torch.rrelu, -sizes, training=True), -sizes)
    yield row("gamma", partial(torch._standard_gamma, sizes), sizes)
    rows = sizes.view(-1, 64)
    yield row(
        "dirichlet", partial(torch._sample_dirichlet, rows), rows, count=None, shape=rows.shape
    )
    yield row("poisson", partial(torch.poisson, sizes), sizes)
    yield row("binomial", partial(torch.binomial, trials, chances), trials, chances)
    yield row("randperm", partial(torch.randperm, COUNT))
    sample = partial(torch.multinomial, weights, COUNT, True)
    yield row("multinomial", sample, weights, categories=len(weights), replacement=1)


def checks(folder: Path) -> Iterator[Row]:
    def check(name: str) -> None:
        flags = ["--seed", "42", "--threads", "1", "--require", "bounded"]
        command = [str(PROGRAM), "check", str(folder / name), "triton.randn4x", *flags]
        subprocess.run(command, check=True, capture_output=True)

    values = samebits.generate("triton.randn4x", seed=42, count=COUNT)
    np.save(folder / "exact.npy", values)
    np.save(folder / "inexact.npy", np.nextafter(values, np.float32(0)))
    np.savetxt(folder / "a.txt", values, "%.9g")
    inexact, exact = partial(check, "inexact.npy"), partial(check, "exact.npy")
    yield Row("check, all inexact, beside exact", inexact, exact)
    load = partial(np.loadtxt, folder / "a.txt", np.float32)
    yield Row("check of text, beside loadtxt", partial(check, "a.txt"), load)


def nanoseconds(call: Call, row: Row) -> float:
    start = time.perf_counter_ns()
    for _ in range(row.calls):
        call()
    return (time.perf_counter_ns() - start) / (row.calls * row.units)


def main() -> None:
    torch.set_num_threads(1)
    print(
        f"NumPy {np.__version__}, PyTorch {torch.__version__}. Nanoseconds a value or small call."
    )
    print("| Call | samebits | Peer | Speed |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for row in [*small_calls(), *samplers(), *checks(Path(folder))]:
            # They take turns, so that a busy moment of the machine falls on both alike.
            turns = [
                (nanoseconds(row.ours, row), nanoseconds(row.peer, row)) for _ in range(ROUNDS)
            ]
            ours, peer = map(statistics.median, zip(*turns, strict=True))
            print(f"| {row.name} | {ours:.1f} | {peer:.1f} | {peer / ours:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
