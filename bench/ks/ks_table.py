"""Times the exact Kolmogorov-Smirnov test beside scipy.stats.kstest, each on one thread.

Needs SciPy, and 6 GB of memory for each job. The exit status is 1 if a statistic differs.
"""

import argparse
import ctypes
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scipy.stats
from numpy.typing import NDArray

Sample = NDArray[np.float32]

LAWS = ("uniform", "norm", "cauchy")
SCALES = {"sound": 1.0, "1% too wide": 1.01}
CHUNK = 2**16
# samebits compares with the law as rounded to float32, and SciPy with the continuous one.
FLOAT32_STEP = 2.0**-23


@dataclass
class Measurement:
    statistic: float
    seconds: float
    # The process's growth, with the sample, over the size of the sample.
    memory: float


def peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def draw(law: str, scale: float, count: int) -> Sample:
    """In chunks, which leave no mark on the peak memory."""
    generator = np.random.default_rng(1)
    sample = np.empty(count, np.float32)
    for first in range(0, count, CHUNK):
        part = sample[first : first + CHUNK]
        part[:] = getattr(scipy.stats, law).rvs(scale=scale, size=part.size, random_state=generator)
    return sample


def with_samebits(bridge: Path, sample: Sample, law: str) -> float:
    test = ctypes.CDLL(str(bridge)).bridge_ks
    test.restype = ctypes.c_double
    values = ctypes.c_void_p(sample.ctypes.data)
    return float(test(values, ctypes.c_size_t(sample.size), law.encode()))


def with_scipy(sample: Sample, law: str) -> float:
    # Its cheapest p-value. The exact one can take longer than the statistic.
    return float(scipy.stats.kstest(sample, law, method="asymp").statistic)


def measure(
    test: Callable[[Sample, str], float], law: str, scale: float, count: int
) -> Measurement:
    before = peak_bytes()
    sample = draw(law, scale, count)
    start = time.perf_counter()
    statistic = test(sample, law)
    seconds = time.perf_counter() - start
    return Measurement(statistic, seconds, (peak_bytes() - before) / sample.nbytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bridge", type=Path, help="the library built from bridge.cpp")
    parser.add_argument("--count", type=int, default=10**8, help="values in a sample")
    parser.add_argument("--jobs", type=int, default=1, help="measurements at a time")
    arguments = parser.parse_args()
    if min(arguments.count, arguments.jobs) < 1:
        parser.error("--count and --jobs must be at least 1")

    print(f"{arguments.count:,} float32 values, SciPy {scipy.__version__}, one thread each.")
    print("Memory is the peak, with the sample, as a multiple of the sample's.\n")
    print("| Sample | samebits, s | Memory | SciPy, s | Memory | Speed | D | SciPy's D |")
    print("|---|---|---|---|---|---|---|---|")
    tests = (partial(with_samebits, arguments.bridge.resolve()), with_scipy)
    agreed = True
    # A process for each measurement, since a peak cannot be reset.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["scipy.stats"])
    with ProcessPoolExecutor(arguments.jobs, context, max_tasks_per_child=1) as pool:
        rows = {
            f"{law}, {kind}": [
                pool.submit(measure, test, law, scale, arguments.count) for test in tests
            ]
            for law in LAWS
            for kind, scale in SCALES.items()
        }
        for name, pair in rows.items():
            ours, theirs = (future.result() for future in pair)
            same = abs(ours.statistic - theirs.statistic) <= FLOAT32_STEP
            agreed &= same
            print(
                f"| {name} | {ours.seconds:.2f} | {ours.memory:.2f} | {theirs.seconds:.1f} "
                f"| {theirs.memory:.1f} | {theirs.seconds / ours.seconds:.0f}x "
                f"| {ours.statistic:.8f} | {theirs.statistic:.8f}{'' if same else ' DIFFERS'} |",
                flush=True,
            )
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
