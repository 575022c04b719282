"""The command's files against the libraries that write and read those formats."""

import json
import subprocess
import sys

import numpy as np
import pytest

import samebits

RECIPE = ["torch.normal", "--seed", "7", "--gpu", "h200"]


def command(*words):
    words = [sys.executable, "-m", "samebits", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True)


def check(path, *flags):
    finished = command("check", path, *RECIPE, *flags, "--report", "-")
    assert finished.stdout, finished.stderr
    return json.loads(finished.stdout)["cases"][0]


def refusal(*words):
    finished = command(*words)
    assert finished.returncode == 2, finished.stdout
    return finished.stderr


def normals(*shape, seed=7, offset=0):
    return samebits.generate("torch.normal", shape=shape, seed=seed, offset=offset, gpu="h200")


@pytest.fixture
def dump(tmp_path):
    return tmp_path / "dump"


@pytest.mark.parametrize("shape", [(2000,), (40, 50), (2, 1000), (500, 1, 4), (20, 30, 10)])
@pytest.mark.parametrize("spell", [str, repr])
def test_an_abridged_print_out_is_judged_on_what_it_shows(dump, shape, spell):
    values = normals(*shape)
    shown = np.prod([min(size, 6) for size in shape])
    flag = ["--shape", ",".join(map(str, shape))]
    dump.write_text(spell(values))
    result = check(dump, *flag)
    assert (result["status"], result["compared"]) == ("pass", shown)

    values.flat[-2] += 0.25
    dump.write_text(spell(values))
    result = check(dump, *flag)
    assert (result["status"], result["mismatches"]) == ("fail", 1)
    assert result["first_mismatches"][0]["index"] == str(values.size - 2)


def test_an_abridged_print_out_needs_a_shape_that_fits(dump):
    dump.write_text(str(normals(40, 50)))
    assert "give the tensor's --shape" in refusal("check", dump, *RECIPE)
    assert "does not fit the shape" in refusal("check", dump, *RECIPE, "--count", 2000)
    assert "does not fit the shape" in refusal("check", dump, *RECIPE, "--shape", "5,400")
    assert "not printed" in refusal("audit", dump, "--distribution", "normal")
    dump.write_text(f"array({normals(40, 50)}, shape=(40, 50))")
    assert check(dump)["status"] == "pass"
    assert check(dump, "--count", 2000)["status"] == "pass"
    assert "does not fit the shape" in refusal("check", dump, *RECIPE, "--shape", "40,51")


def test_an_abridged_print_out_may_be_of_a_shard(dump):
    dump.write_text(str(normals(100, 100)[10:60, 20:]))
    assert check(dump, "--shape", "100,100", "--slice", "10:60,20:")["status"] == "pass"


def test_an_abridged_print_out_is_diagnosed(dump):
    dump.write_text(str(normals(2000, offset=400)))
    assert check(dump, "--count", 2000)["passes_with"] == "--offset 400"
    values = normals(2000)
    values[1024:] = 0
    dump.write_text(str(values))
    result = check(dump, "--count", 2000)
    assert result["cause"] == "unwritten"
    assert (result["particulars"]["first"], result["particulars"]["last"]) == ("1997", "1999")


def test_a_first_row_that_may_be_headings_is_not_blamed_on_the_kernel(dump):
    recipe = ["torch.bernoulli", "--seed", "7", "--p", "0.5"]
    mask = command("generate", *recipe, "--count", 200).stdout
    dump.write_text("0\n" + mask)
    assert "line 1 may be" in refusal("check", dump, *recipe)
    assert command("check", dump, *recipe, "--count", 200).returncode == 0

    values = normals(200)
    values[0] = 0
    np.savetxt(dump, values, "%.9g")
    assert "line 1 may be" in refusal("check", dump, *RECIPE)
    assert check(dump, "--count", 200)["cause"] == "unwritten"


def test_words_in_text_are_audited_at_their_own_width(dump):
    words = np.random.default_rng(1).integers(2**32, size=20_000, dtype=np.uint32)
    for each, status in [(words, 0), (words.view(np.int32), 0), (words >> 1, 1)]:
        np.savetxt(dump, each, "%d")
        assert command("audit", dump, "--distribution", "bits").returncode == status


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_npz_archive_is_read(tmp_path, save):
    save(tmp_path / "a.npz", right=normals(300, 1000), wrong=normals(300, 1000, seed=8))
    assert check(tmp_path / "a.npz", "--tensor", "right")["status"] == "pass"
    assert check(tmp_path / "a.npz", "--tensor", "wrong")["status"] == "fail"


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("a.txt", np.loadtxt),
        ("a.TSV", lambda path: np.loadtxt(path, delimiter="\t")),
        ("a.json", lambda path: json.loads(path.read_text())),
    ],
)
def test_generate_writes_text_that_others_read(tmp_path, name, load):
    command("generate", *RECIPE, "--shape", "3,5", "-o", tmp_path / name)
    np.testing.assert_array_equal(np.float32(load(tmp_path / name)), normals(3, 5), strict=True)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_file_of_torch_is_read(torch, dump, zipped):
    generator = samebits.torch.Generator(7)
    bits = generator.randn(6, 5, dtype="bfloat16").bits.view(np.int16)
    tensors = {
        "half": torch.from_numpy(np.array(bits)).view(torch.bfloat16),
        "layers": [torch.from_numpy(normals(6, 5).T.copy()).T.requires_grad_(), 3],
    }
    torch.save(tensors, dump, _use_new_zipfile_serialization=zipped)
    assert "bfloat16 (6, 5) from .pt" in check(dump, "--tensor", "half")["reason"]
    assert check(dump, "--tensor", "layers.0")["status"] == "pass"
    assert "('half', 'layers.0'); choose one" in refusal("check", dump, *RECIPE)


def test_a_file_of_torch_runs_no_code(torch, dump, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save([torch.zeros(1), Marker()], dump)
    assert "weights-only loader refuses" in refusal("check", dump, *RECIPE)
    assert not (tmp_path / "ran").exists()


def test_advice_names_a_flag_that_the_call_takes(tmp_path):
    np.savez(tmp_path / "two.npz", a=normals(9), b=normals(9))
    (tmp_path / "two.csv").write_text("rate,other\n" + "0.1,0.2\n" * 9)
    gamma = ("generate", "torch.gamma", "--seed", "1", "--input")
    assert "with --tensor" in refusal("check", tmp_path / "two.npz", *RECIPE)
    assert "with --input-tensor" in refusal(*gamma, f"concentration={tmp_path}/two.npz")
    assert "save one by itself" in refusal(*gamma, f"concentration={tmp_path}/two.csv")
    with pytest.raises(ValueError, match="save one by itself"):
        samebits.identify(tmp_path / "two.npz")
