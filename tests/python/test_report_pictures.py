"""The data of the pictures against NumPy, and what the page reads from it."""

import re
from statistics import NormalDist

import numpy as np
import pytest

from report_samples import audited, case, converted, made, report, samebits, spoiled
from reporting import ROOT

QUANTILES = {
    "normal": np.vectorize(NormalDist().inv_cdf),
    "cauchy": lambda chance: np.tan(np.pi * (chance - 0.5)),
}


def unpacked(runs):
    pairs = [run if isinstance(run, list) else (run, 1) for run in runs]
    return [item for item, count in pairs for _ in range(count)]


def page_of(folder):
    return (folder / "report.html").read_text()


def pictures_of(result, name):
    return next(each["pictures"] for each in result["cases"] if each["id"] == name)


@pytest.mark.parametrize(
    ("count", "wrong", "reading"),
    [
        (1 << 23, lambda i: i % 4 == 3, "1 in every 4 are wrong"),
        (1 << 23, lambda i: (i >= 5_000_001) & (i % 3 == 0), "1 in every 3 are wrong"),
        (1 << 23, lambda i: i % 4096 >= 3072, "1,024 in every 4,096 are wrong"),
        (100_003, lambda i: i >= 99_328, "675 of 100,003 are wrong, up to the end"),
        (100_003, lambda i: np.isin(i, [7, 60_000, 60_001]), "3 of these 100,003 are wrong"),
    ],
    ids=["stride", "late stride", "blocks", "tail", "scattered"],
)
def test_a_map_keeps_its_pattern(tmp_path, count, wrong, reading):
    found = spoiled(tmp_path, count, wrong)["cases"][0]["pictures"]["map"]
    indices = np.flatnonzero(wrong(np.arange(count)))
    assert [int(found[name]) for name in ("begin", "first", "end")] == [0, indices[0], count]
    for level, runs in enumerate(found["levels"]):
        cells = (indices >> 4 * level) - (indices[0] >> 4 * level)
        assert unpacked(runs) == np.bincount(cells[cells < 512]).tolist()
    assert sum(unpacked(found["levels"][-1])) == len(indices)
    assert reading in page_of(tmp_path)


def test_a_map_shows_which_values_a_second_call_repeats(tmp_path):
    paths = [ROOT / f"tests/data/flaggems_cauchy_{n}_call.npy" for n in ("first", "second")]
    result = made(tmp_path, "audit", *paths, "--distribution", "cauchy")
    found = pictures_of(result, "audit.overlap")["map"]
    marked = int(found["first"]) + np.flatnonzero(unpacked(found["levels"][0]))
    assert marked.tolist() == np.flatnonzero(np.isin(*map(np.load, paths[::-1]))).tolist()


@pytest.mark.parametrize("name", QUANTILES)
def test_a_shape_shows_a_truncated_tail(tmp_path, name):
    quantile = QUANTILES[name]
    values = quantile(np.random.default_rng(1).random(1 << 17))
    audited(tmp_path, values, name)
    assert "follow the line into both tails" in page_of(tmp_path)

    values = values[values < quantile(0.999)].astype(np.float32)
    shape = pictures_of(audited(tmp_path, values, name), "audit.tails")["shape"]
    assert float(shape["highest"]) == pytest.approx(values.max())
    assert shape["quantiles"][-1] == pytest.approx([3, np.log10(len(values) / np.log(2))], abs=0.01)
    for odds, value in shape["landmarks"]:
        assert quantile(1 / (1 + 10**-odds)) == pytest.approx(float(value), rel=0.02, abs=0.01)
    assert f"no value is above {shape['highest']}, where about 13" in page_of(tmp_path)
    assert "stays inside the band" in page_of(tmp_path)


def test_a_shape_has_the_ks_distance_and_its_band(tmp_path):
    values = np.random.default_rng(2).normal(0.1, size=1 << 16)
    result = audited(tmp_path, values, "normal")
    found = next(each for each in result["cases"] if each["id"] == "audit.distribution")
    shape = found["pictures"]["shape"]
    cdf = np.vectorize(NormalDist().cdf)(np.sort(values))
    distance = np.max(cdf - np.arange(len(values)) / len(values))
    assert min(shape["gaps"]) / 100 * shape["band"] == pytest.approx(-distance, rel=0.02)
    # Kolmogorov's limit. KS is one of five tests of the fit.
    chance = 2 * np.exp(-2 * len(values) * shape["band"] ** 2)
    assert chance == pytest.approx(found["threshold"] / 5, rel=0.01)
    assert "leaves the band" in page_of(tmp_path)


