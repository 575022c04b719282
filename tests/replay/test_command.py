"""python -m samebits.torch, with a program."""

import json

import samebits

SCRIPT = """import sys, torch, neighbour
torch.manual_seed(int(sys.argv[1]))
print(__name__, sys.argv[1:], torch.rand(1, device="cuda").item())
sys.exit(3)
"""


def test_a_script_runs_as_under_python_and_is_traced(command, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/neighbour.py").touch()
    (tmp_path / "src/train.py").write_text(SCRIPT)
    done = command("--gpu", "a100", "--trace", "draws", "src/train.py", 8, "--gpu", "-m")
    value = samebits.torch.Generator(8).rand(1).item()
    assert done.stdout == f"__main__ ['8', '--gpu', '-m'] {value}\n"
    assert (done.returncode, done.stderr) == (3, "")
    _, draw = map(json.loads, (tmp_path / "draws").read_text().splitlines())
    assert [draw[key] for key in ("operator", "shape", "dtype", "seed", "offset", "line")] == [
        *("rand", [1], "float32", 8, 0, f"{tmp_path}/src/train.py:3")
    ]


def test_a_module_runs(command, tmp_path):
    test = "import torch\ndef test_gpu():\n    assert torch.cuda.device_count() == 3\n"
    (tmp_path / "test_theirs.py").write_text(test)
    done = command("--gpu", "h200", "--devices", 3, "-m", "pytest", "-q")
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout
