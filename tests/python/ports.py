"""Ports to NumPy with a mistake to choose, and a way to run a failure's reproducers."""

import re
import textwrap

import numpy as np
import pytest

LOW = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)


def philox(seed, counters, rounds=10, signed=False):
    """The four words of each counter's block, as rows. It shares nothing with samebits."""
    counters = np.asarray(counters, np.uint64)
    c = [counters & LOW, counters >> HALF, np.zeros_like(counters), np.zeros_like(counters)]
    keys = [seed % 2**32, seed >> 32]

    def product(word, factor):
        if not signed:
            return word * np.uint64(factor)
        return (word.astype(np.int32).astype(np.int64) * (factor - 2**32)).astype(np.uint64)

    for _ in range(rounds):
        a, b = product(c[0], 0xD2511F53), product(c[2], 0xCD9E8D57)
        first, second = (np.uint64(key % 2**32) for key in keys)
        c = [b >> HALF ^ c[1] ^ first, b & LOW, a >> HALF ^ c[3] ^ second, a & LOW]
        keys = [keys[0] + 0x9E3779B9, keys[1] + 0xBB67AE85]
    return np.array(c).astype(np.uint32)


def uniform(words):
    signed = words.view(np.int32)
    return np.where(signed < 0, ~signed, signed).astype(np.float32) * np.float32(4.6566127342e-10)


def rand(seed, count, offset=0, **mistake):
    return uniform(philox(seed, offset + np.arange(count), **mistake)[0])


def randn(seed, count):
    """With NumPy's maths, which is not the GPU's."""
    u1, u2 = uniform(philox(seed, np.arange(count))[:2])
    radius = np.sqrt(np.float32(-2) * np.log(np.maximum(u1, np.float32(1e-7))))
    return radius * np.cos(np.float32(2 * np.pi) * u2)


def failure_of(assertion, *arguments, **keywords):
    with pytest.raises(AssertionError) as failure:
        assertion(*arguments, **keywords)
    return str(failure.value)


def causes_in(message):
    return re.findall(r"^([a-z-]+): ", message, re.MULTILINE)


def reproducers_in(message):
    blocks = re.findall(r"^Reproducer.*:\n\n((?:    .*\n)+)", message, re.MULTILINE)
    return [textwrap.dedent(block) for block in blocks]


def assert_reproduces(message, **names):
    """Each reproducer, run by itself, fails with the cause that it follows."""
    for cause, source in zip(causes_in(message), reproducers_in(message), strict=True):
        again = causes_in(failure_of(exec, source, dict(names)))
        assert again if "too few to show why" in message else cause in again, source
