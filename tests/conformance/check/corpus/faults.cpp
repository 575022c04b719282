#include "conformance/check/corpus/faults.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace samebits::conformance::corpus {
namespace {

using std::int64_t;
using std::uint64_t;
using Faults = std::vector<Fault>;

constexpr int64_t k2To32 = int64_t{1} << 32;
constexpr uint64_t kWideSeed = 0x123456789ABCDEF0;
constexpr bool kFlags = true;

uint64_t as_uint32(uint64_t x) { return static_cast<std::uint32_t>(x); }
uint64_t as_int32(uint64_t x) { return static_cast<std::int32_t>(x); }

auto plus(int64_t shift) {
  return [=](uint64_t offset) { return offset + shift; };
}

/// A kernel that stores each output of `block` blocks as a row.
auto by_rows_of(uint64_t block) {
  return [=](uint64_t i, uint64_t) {
    return 4 * (i / (4 * block) * block + i % block) + i / block % 4;
  };
}

bool in_whole_blocks(uint64_t i, uint64_t count) { return i < count / 4 * 4; }

// clang-format off
Faults philox_faults() {
  return {
      {"Int32Multiply", "signed-umulhi", {.signed_multiply32 = true}, "triton.randn", {},
       {"bitwise.umulhi.*", "bitwise.triton.rand.n1025"}, "bits=32"},
      {"Int32MultiplyInPhilox", "signed-umulhi", {.signed_multiply32 = true}, "curand.bits", {},
       {"bitwise.philox*"}, "bits=32"},
      {"Int32MultiplyInAMask", "signed-umulhi", {.signed_multiply32 = true}, "torch.bernoulli", {},
       {"bitwise.torch.bernoulli.n1025", "bitwise.flaggems.cauchy.n5"}},
      {"Int64Multiply", "signed-umulhi", {.signed_multiply64 = true}, "triton.rand4x",
       {{"triton", "3.1"}, {"offset-bits", 64}},
       {"bitwise.umulhi.*", "bitwise.philox*"}, "bits=64"},
      {"Int64MultiplyInAStream", "signed-umulhi", {.signed_multiply64 = true}, "triton.randint",
       {{"triton", "3.1"}, {"offset-bits", 64}}, {"bitwise.triton.randint.triton-2.2.*"}, "bits=64"},

      {"Uint32Seed", "seed-truncated", {.seed = as_uint32}, "triton.randint", {{"seed", k2To32}},
       {"bitwise.torch.randint.seed-*", "bitwise.triton.rand.seed-*"}, "seed=0", kFlags},
      {"Int32Seed", "seed-truncated", {.seed = as_int32}, "flaggems.cauchy", {{"seed", kWideSeed}},
       {"bitwise.curand.uniform.seed-*"}, "extension=sign", kFlags},

      {"SevenRounds", "wrong-rounds", {.missing_rounds = 3}, "triton.rand", {},
       {"bitwise.philox4x??.*.random"}, "rounds=7", kFlags},
      {"SixRoundsWithNoFlag", "wrong-rounds", {.missing_rounds = 4}, "torch.bernoulli", {{"p", 0.03}},
       {"bitwise.flaggems.cauchy.n4097", "bitwise.curand.bits.n5"}, "rounds=6"},
      {"ARoundTooMany", "wrong-rounds", {.missing_rounds = -1}, "flaggems.cauchy", {},
       {"bitwise.triton.randn4x.rounds-*"}, "rounds=11"},
  };
}

Faults offset_faults() {
  const auto dropped = [](uint64_t start, uint64_t step) { return as_uint32(start + step); };
  const auto uncarried = [](uint64_t start, uint64_t step) { return start - as_uint32(start) + as_uint32(start + step); };
  const auto extended = [](uint64_t start, uint64_t step) { return as_int32(start + step); };
  const auto carried = [](uint64_t start, uint64_t step) { return start + step; };
  return {
      {"Uint32Counter", "offset-truncated", {.counter = dropped}, "triton.rand",
       {{"offset-bits", 64}, {"offset", k2To32 - 1}, {"count", 2}},
       {"bitwise.triton.rand.*.offset64-*", "bitwise.torch.randint.offset-*"}, "high_bits=dropped", kFlags},
      {"NoCarry", "offset-truncated", {.counter = uncarried}, "samebits.cauchy", {{"offset", 3 * k2To32 - 256}},
       {"bitwise.samebits.cauchy.offset-*"}, "high_bits=not carried"},
      {"Int32Counter", "offset-truncated", {.counter = extended}, "triton.randint",
       {{"offset-bits", 64}, {"offset", k2To32 / 2 - 9}},
       {"bitwise.triton.randint.triton-3.4.offset64-across-2p32"}, "high_bits=sign-extended"},
      {"Uint32Offset", "offset-truncated", {.offset = as_uint32}, "torch.randint", {{"offset", 5 * k2To32 + 40}},
       {"bitwise.curand.bits.offset-*", "bitwise.torch.bernoulli.offset-*"}, "high_bits=dropped", kFlags},
      {"CarryWhereThereIsNone", "offset-truncated", {.counter = carried}, "flaggems.cauchy", {{"offset", k2To32 - 256}},
       {"bitwise.flaggems.cauchy.offset-*", "bitwise.triton.rand.offset-across-2p32"}, "high_bits=carried"},

      {"OffByOne", "wrong-offset", {.offset = plus(1)}, "triton.randn4x", {},
       {"bitwise.triton.randint.n1025", "bitwise.curand.uniform.n5"}, "offset=1", kFlags},
      {"FarAhead", "wrong-offset", {.offset = plus(1 << 24)}, "triton.randint", {},
       {"bitwise.triton.rand.n102?"}, "shift=16777216", kFlags},
      {"FarBehind", "wrong-offset", {.offset = plus(-(1 << 24))}, "torch.bernoulli", {{"offset", 1 << 30}},
       {"bitwise.torch.randint.offset-across-2p32"}, "shift=-16777216", kFlags},
      {"BehindInValues", "wrong-offset", {.offset = plus(-300001)}, "curand.uniform", {{"offset", 1000000}},
       {"bitwise.curand.bits.offset-across-2p34"}, "offset=699999", kFlags},
      {"BelowZero", "wrong-offset", {.offset = plus(-70)}, "triton.rand", {},
       {"bitwise.triton.rand4x.n4097"}, "offset=-70", kFlags},
      {"OffsetIgnored", "wrong-offset", {.offset = [](uint64_t) { return 0; }}, "flaggems.cauchy",
       {{"offset", 4000000004}}, {"bitwise.curand.bits.offset-*"}, "offset=0", kFlags},
      {"SparseMaskAhead", "wrong-offset", {.offset = plus(123456)}, "torch.bernoulli", {{"p", 0.03}},
       {"bitwise.torch.bernoulli.n4097"}, "offset=123456", kFlags},
      {"FirstValueDropped", "wrong-offset", {.source = [](uint64_t i, uint64_t) { return i + 1; }},
       "triton.rand4x", {}, {"bitwise.torch.randint.n4096"}, "index_shift=1"},
      {"LibmAhead", "wrong-offset", {.offset = plus(4000), .maths = Maths::libm}, "torch.normal", {},
       {"bitwise.triton.randn.n1025"}, "level=bounded", kFlags},
      {"LibmAheadInAnotherBlock", "wrong-offset", {.offset = plus(28), .block = 128, .maths = Maths::libm},
       "flaggems.cauchy", {}, {"bitwise.flaggems.cauchy.n4097"}, "block=128", kFlags},
  };
}

Faults layout_faults() {
  return {
      {"RowsOf512", "wrong-order", {.source = by_rows_of(512)}, "triton.rand4x", {{"count", 4096}},
       {"bitwise.triton.randint4x.n409?"}, "block=512"},
      {"RowsInAPartlyFilledTile", "wrong-order", {.source = by_rows_of(128)}, "triton.randn4x", {{"count", 700}},
       {"bitwise.samebits.cauchy.n1025"}, "block=128"},
      {"Planes", "wrong-order", {.source = [](uint64_t i, uint64_t n) { return by_rows_of((n + 3) / 4)(i, n); }},
       "triton.randint4x", {{"count", 5}}, {"bitwise.triton.rand4x.n1025"}, "order=planar"},
      {"NestedInterleave", "wrong-order", {.outputs = {0, 2, 1, 3}}, "triton.randn4x", {{"count", 6}},
       {"bitwise.curand.bits.n1023", "bitwise.torch.bernoulli.n4097"}, "order=0, 2, 1, 3"},
      {"SineFirstWithLibm", "wrong-order", {.outputs = {1, 0, 3, 2}, .maths = Maths::libm}, "triton.randn4x", {},
       {"bitwise.torch.normal.n4097"}, "order=1, 0, 3, 2"},
      {"OutputsSideBySide", "wrong-order", {.block = 1}, "flaggems.cauchy", {},
       {"bitwise.flaggems.cauchy.n5"}, "block=1", kFlags},
      {"Backwards", "wrong-order", {.source = [](uint64_t i, uint64_t n) { return n - 1 - i; }}, "torch.randint", {},
       {"bitwise.triton.rand.n5", "bitwise.curand.bits.n4097"}, "order=other"},
      {"ShuffledWithLibm", "wrong-order",
       {.source = [](uint64_t i, uint64_t n) { return i * 7919 % n; }, .maths = Maths::libm}, "triton.randn", {},
       {"bitwise.flaggems.cauchy.n4097"}, "level=bounded"},

      {"Block256", "wrong-block", {.block = 256}, "flaggems.cauchy", {{"count", 4096}, {"block", 512}},
       {"bitwise.flaggems.cauchy.block-*", "bitwise.flaggems.cauchy.n*"}, "block=256", kFlags},
      {"Block512InRand", "wrong-block", {.block = 512}, "flaggems.rand", {},
       {"bitwise.flaggems.rand.n409?"}, "block=512", kFlags},
      {"Block2048InAMask", "wrong-block", {.block = 2048}, "flaggems.dropout", {{"count", 9000}},
       {"bitwise.flaggems.dropout.n409?"}, "block=2048", kFlags},
      {"Block4096WithLibm", "wrong-block", {.block = 4096, .maths = Maths::libm}, "flaggems.cauchy", {{"count", 9000}},
       {"bitwise.flaggems.cauchy.n409?"}, "block=4096", kFlags},

      {"T4", "other-gpu", {.resident_threads = 40960}, "torch.randint", {{"gpu", "h200"}, {"count", 50000}},
       {"bitwise.torch.bernoulli.n4097"}, "gpu=t4, rtx2070-super", kFlags},
      {"T4InOneElement", "other-gpu", {.resident_threads = 40960, .maths = Maths::libm}, "torch.normal",
       {{"gpu", "h200"}, {"count", 40961}}, {"bitwise.torch.normal.n4097"}, "gpu=t4, rtx2070-super", kFlags},
      {"UnlistedGpu", "other-gpu", {.resident_threads = 7 * 768}, "torch.bernoulli",
       {{"sm-count", 1}, {"threads-per-sm", 512}, {"count", 12000}},
       {"bitwise.torch.randint.seed-2p32"}, "threads=5376", kFlags},

      {"Philox4x64ForWideOffsets", "other-release", {.philox4x64 = true}, "triton.rand", {{"offset-bits", 64}},
       {"bitwise.triton.rand4x.triton-*"}, "triton=2.2", kFlags},
      {"Philox4x32ForWideOffsets", "other-release", {.philox4x64 = false}, "triton.rand4x",
       {{"offset-bits", 64}, {"triton", "3.1"}}, {"bitwise.triton.rand.triton-*"}, "triton=3.4", kFlags},
      {"MantissaUniform", "other-release", {.mantissa_uniform = true}, "triton.rand", {},
       {"bitwise.triton.rand.n102?"}, "triton=1.1-dev", kFlags},
  };
}

/// Leaves old values, all different, in the elements from `first` on.
auto leftovers_from(uint64_t first) {
  return [=](float x, uint64_t i) { return i < first ? x : 1e6F + static_cast<float>(i) / 8; };
}

Faults value_faults() {
  return {
      {"LibmNormal", "inexact-math", {.maths = Maths::libm}, "torch.normal", {},
       {"bitwise.triton.randn4x.n[0-9]*", "bitwise.torch.normal.n102?"}, "level=bounded", kFlags},
      {"UnfusedUniform", "wrong-rounding", {.fuses = false}, "flaggems.uniform", {{"low", -6.6}, {"high", 1.7}},
       {"bitwise.flaggems.uniform.recorded.n4097.*"}, "level=bounded", kFlags},
      {"LibmCauchy", "inexact-math", {.maths = Maths::libm}, "flaggems.cauchy", {},
       {"bitwise.flaggems.cauchy.n409?"}, "level=bounded", kFlags},

      {"NoTail", "unwritten", {.stores = in_whole_blocks}, "triton.rand4x", {{"count", 1001}},
       {"bitwise.torch.randint.n*", "conj.flat.rank1.complex64"}, "value=a5a5a5a5"},
      {"ZeroedTail", "unwritten", {.stores = in_whole_blocks, .cleared_to = 0}, "flaggems.cauchy", {{"count", 1003}},
       {"bitwise.triton.randint.n*"}, "first=1000"},
      {"EveryFourthIsPi", "unwritten", {.stores = [](uint64_t i, uint64_t) { return i % 4 != 3; }, .cleared_to = 0x40490FDB},
       "triton.randn", {}, {"bitwise.curand.bits.n4097"}, "value=40490fdb"},
      {"ATileOfAMask", "unwritten", {.stores = [](uint64_t i, uint64_t) { return i / 256 != 2; }, .cleared_to = 0},
       "torch.bernoulli", {}, {"bitwise.torch.bernoulli.n4097"}, "value=00000000"},
      {"NanTailWithLibm", "unwritten", {.maths = Maths::libm, .stores = in_whole_blocks, .cleared_to = 0x7FC00000},
       "triton.randn4x", {{"count", 1001}}, {"bitwise.torch.normal.n4097"}, "first=1000"},
      {"LeftoversInTheTail", "unwritten", {.finish = leftovers_from(1020)}, "triton.randn", {{"count", 1023}},
       {"bitwise.triton.rand.n1023"}, "first=1020"},
      {"LeftoversInTheLastTile", "unwritten", {.finish = leftovers_from(768)}, "triton.randn", {{"count", 1000}},
       {"bitwise.triton.rand.n1023"}, "first=768"},

      {"ZeroMinusX", "signed-zero", {.negate = [](float x) { return 0.0F - x; }}, "conj", {}, {"conj.*.edges*", "conj.*.twice.*"}},
      {"NoNegation", "not-conjugated", {.negate = std::identity{}}, "conj", {}, {"conj.*.edges*", "conj.flat.3x4.*"}},
      {"PackedParts", "wrong-stride", {.address = [](int64_t i, int64_t) { return i; }}, "conj", {},
       {"conj.flat.[23]x*", "conj.strided.transposed.*", "conj.flat.sliced.*"}, "strides=4,1"},
      {"StridesIgnored", "wrong-stride", {.address = [](int64_t i, int64_t) { return 2 * i; }}, "conj",
       {{"transposed", 1}}, {"conj.strided.[stbr]*", "conj.tiled.[twsb]*"}},
      {"StridesInRealNumbers", "wrong-stride", {.address = [](int64_t, int64_t strided) { return strided / 2; }},
       "conj", {{"transposed", 1}}, {"conj.strided.rank*", "conj.flat.edges.*"}},
      {"RowsTooLong", "wrong-stride", {.address = [](int64_t i, int64_t) { return i / 4 * 6 + i % 4 * 2; }},
       "conj", {}, {"conj.flat.3x4.*"}, "strides=6,2"},
  };
}

Faults inferred_faults() {
  const auto beyond = [](float limit, float y) { return [=](float x, uint64_t) { return std::fabs(x) > limit ? y : x; }; };
  return {
      {"CheapLogarithm", "wrong-transform", {.maths = Maths::cheap_series}, "triton.randn", {}, {"bitwise.triton.randn.n1023"}},
      {"Clamped", "wrong-transform", {.finish = [](float x, uint64_t) { return std::min(x, 2.0F); }}, "triton.randn", {},
       {"bitwise.flaggems.cauchy.n1023"}},
      {"NearZero", "wrong-parameter", {.maths = Maths::libm, .finish = [](float x, uint64_t) { return x * 1e-7F; }},
       "torch.normal", {{"count", 1000}}, {"bitwise.torch.normal.n1023"}, "scale=1e-07", kFlags},
      {"NanInBothTails", "wrong-transform", {.finish = beyond(2.5F, NAN)}, "triton.randn", {}, {"bitwise.triton.randn.n4097"}},
      {"ZeroInBothTails", "wrong-transform", {.finish = beyond(50, 0)}, "flaggems.cauchy", {}, {"bitwise.flaggems.cauchy.n4097"}},
      {"RoundsAndSeed", "seed-truncated", {.missing_rounds = 3, .seed = as_uint32}, "torch.randint", {{"seed", kWideSeed}},
       {"bitwise.torch.randint.seed-2p32"}},
  };
}

Faults unknown_faults() {
  const auto noise = [](float, uint64_t i) { return static_cast<float>((i * i + 1) * 2654435761U % 1000003) / 1000003; };
  const auto one_bit = [](float x, uint64_t i) { return i == 777 ? std::bit_cast<float>(std::bit_cast<int>(x) ^ 4096) : x; };
  const auto second_half = [](uint64_t i, uint64_t n) { return i < n / 2 ? i : i + 1000; };
  return {
      {"Noise", "unknown", {.finish = noise}, "triton.rand", {}, {"bitwise.curand.uniform.n[15]"}},
      {"OneFlippedBit", "unknown", {.finish = one_bit}, "triton.randn", {{"count", 1000}}, {"bitwise.triton.rand.n1023"}},
      {"WrongFromMidTile", "unknown", {.finish = leftovers_from(1001)}, "triton.rand", {{"count", 1023}},
       {"bitwise.triton.rand.n1023"}},
      {"RoughRemainderLoop", "unknown", {.finish = [](float x, uint64_t i) { return i < 1020 ? x : x * 1.01F; }},
       "triton.randn", {{"count", 1023}}, {"bitwise.triton.rand.n1023"}},
      {"AnotherSeedInAMask", "unknown", {.seed = plus(1)}, "torch.bernoulli", {{"count", 12}}, {"bitwise.torch.bernoulli.n[15]"}},
      {"BlockAndAFlippedBit", "unknown", {.block = 256, .finish = one_bit}, "flaggems.cauchy", {{"count", 4096}},
       {"bitwise.flaggems.cauchy.n4096"}},
      {"OffsetInHalfTheTensor", "unknown", {.source = second_half}, "torch.randint", {}, {"bitwise.torch.randint.n4097"}},
      {"ImaginaryPartDoubled", "unknown", {.negate = [](float x) { return -2 * x; }}, "conj", {}, {"conj.flat.3x4.*"}},
      {"PackedPartsNotNegated", "unknown", {.negate = std::identity{}, .address = [](int64_t i, int64_t) { return i; }},
       "conj", {}, {"conj.flat.3x4.*"}},
  };
}
// clang-format on

}  // namespace

std::vector<Fault> faults() {
  Faults all;
  for (const auto group : {philox_faults, offset_faults, layout_faults, value_faults,
                           inferred_faults, unknown_faults}) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

}  // namespace samebits::conformance::corpus
