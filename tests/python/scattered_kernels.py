"""Triton's random functions on operands that are loaded from memory."""

import triton
import triton.language as tl


@triton.jit
def draw(seeds, offsets, out, COUNT: tl.constexpr):
    index = tl.arange(0, COUNT)
    seed, offset = tl.load(seeds + tl.program_id(0)), tl.load(offsets + index)
    row = out + tl.program_id(0) * 6 * COUNT + index
    tl.store(row, tl.rand(seed, offset))
    tl.store(row + COUNT, tl.randn(seed, offset, 7))
    normals = tl.randn4x(seed, offset)
    for j in tl.static_range(4):
        tl.store(row + (2 + j) * COUNT, normals[j])


@triton.jit
def box_muller(uniforms, out, COUNT: tl.constexpr):
    index = tl.arange(0, COUNT)
    u1, u2 = tl.load(uniforms + index), tl.load(uniforms + COUNT + index)
    first, second = tl.pair_uniform_to_normal(u1, u2)
    tl.store(out + index, first)
    tl.store(out + COUNT + index, second)
