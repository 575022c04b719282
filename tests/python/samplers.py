"""Samplers of uniforms: two sound ones, and one for each fault that an audit names."""

import numpy as np

import samebits


def stream(seed, offset, count):
    """Uniforms, one for each counter."""
    return samebits.generate("triton.rand", seed=seed, offset=offset, count=count, offset_bits=64)


def counting(out, seed, offset):
    out[...] = stream(seed, offset, out.size).reshape(out.shape)
    return offset + out.size


def with_global_generator(out):
    out[...] = np.random.randint(2**24, size=out.shape) / 2**24


def reserves_too_few(out, seed, offset):
    return counting(out, seed, offset) - out.size // 2


def wraps_at_32_bits(out, seed, offset):
    return counting(out, seed, offset % 2**32) - offset % 2**32 + offset


def rewinds_its_generator(shape, generator):
    count = int(np.prod(shape))
    state = generator.bit_generator.state
    values = generator.integers(2**64, size=count, dtype=np.uint64) >> np.uint64(40)
    generator.bit_generator.state = state
    generator.bit_generator.advance((count + 1) // 2)
    return values.astype(np.float32) / np.float32(2**24)


def tiles_share_counters(out, seed, offset):
    out[...] = np.resize(stream(seed, offset, min(out.size, 256)), out.shape)
    return offset + out.size


def reaches_1(out, seed, offset):
    end = counting(out, seed, offset)
    out[out > 0.999] = 1
    return end


def is_bent(out, seed, offset):
    end = counting(out, seed, offset)
    out **= np.float32(1.5)
    return end


def has_a_bent_remainder(out, seed, offset):
    end = counting(out, seed, offset)
    if out.size % 4 == 3:
        out.flat[-1] /= 4
    return end


def lacks_a_tail(out, seed, offset):
    end = counting(out, seed, offset)
    out *= np.float32(0.99)
    return end


def ignores_strides(out, seed, offset):
    return counting(np.lib.stride_tricks.as_strided(out, [out.size], [4]), seed, offset)


def skips_the_remainder(out, seed, offset):
    out.flat[: out.size // 4 * 4] = stream(seed, offset, out.size // 4 * 4)
    return offset + out.size


def truncates_the_seed(out, seed, offset):
    return counting(out, seed % 2**32, offset)


def uses_the_global_generator(out, generator):
    with_global_generator(out)


def adds_the_seed_to_the_offset(out, seed, offset):
    counting(out, 1, (seed + offset) % 2**64)
    return offset + out.size


def successive_calls_share_a_sign(out, seed, offset):
    end = counting(out, seed, offset)
    if 0 < out.size < 8:
        out.flat[0] = (out.flat[0] * np.float32(0.999) + np.float32(offset // 128 % 2)) / 2
    return end


def follows_its_block(out, seed, offset, configuration):
    counting(out[::-1] if configuration == 512 else out, seed, offset)
    return offset + out.size


def rounds_its_reservation_down(out, seed, offset):
    counting(out, seed, offset)
    return offset + out.size // 4


FAULTS = {
    rounds_its_reservation_down: "stream-overlap",
    reserves_too_few: "stream-overlap",
    wraps_at_32_bits: "stream-overlap",
    rewinds_its_generator: "stream-overlap",
    tiles_share_counters: "repeats",
    reaches_1: "out-of-range",
    is_bent: "wrong-distribution",
    has_a_bent_remainder: "wrong-distribution",
    lacks_a_tail: "truncated-tail",
    ignores_strides: "out-of-bounds",
    skips_the_remainder: "unwritten",
    truncates_the_seed: "seed-ignored",
    uses_the_global_generator: "seed-ignored",
    adds_the_seed_to_the_offset: "correlated",
    follows_its_block: "not-reproducible",
}
