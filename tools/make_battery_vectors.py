"""Writes SciPy's values for the tests of counts, two samples and correlation to tests/stats/data/.

The samples are those of tests/stats/draws.hpp.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import stats

DATA = Path(__file__).resolve().parent.parent / "tests" / "stats" / "data"
ORIGIN = f"# Made by tools/make_battery_vectors.py with SciPy {scipy.__version__}."


def draws(count: int, seed: int) -> NDArray[np.float64]:
    """Two rows of uniforms."""
    return np.random.RandomState(seed).random_sample((count, 2)).T


def line(*figures: float) -> str:
    return " ".join(
        repr(figure if isinstance(figure, int) else float(figure)) for figure in figures
    )


def binomial_lines() -> Iterator[str]:
    yield "# k, n, p, and scipy.stats.binom's P(K <= k) and P(K >= k)"
    for n in (1, 10, 1000, 2**20, 2**34):
        for p in (2.0**-30, 0.001, 0.5, 0.97):
            spread = max(1, math.sqrt(n * p * (1 - p)))
            for k in sorted({round(n * p + z * spread) for z in (-20, -6.5, -1, 0, 2, 6.5, 20)}):
                if 0 <= k <= n:
                    yield line(k, n, p, stats.binom.cdf(k, n, p), stats.binom.sf(k - 1, n, p))


def poisson_lines() -> Iterator[str]:
    yield "# rate, k, scipy.stats.poisson.cdf(k, rate)"
    for rate in (0.01, 1.0, 7.5, 1000.0, 1e7):
        for k in sorted({max(0, round(rate + z * math.sqrt(rate))) for z in (-4, -1, 0, 1, 4)}):
            yield line(rate, k, stats.poisson.cdf(k, rate))


def cdf_lines() -> Iterator[str]:
    yield "# The law's number in tests/stats/laws_test.cpp, x, and SciPy's CDF."
    laws = (
        *(stats.gamma(shape, scale=1 / 4) for shape in (0.05, 2, 1e6)),
        *(stats.beta(a, b) for a, b in ((0.5, 0.5), (2, 5), (3000, 1e5))),
        *(stats.binom(n, 0.3) for n in (40, 10**9)),
        stats.geom(0.2),
        stats.gumbel_r(1, 2),
        stats.laplace(1, 2),
        stats.truncnorm(-1, 3, 1, 2),
        stats.truncnorm(8, 9),
        stats.poisson(2e5),
    )
    for number, law in enumerate(laws):
        # Nearer to the cut at 8, SciPy's own CDF has only five digits.
        for x in law.ppf([1e-6 if law.support()[0] == 8 else 1e-9, 1e-3, 0.3, 0.5, 0.9, 1 - 1e-6]):
            yield line(number, x, law.cdf(x))


def chi_squared_lines() -> Iterator[str]:
    yield "# cells, n, power: the counts of floor(cells * u^power), seed n, against equal chances."
    yield "# Then scipy.stats.chisquare's statistic and p-value, and the G-test's p-value."
    for cells, n in ((2, 20), (2, 100_000), (10, 200), (10, 100_000), (100, 100_000)):
        for power in (1.0, 1.02, 1.05):
            counts = np.bincount((cells * draws(n, n)[0] ** power).astype(int), minlength=cells)
            ratio = stats.power_divergence(counts, lambda_=0)
            yield line(cells, n, power, *stats.chisquare(counts), ratio.pvalue)


def two_sample_lines() -> Iterator[str]:
    yield "# n, m, shift: scipy.stats.ks_2samp of n uniforms (seed 1) and m (seed 2) plus shift."
    for n, m in ((1, 1), (5, 9), (100, 100), (100, 37), (1000, 1000), (700, 1500), (9000, 9000)):
        for shift in (0.0, 0.05, 0.25):
            result = stats.ks_2samp(draws(n, 1)[0], draws(m, 2)[0] + shift, method="exact")
            yield line(n, m, shift, result.statistic, result.pvalue)


def correlation_lines() -> Iterator[str]:
    yield "# n, share: scipy.stats.pearsonr of u and (v + share * u) / (1 + share), seed n."
    for n in (2000, 100_000):
        for share in (0.0, 0.005, 0.02):
            u, v = draws(n, n)
            yield line(n, share, *stats.pearsonr(u, (v + share * u) / (1 + share)))


def main() -> None:
    for name, lines in (
        ("binom", binomial_lines()),
        ("poisson", poisson_lines()),
        ("cdf", cdf_lines()),
        ("chisquare", chi_squared_lines()),
        ("ks_2samp", two_sample_lines()),
        ("pearsonr", correlation_lines()),
    ):
        (DATA / f"{name}.txt").write_text("\n".join([ORIGIN, *lines]) + "\n")


if __name__ == "__main__":
    main()
