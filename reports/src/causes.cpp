#include "samebits/reports/detail/causes.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/text.hpp"

namespace samebits::reports {
namespace {

constexpr std::optional<Layer> kAnyLayer;
constexpr bool kFoundByAudit = true;

constexpr std::array kCauses = std::to_array<CauseInfo>({
    {Cause::unwritten,
     "unwritten",
     {"Some elements are never written", "They keep whatever was in memory before the call.",
      "Check the store's mask and the grid's size at the last, partial tile."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::signed_umulhi,
     "signed-umulhi",
     {"The wide multiply treats its operands as signed",
      "Philox needs the high half of an unsigned product, so every stream built on it is "
      "wrong.",
      "Extend both operands with zeros before multiplying."},
     Layer::umulhi},
    {Cause::seed_truncated,
     "seed-truncated",
     {"Only the seed's low 32 bits are used",
      "Seeds that differ in their high half give one stream.",
      "Carry the seed as 64 bits into both words of the key."},
     Layer::philox},
    {Cause::wrong_rounds,
     "wrong-rounds",
     {"Philox runs another number of rounds",
      "The values may look random, but they are a different stream.",
      "Use the recipe's number of rounds, which is 10 by default."},
     Layer::philox},
    {Cause::offset_truncated,
     "offset-truncated",
     {"The counter goes wrong at 32 bits",
      "Far into the stream, the values are those of another position.",
      "Check the offset's width, and the carry between the counter's words."}},
    {Cause::other_release,
     "other-release",
     {"The values are those of another release",
      "The same seed gives different streams in different releases of Triton or PyTorch.",
      "Pin the release, or name the one in use."}},
    {Cause::wrong_block,
     "wrong-block",
     {"The values come in the order of another block size",
      "The order depends on the kernel's block size, which an autotuner may change from run to "
      "run.",
      "Pin the block size, or derive each counter from the element's index alone."}},
    {Cause::other_gpu,
     "other-gpu",
     {"The values are those of another GPU model",
      "PyTorch spreads a stream over the GPU's threads, so it depends on the GPU's size.",
      "Name the GPU that made the data."}},
    {Cause::other_attention,
     "other-attention",
     {"The mask is that of another attention backend",
      "Each backend of PyTorch's attention draws another dropout mask.",
      "Name the backend that ran; 'samebits attention' says which one PyTorch picks."}},
    {Cause::wrong_dtype,
     "wrong-dtype",
     {"The values are those of another type",
      "Each type has a stream of its own, and a converted tensor keeps that of its first type.",
      "Draw in the type that is wanted, or name the one that was drawn."}},
    {Cause::nan_bits,
     "nan-bits",
     {"NaNs have other bits",
      "The results are NaN in the right places, with another sign or payload.",
      "Waive this unless you depend on the bits of a NaN."}},
    {Cause::signed_zero,
     "signed-zero",
     {"Negation loses the sign of zero", "It is done as 0 - x, which gives +0 where -0 is due.",
      "Flip the sign bit instead of subtracting."}},
    {Cause::not_conjugated,
     "not-conjugated",
     {"The result is not conjugated", "The imaginary parts are left alone, or negated twice.",
      "Negate them exactly once, and check how a lazy conjugate flag is resolved."}},
    {Cause::wrong_stride,
     "wrong-stride",
     {"Elements are read or written at the wrong addresses",
      "The kernel assumes another memory layout than the tensor has.",
      "Index by the tensor's strides, counting a complex number as two parts."}},
    {Cause::wrong_offset,
     "wrong-offset",
     {"The stream starts at the wrong position",
      "It is the right stream, but shifted, as after an earlier call on the same generator.",
      "Check the generator's offset before the call, and the unit that it counts in."}},
    {Cause::wrong_order,
     "wrong-order",
     {"The right values come in the wrong order",
      "Each counter gives several values, and they are stored in other places than the "
      "recipe's.",
      "Compare how the outputs of one counter are interleaved."}},
    {Cause::inexact_math,
     "inexact-math",
     {"The values are close, but their last bits differ",
      "The random words are right. Functions such as log, sin and sqrt round otherwise "
      "than the "
      "GPU's, within their error bounds.",
      "If close is enough, require only the level bounded. Otherwise use the GPU's own "
      "approximations."},
     Layer::transform},
    {Cause::does_not_compile,
     "does-not-compile",
     {"A kernel does not compile", "The compiler refuses it, so it gave no values to test.",
      "Repeat the case, and read the compiler's message."}},
    {Cause::stream_overlap,
     "stream-overlap",
     {"Successive calls return the same random numbers",
      "A call uses more of the stream than it reserves, so the next call draws that part "
      "again.",
      "Advance the generator past every counter that the kernel touches, in partial tiles "
      "too."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::repeats,
     "repeats",
     {"One call repeats its own values",
      "Tiles or rows share counters, or too few bits are random.",
      "Give every element a counter of its own, from its index in the whole tensor."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::out_of_range,
     "out-of-range",
     {"Impossible values appear",
      "A value is NaN, infinite, outside the range or far beyond the reach of a tail.",
      "Check the conversion of the lowest and highest words, and any cast to a narrower type."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::wrong_distribution,
     "wrong-distribution",
     {"The values do not follow their distribution",
      "Some ranges of values are more common than chance allows, and others rarer.",
      "Check the transform's formula, its parameters and any fast approximation in it."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::truncated_tail,
     "truncated-tail",
     {"Rare values never occur", "The distribution is right in the middle, but a tail is cut off.",
      "Look for a clamp, or for a uniform with too few bits."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::modulo_bias,
     "modulo-bias",
     {"Low integers are too common",
      "A random word is reduced modulo a range that does not divide the number of words.",
      "Draw wider words, or reject those beyond the last whole multiple of the range."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::lost_precision,
     "lost-precision",
     {"The values have fewer bits than their type",
      "Their low bits are all zero, as after a trip through a narrower type.",
      "Look for a cast to 16 bits or to TF32 on the way, or for a uniform with too few bits."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::out_of_bounds,
     "out-of-bounds",
     {"Memory outside the output is overwritten",
      "The kernel writes past the end, or between the elements of a strided output.",
      "Mask the stores, and honour the output's strides."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::seed_ignored,
     "seed-ignored",
     {"The seed has no effect", "Different seeds or generators give the same values.",
      "Take all 64 bits of the seed from the generator that was passed in, and advance "
      "that one."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::not_reproducible,
     "not-reproducible",
     {"One seed gives different results",
      "The values depend on something besides the generator, such as the launch configuration.",
      "Make each value a function of the seed, the offset and its index alone."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::correlated,
     "correlated",
     {"Values that should be independent are related",
      "Neighbouring elements, calls or seeds partly predict each other.",
      "Check that no two of them share a key and a counter."},
     kAnyLayer,
     kFoundByAudit},
    {Cause::skipped,
     "skipped",
     {"A case could not be run", "With --no-skips, a case that is skipped fails.",
      "Supply what its reason names, or leave it out with --filter."}},
    {Cause::waiver_not_needed,
     "waiver-not-needed",
     {"A waiver is no longer needed", "The failure that it accepts did not occur.",
      "Take it out of the file of waivers."}},
    {Cause::unknown,
     "unknown",
     {"Something is wrong, and the cause is unknown",
      "None of the faults that samebits knows accounts for all that was seen.",
      "Start from the lowest layer that fails, and from its first mismatch."}},
});

static_assert(kCauses.size() == static_cast<std::size_t>(Cause::unknown) + 1 &&
                  std::ranges::adjacent_find(kCauses, std::greater_equal{}, &CauseInfo::cause) ==
                      kCauses.end(),
              "each cause needs one row, in the order of the enum");

}  // namespace

std::span<const CauseInfo> causes() { return std::span(kCauses).first(kCauses.size() - 1); }

const CauseInfo& info_of(Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)); }

Cause cause_named(std::string_view name, std::span<const CauseInfo> among) {
  constexpr std::size_t kLongestShown = 40;
  return row_named(among, printable(name.substr(0, kLongestShown)), "cause").cause;
}

Outcome failure(Cause cause, std::string reason) {
  return {Status::fail, std::string(name_of(cause)), std::move(reason)};
}

}  // namespace samebits::reports
