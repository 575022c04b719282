"""A recipe's inputs, from Python and from the command."""

import numpy as np
import pytest

import samebits
import suite_runs
from recordings import raw
from samebits.testing import assert_same_bits
from samebits.torch import Generator

COINS = "torch.bernoulli_tensor"
P = np.random.default_rng(1).random((30, 41), np.float32)


def coins(p, seed=7, offset=0):
    """PyTorch's kernel, on NumPy's integers."""
    i = np.arange(p.size, dtype=np.uint64)
    c0, c1, c2, c3 = i * 0 + offset // 4, i * 0, i // 4, i * 0
    for n in range(10):
        k0, k1 = (seed + n * 0x9E3779B9) % 2**32, n * 0xBB67AE85 % 2**32
        a, b = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = b >> 32 ^ c1 ^ k0, b % 2**32, a >> 32 ^ c3 ^ k1, a % 2**32
    words = np.choose(np.arange(p.size) % 4, [c0, c1, c2, c3]).astype(np.float32)
    uniforms = (words + np.float32(0.5)) * np.float32(2**-32)
    return (uniforms.reshape(p.shape) <= p).astype(p.dtype)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert raw(actual) == raw(expected)


@pytest.mark.parametrize("p", [P, P.T, P[::-1], P.astype("f2"), P.astype(">f8"), P[:0]])
def test_an_input_gives_the_shape_and_the_dtype(p):
    expected = coins(p.astype(p.dtype.name))
    assert_same(samebits.generate(COINS, seed=7, inputs={"p": p}), expected)


def test_a_part_reads_the_whole_tensors_input():
    recipe, inputs = samebits.Recipe(COINS, seed=7, shape=P.shape), {"p": P}
    assert_same(recipe.slice(50, 900, inputs=inputs), coins(P).ravel()[50:900])
    assert_same(recipe.generate(shard=np.s_[3, 5:], inputs=inputs), coins(P)[3, 5:])
    assert_same(samebits.generate(COINS, seed=7, shard=3, inputs=inputs), coins(P)[3])


def test_numbers_and_lists_broadcast_and_state_no_dtype():
    for p in (0.25, P[0].tolist()):
        expected = coins(np.broadcast_to(np.float32(p), P.shape))
        assert_same(samebits.generate(COINS, seed=7, shape=P.shape, inputs={"p": p}), expected)


def test_an_input_may_be_the_output():
    p = P.copy()
    samebits.generate(COINS, seed=7, out=p[::-1], inputs={"p": p})
    assert_same(p[::-1], coins(P))


@pytest.mark.parametrize(
    ("inputs", "error", "message"),
    [
        (None, ValueError, "needs the input p"),
        ({"p": P, "q": P}, ValueError, "has no input 'q'; it takes p"),
        ({"p": P[:, :5]}, ValueError, r"shape \(30,5\), which does not broadcast"),
        ({"p": P.astype(int)}, ValueError, "not int64"),
        ({"p": -P}, ValueError, r"p at \(0,0\) must be"),
        ({"p": "0.5"}, TypeError, "the input p must be"),
        ({"p": [[1], [1, 0]]}, TypeError, "the input p must be"),
        (P, TypeError, "inputs must map names to arrays"),
    ],
)
def test_a_bad_input_is_named(inputs, error, message):
    with pytest.raises(error, match=message):
        samebits.generate(COINS, seed=7, shape=P.shape, inputs=inputs)
    with pytest.raises(error, match=message):
        assert_same_bits(coins(P), COINS, seed=7, inputs=inputs)


def test_the_generator_takes_a_tensor_of_probabilities():
    generator = Generator(7)
    assert_same(generator.bernoulli(P), coins(P))
    with pytest.raises(ValueError, match="must be"):
        generator.bernoulli(P + 1)
    assert_same(generator.bernoulli(P, dtype=bool), coins(P, offset=12).astype(bool))
    assert_same(generator.bernoulli(P[0], P.shape), coins(np.tile(P[0], (30, 1)), offset=24))


def test_pytorchs_tensors_are_inputs(torch):
    p = torch.tensor(P, dtype=torch.bfloat16, requires_grad=True)
    values = Generator(7).bernoulli(p)
    assert values.dtype == "bfloat16"
    assert_same(np.asarray(values), coins(p.detach().float().numpy()))
    assert_same(Generator(7).bernoulli(torch.tensor(0.5), 99), coins(np.full(99, 0.5, "f4")))


def test_the_inputs_are_listed():
    assert list(samebits.recipes()["torch.gamma"].inputs) == ["concentration"]
    assert samebits.recipes()["torch.bernoulli"].inputs == {}
    assert "--input           concentration=FILE" in suite_runs.samebits("list", "recipes").out


