#include "samebits/detail/triton_primitives.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "samebits/detail/triton_release.hpp"

namespace samebits::detail {
namespace {

/// The releases from `first` on, and before `end` if there is one, compute the primitives whose
/// NAME.DTYPE starts with `prefix`.
struct Releases {
  std::string_view prefix;
  std::string_view first;
  std::string_view end{};
};

// The first row that fits counts. docs/exactness.md says what the other releases do.
constexpr std::array kReleases = std::to_array<Releases>({
    {"umulhi.int", "3.0"},
    {"philox4x32.", "1.1"},
    {"philox4x64.", "2.2"},
    {"uniform.triton_1_1.", "1.1", "1.1.1"},
    {"uniform.triton_1_1_1.", "1.1.1", "2.0"},
    {"uniform.triton64.", "2.2"},
    {"uniform.curand.", "1.1"},
    {"sfu.", "1.1"},
    {"math.exp.float32", "1.1"},
    {"math.abs.", "2.1"},
    {"math.fma.", "3.0"},
    {"math.fdiv.float16", "3.9"},
    {"math.fdiv.bfloat16", "3.9"},
    {"math.sqrt_rn.", "3.6"},
    {"math.div_rn.", "3.6"},
    {"math.sqrt_rn_ftz.", "2.0", "3.6"},
    {"math.div_rn_ftz.", "2.0", "3.6"},
    {"math.erf.float32", "2.0", "3.9"},
    {"math.erf_3_9.", "3.9"},
    {"math.neg.", "3.8"},
    {"math.neg_by_subtraction.float", "1.1", "3.8"},
    {"math.neg_by_subtraction.bfloat", "2.0", "3.8"},
    {"", "2.0"},
});

}  // namespace

bool triton_computes(std::string_view version, const Primitive& primitive) {
  const std::string name =
      std::string(primitive.name).append(".").append(name_of(primitive.operand_dtype));
  const Releases releases = *std::ranges::find_if(
      kReleases, [&](const Releases& row) { return name.starts_with(row.prefix); });
  return !triton_is_before(version, releases.first) &&
         (releases.end.empty() || triton_is_before(version, releases.end));
}

}  // namespace samebits::detail
