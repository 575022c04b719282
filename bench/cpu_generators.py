"""Times samebits beside NumPy's and PyTorch's CPU generators, on one core. Needs 4 GiB.

A peer has its fastest call at its best size, and the ratio is to samebits' slowest size. In the row
"tan" it takes the tangents of its uniforms, which can be faster than its own Cauchy sampler.
"""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import samebits

OUR_SIZES = (16, 20, 26, 30)
PEER_SIZES = (16, 24)
ROUNDS = 5
VALUES_A_TURN = 2**24

Words = NDArray[np.uint32]
Fill = Callable[[Words], object]


def numpy_calls() -> dict[str, list[Fill]]:
    generator = np.random.default_rng(42)

    def tangents(out: Words) -> None:
        values = generator.random(None, np.float32, out.view(np.float32))
        values *= math.pi
        np.tan(values, out=values)

    # Only some of its methods can write into an array, and the others allocate.
    return {
        "triton.randint4x": [
            lambda out: generator.integers(2**32, size=out.size, dtype=np.uint32),
            lambda out: generator.bit_generator.random_raw(out.size // 2),
        ],
        "triton.rand4x": [lambda out: generator.random(None, np.float32, out.view(np.float32))],
        "triton.randn4x": [
            lambda out: generator.standard_normal(None, np.float32, out.view(np.float32))
        ],
        "flaggems.cauchy": [lambda out: generator.standard_cauchy(out.size)],
        "flaggems.cauchy, tan": [tangents],
    }


def torch_calls() -> dict[str, list[Fill]]:
    def tensor(out: Words, dtype: Any = np.float32) -> Any:
        return torch.from_numpy(out.view(dtype))

    return {
        "triton.randint4x": [
            lambda out: tensor(out, np.int32).random_(-(2**31), None),
            lambda out: tensor(out, np.int64).random_(-(2**63), None),
        ],
        "triton.rand4x": [lambda out: tensor(out).uniform_()],
        "triton.randn4x": [lambda out: tensor(out).normal_()],
        "flaggems.cauchy": [lambda out: tensor(out).cauchy_()],
        "flaggems.cauchy, tan": [
            lambda out: tensor(out).uniform_(-math.pi / 2, math.pi / 2).tan_()
        ],
    }


def nanoseconds_a_value(call: Callable[[], object], count: int) -> float:
    calls = max(VALUES_A_TURN // count, 1)
    start = time.perf_counter_ns()
    for _ in range(calls):
        call()
    return (time.perf_counter_ns() - start) / (calls * count)


def row(name: str, peers: list[list[Fill]], memory: Words) -> str:
    ours = []
    for size in OUR_SIZES:
        recipe = samebits.Recipe(name.partition(",")[0], seed=42, count=2**size)
        out = memory[: 2**size].view(recipe.dtype)
        ours.append((partial(recipe.generate, out=out, threads=1), out.size))
    theirs = [
        [(partial(fill, memory[: 2**size]), 2**size) for fill in fills for size in PEER_SIZES]
        for fills in peers
    ]

    # All take turns, so that a busy moment of the machine falls on each alike.
    turns = [*ours, *(turn for peer in theirs for turn in peer)]
    rounds = [{turn: nanoseconds_a_value(*turn) for turn in turns} for _ in range(ROUNDS)]
    median = {turn: statistics.median(times[turn] for times in rounds) for turn in turns}

    slowest = max(median[turn] for turn in ours)
    line = f"{name:20}" + "".join(f"{median[turn]:8.2f}" for turn in ours)
    for peer in theirs:
        fastest = min(median[turn] for turn in peer)
        line += f"{fastest:9.2f}{fastest / slowest:6.1f}x"
    return line


def main() -> None:
    torch.set_num_threads(1)
    # Filled here, so that no page is first touched while the clock runs.
    memory = np.ones(2 ** max(OUR_SIZES), np.uint32)
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}")
    sizes = "".join(f"2^{size}".rjust(8) for size in OUR_SIZES)
    print(f"{'ns a value':20}{sizes}{'NumPy':>16}{'PyTorch':>16}")
    in_numpy, in_torch = numpy_calls(), torch_calls()
    for name in in_numpy:
        print(row(name, [in_numpy[name], in_torch[name]], memory), flush=True)


if __name__ == "__main__":
    main()