def test_an_assertion_holds_values_to_their_input():
    assert_same_bits(coins(P), COINS, seed=7, inputs={"p": P})
    assert_same_bits(coins(P).astype("i2"), COINS, seed=7, inputs={"p": P})
    assert_same_bits(coins(P)[3], COINS, seed=7, shard=3, inputs={"p": P})
    with pytest.raises(AssertionError, match=r"^wrong-offset"):
        assert_same_bits(coins(P, offset=12), COINS, seed=7, inputs={"p": P})


@pytest.mark.parametrize("p", [P, P[0]])
def test_a_reproducer_has_a_small_input_and_asks_for_a_large_one(p):
    right = coins(np.broadcast_to(p, P.shape))
    wrong = right.copy()
    wrong[2, 9] = 1 - right[2, 9]
    with pytest.raises(AssertionError) as failure:
        assert_same_bits(wrong, COINS, seed=7, inputs={"p": p})
    script = "if True:" + str(failure.value).partition("element 91:")[2]
    assert ("`p` is the input that the test gave" in script) == (p.size > 256)
    with pytest.raises(AssertionError, match="1 of 1"):
        exec(script, {"p": p} if p.size > 256 else {})


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("p.npy", P)
    np.save("p=half.npy", P.astype("f2"))
    np.save("whole.npy", P.astype(int))
    np.save("bits.npy", (P.view("u4") >> 16).astype("u2"))
    np.savez("two.npz", a=1 - P, b=P)
    np.savetxt("p.csv", P, delimiter=",")
    P.tofile("p.bin")
    np.save("coins.npy", coins(P))
    return lambda line: suite_runs.samebits(*line.split())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("p=p.npy", coins(P)),
        ("p=p=half.npy", coins(P.astype("f2"))),
        ("p=p.npy --dtype uint8 --slice 3:4,5:", coins(P)[3:4, 5:].astype("u1")),
        ("p=two.npz --input-tensor b", coins(P)),
        ("p=p.csv", coins(P)),
        ("p=p.bin", coins(P).ravel()),
        ("p=p.bin --shape 30,41", coins(P)),
        ("p=p.npy --shape 2,30,41", coins(np.stack([P, P]))),
        (
            "p=bits.npy --dtype bfloat16",
            (coins((P.view("u4") >> 16 << 16).view("f4")).view("u4") >> 16).astype("u2"),
        ),
    ],
)
def test_generate_reads_an_input_in_any_format(command, flags, expected):
    assert command(f"generate {COINS} --seed 7 -o out.npy --input {flags}").err == ""
    assert_same(np.load("out.npy"), expected)


def test_decimals_keep_their_digits_for_a_wide_answer(command, tmp_path):
    (tmp_path / "a.txt").write_text("0.1\n2.3\n")
    np.save("a.npy", [0.1, 2.3])
    assert command("generate torch.gamma --seed 7 --input concentration=a.npy -o x.npy").err == ""
    assert command("check x.npy torch.gamma --seed 7 --input concentration=a.txt").status == 0


def test_check_holds_a_file_to_its_input(command):
    passed = command(f"check coins.npy {COINS} --seed 7 --input p=p.npy")
    assert passed.status == 0
    assert "the input p was read as float32 (30, 41) from .npy" in passed.out
    assert (
        command(f"check coins.npy {COINS} --seed 7 --input p=two.npz --input-tensor a").status == 1
    )
    assert (
        "--offset 0" in command(f"check coins.npy {COINS} --seed 7 --offset 12 --input p=p.npy").out
    )
    np.save("row.npy", coins(P)[1])
    assert command(f"check row.npy {COINS} --seed 7 --slice 41:82 --input p=p.npy").status == 0


@pytest.mark.parametrize("verb", ["generate", "check coins.npy"])
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (COINS, "needs --input p=FILE"),
        (f"{COINS} --input p.npy", "takes --input p=FILE, but got --input 'p.npy'"),
        (f"{COINS} --input p=", "takes --input p=FILE"),
        (f"{COINS} --input q=p.npy", "takes --input p=FILE"),
        (f"{COINS} --input p=p.npy --input p=p.npy", "--input p is given twice"),
        (f"{COINS} --input p=absent.npy", "absent.npy"),
        (f"{COINS} --input p=whole.npy", "not int64"),
        (f"{COINS} --input p=bits.npy", "not uint16"),
        (f"{COINS} --input p=p.npy --shape 41,30", "does not broadcast"),
        (f"{COINS} --input p=large.npy", "the input p at (0,0) must be"),
        ("torch.bernoulli --input p=p.npy", "takes no input"),
    ],
)
def test_the_command_names_a_bad_input(command, verb, flags, words):
    np.save("large.npy", P + 1)
    refused = command(f"{verb} {flags} --seed 7")
    assert (refused.status, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert words in refused.err


def test_a_report_does_not_replace_an_input(command):
    assert command(f"check coins.npy {COINS} --seed 7 --input p=p.csv --report p.csv").status == 2
    assert_same(np.loadtxt("p.csv", "f4", delimiter=","), P)
