#pragma once

// What changed between PyTorch's releases. docs/pytorch.md says what each row rests on.

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string_view>

#include "recipes/row.hpp"
#include "samebits/detail/torch_release.hpp"

namespace samebits {

/// Every row of System::torch takes it, without listing it.
inline constexpr Parameter kTorchVersion{"torch", "PyTorch's version, such as 2.11", Kind::text};

/// Something that holds from one release on.
struct TorchChange {
  consteval explicit TorchChange(std::string_view release) : since(release) {
    if (std::ranges::count(detail::kTorchReleases, release) == 0) {
      throw std::logic_error("not one of kTorchReleases");
    }
  }

  std::string_view since;
};

/// A tensor is divided by a number as by its reciprocal, under torch.compile.
inline constexpr TorchChange kDividesByReciprocal{"2.4"};
/// A draw of two words advances the generator by all that it uses. Before, by about half.
inline constexpr TorchChange kWideAdvance{"2.5"};
/// The dropouts that draw with bernoulli_ follow the input's memory order. Before, row-major order.
inline constexpr TorchChange kNoiseInMemoryOrder{"2.5"};
/// A compiled exponential_ takes log(u). Before, log1p(-u).
inline constexpr TorchChange kCompiledExponentialByLog{"2.5"};
/// An integer takes two words from a range of 2^28 on, in any dtype. Before, from 2^32 on, and only
/// in int64, float64, float32 and bfloat16.
inline constexpr TorchChange kWideFrom2To28{"2.7"};
/// A thread of fused dropout loads up to 16 bytes at once, and one of binomial draws 8 elements.
/// Before, each takes 4 elements.
inline constexpr TorchChange kEightAtOnce{"2.7"};
/// A compiled rand_like numbers its elements in the order of memory. Before, in row-major order.
inline constexpr TorchChange kLikeInMemoryOrder{"2.9"};
/// A compiled exp is CUDA's. Before, Triton's.
inline constexpr TorchChange kCompiledAccurateExp{"2.9"};
/// A tensor is divided by a number as by its reciprocal in double. Before, in the kernel's type.
inline constexpr TorchChange kReciprocalInDouble{"2.10"};
/// A sum adds up its block's lines before its columns, and a warp by halves.
inline constexpr TorchChange kSumsByHalves{"2.10"};
/// binomial takes Stirling's remainder from its table below 10. Before, up to 9.
inline constexpr TorchChange kStirlingTableBelow10{"2.10"};
/// trunc_normal_ draws again until every element is accepted. Before, it inverts the CDF.
inline constexpr TorchChange kTruncNormalRejects{"2.12"};
inline constexpr TorchChange kAlignRandomEager{"2.12"};
inline constexpr TorchChange kStatelessApi{"2.12"};
/// topk may run a kernel that orders ties by timing.
inline constexpr TorchChange kCuteTopK{"2.13"};
/// Inductor takes all four outputs of a block in some kernels, until kRand4xOff.
inline constexpr TorchChange kRand4x{"2.13"};
inline constexpr TorchChange kRand4xOff{"2.15"};
inline constexpr TorchChange kStatelessIntegers{"2.15"};
/// exponential_ keeps all 32 bits of a word in both tails, except in float64.
inline constexpr TorchChange kFineExponential{"2.16"};
/// A compiled exponential_ takes log1p(-u) again, and never gives 0.
inline constexpr TorchChange kCompiledExponentialByLog1p{"2.16"};
/// Fused dropout and align_random_eager use all of each block, and reserve all that they use.
inline constexpr TorchChange kDropoutReservesAll{"2.16"};
/// multinomial computes in float32 what it is given in 16 bits, and draws doubles for doubles.
inline constexpr TorchChange kMultinomialWidens{"2.16"};
/// cumsum chooses its chunks in signed arithmetic. Before, very many short rows wrap round.
inline constexpr TorchChange kSignedScanChunks{"2.16"};

/// A row just asks, and passes its `torch` on to any recipe that it makes. With no release named,
/// this does not return: plan_in_any_release() then plans the row again in each.
bool torch_has(const Arguments& arguments, TorchChange change);

/// `before`, or from the change on `after`. Where they are equal, the release need not be named.
template <typename T>
T by_release(const Arguments& arguments, TorchChange change, T before, T after) {
  return before == after || torch_has(arguments, change) ? after : before;
}

/// For a call that the earlier releases lack. It is refused if one of them is named, and they have
/// no say if none is.
void require_torch(const Arguments& arguments, TorchChange change, std::string_view call);

/// With no release named, the plan that all of them share. Throws detail::SettingNeeded if their
/// values differ, and marks the plan if only their next offsets do.
Planned plan_in_any_release(const Arguments& arguments,
                            const std::function<Planned(const Arguments&)>& plan);

/// Throws detail::SettingNeeded, saying that `what` changed in the `releases`.
[[noreturn]] void ask_for_release(std::string_view what, std::string_view releases);

}  // namespace samebits