def test_a_live_audit_pictures_the_sample_behind_its_finding(workspace):
    command = ["audit", "--backend", "./faulty_sampler.so", "--distribution", "exponential"]
    result = made(workspace, *command, "--sample-size", 1 << 16, fault="wide")
    shape = pictures_of(result, "audit.sample.wrong-distribution")["shape"]
    # The largest gap between the CDFs of exponentials whose means are 1 and 2.
    assert min(shape["gaps"]) / 100 * shape["band"] == pytest.approx(-0.25, abs=0.02)


def test_a_profile_puts_each_error_at_its_value(tmp_path):
    recipe = ["triton.randn", "--seed", 5]
    samebits("generate", *recipe, "--count", 4096, "-o", "values.npy", cwd=tmp_path)
    values = np.load(tmp_path / "values.npy")
    bits = values.view(np.uint32)
    bits[(values > 0.6) & (values < 1.9)] += 1
    bits[values < -2.1] += 2
    np.save(tmp_path / "values.npy", values)
    pictures = made(tmp_path, "check", "values.npy", *recipe)["cases"][0]["pictures"]
    assert list(pictures) == ["errors"]
    largest = unpacked(pictures["errors"]["largest"])
    assert {byte: ulps for byte, ulps in enumerate(largest) if ulps} == {0x3F: 1, 0xC0: 2}
    assert "2 ULP, for values around -4" in page_of(tmp_path)


def test_a_profile_of_rounding_stays_within_half_an_ulp(tmp_path):
    name = "sweep.math.sqrt_rn.float32.sample"
    result = made(tmp_path, "run", "--backend", "cpu", "--level", "full", "--filter", name)
    profile = pictures_of(result, name)["errors"]
    largest = unpacked(profile["largest"])
    assert (profile["bound"], largest[0x3F], largest[0xBF], largest[0x10]) == (0.5, 0.5, 0, None)


A_MAP = {"marks": "mismatches", "begin": "0", "end": "8", "first": "1", "levels": [[1]]}


@pytest.mark.parametrize(
    "change",
    [
        {"first": "9"},
        {"end": "-1"},
        {"levels": []},
        {"levels": [[[1, 10**15]]]},
        {"levels": [[[1, 8]]]},
        {"levels": [[1]] * 99},
        {"levels": [[-1]]},
        {"levels": [[None]]},
    ],
    ids=str,
)
def test_a_damaged_map_is_refused(tmp_path, change):
    converted(tmp_path, report([case("a", "fail", pictures={"map": A_MAP})]), ".html").unlink()
    with pytest.raises(AssertionError, match="picture"):
        converted(tmp_path, report([case("a", "fail", pictures={"map": A_MAP | change})]), ".html")


def test_extreme_pictures_are_drawn(tmp_path):
    top = 2**64 - 1
    maps = [
        A_MAP | {"end": str(top), "first": str(top - 1), "row_length": top},
        A_MAP | {"begin": str(top - 2), "end": str(top), "first": str(top - 1), "levels": [[top]]},
        A_MAP | {"levels": [[0]] * 15, "row_length": 64},
    ]
    shape = {"law": "", "count": 1, "band": 1e300, "gaps": [1e308], "quantiles": [[1e300, -1e300]]}
    pictures = [{"map": each} for each in maps] + [{"shape": shape}]
    pictures += [
        {"errors": {"axis": axis, "bound": -1, "largest": largest}}
        for axis in ("operand", "word", "value")
        for largest in ([], [0], [[1e308, 256]])
    ]
    source = report([case("a", "fail", pictures=each) for each in pictures])
    paths = re.findall(r' d="([^"]*)"', converted(tmp_path, source, ".html").read_text())
    assert len(paths) > 50
    assert not re.search("nan|inf", "".join(paths))
