// In each round PyTorch draws whole tensors, of which the elements that are still pending take
// theirs. Each step of a test is a kernel that rounds to the dtype: do not fuse any two.

#include "scalar/trunc_normal.hpp"

#include <cstring>
#include <numeric>
#include <span>
#include <stdexcept>

#include "fill/inputs.hpp"
#include "fill/range.hpp"
#include "recipes/row.hpp"
#include "samebits/detail/interruption.hpp"
#include "scalar/torch.hpp"
#include "scalar/whole.hpp"

namespace samebits::scalar {
namespace {

/// One of the plan's sources, drawn again in each round.
class Redrawn {
 public:
  Redrawn(const Recipe& source, const detail::WholePlan& plan)
      : source_(&source),
        plan_(&plan),
        parameters_(source.parameters()),
        size_(size_of(plan.dtype)) {}

  /// Draws the values at `indices` of the stream, and returns the offset after the whole tensor.
  std::uint64_t draw(std::uint64_t offset, std::span<const std::uint32_t> indices, bool is_first,
                     Execution execution) {
    parameters_["offset"] = offset;
    if (!is_first) {
      parameters_["strides"] = plan_->steps;  // The tensor is from empty_like, and has no gaps.
    }
    const Recipe recipe(source_->name(), parameters_);
    // One value by itself costs about as much as this many in a row.
    constexpr std::uint64_t kCostOfOne = 256;
    const bool is_sparse = indices.size() * kCostOfOne < plan_->count;
    bytes_.resize(plan_->count * size_);
    if (!is_sparse) {
      fill_range(recipe, 0, plan_->count, bytes_.data(), execution);
    }
    for (const std::uint64_t index : is_sparse ? indices : indices.first(0)) {
      fill_range(recipe, index, index + 1, &bytes_[index * size_], execution);
    }
    return recipe.next_offset().value_or(0);
  }

  template <typename Real>
  Real at(std::uint32_t index) const {
    return static_cast<Real>(element_at(bytes_.data(), plan_->dtype, index));
  }

  void copy(std::uint32_t index, std::byte* values) const {
    std::memcpy(values + index * size_, &bytes_[index * size_], size_);
  }

 private:
  const Recipe* source_;
  const detail::WholePlan* plan_;
  Parameters parameters_;
  std::size_t size_;
  std::vector<std::byte> bytes_;
};

float log_of_uniform(float u) { return scalar::log(u); }
double log_of_uniform(double u) { return u == 0 ? -HUGE_VAL : f64::log_of_normal(u); }

/// Whether ln u is above the logarithm of the density at `x` over that at its peak.
template <typename Real>
bool is_above_density(const detail::TorchRejection& rejection, DType dtype, Real x, Real u) {
  const auto round = [=](Real y) { return narrowed(y, dtype); };
  const Real z = round(round(x - static_cast<Real>(rejection.mean)) *
                       static_cast<Real>(rejection.inverse_std));
  const Real log_density = round(round(z * z) * Real{-0.5});
  return round(log_of_uniform(u)) > round(log_density - static_cast<Real>(rejection.log_peak));
}

template <typename Real>
std::vector<std::uint64_t> draw_rounds(const detail::TorchRejection& rejection,
                                       const detail::WholePlan& plan, Execution execution) {
  const bool has_uniforms = plan.sources.size() == 2;
  Redrawn candidates(plan.sources.front(), plan);
  Redrawn uniforms(plan.sources.back(), plan);
  std::uint64_t offset = detail::state_of(plan.sources.front()).arguments.word("offset");
  std::vector<std::uint64_t> values(words_for(plan) + 1);
  std::vector<std::uint32_t> pending(plan.count);
  std::iota(pending.begin(), pending.end(), 0U);
  const auto accept = [&](std::uint32_t index) {
    const Real x = candidates.at<Real>(index);
    if (has_uniforms ? is_above_density(rejection, plan.dtype, x, uniforms.at<Real>(index))
                     : x < rejection.low || x > rejection.high) {
      return false;
    }
    candidates.copy(index, reinterpret_cast<std::byte*>(values.data()));
    return true;
  };
  for (std::uint64_t tries = 0; !pending.empty();) {
    if (tries > 1000 * (plan.count - pending.size() + 10)) {
      throw std::invalid_argument(
          "trunc_normal_ accepts fewer than one draw in 1000 between these bounds, so bring them "
          "closer together or to the mean");
    }
    detail::interruption_point(pending.size());
    offset = candidates.draw(offset, pending, tries == 0, execution);
    if (has_uniforms) {
      offset = uniforms.draw(offset, pending, false, execution);
    }
    tries += pending.size();
    std::erase_if(pending, accept);
  }
  values.back() = offset;
  return values;
}

}  // namespace

std::vector<std::uint64_t> draw_with_rejections(const detail::TorchRejection& rejection,
                                                const detail::WholePlan& plan,
                                                Execution execution) {
  return plan.dtype == DType::float64 ? draw_rounds<double>(rejection, plan, execution)
                                      : draw_rounds<float>(rejection, plan, execution);
}

std::uint64_t offset_after_rejections(const detail::Plan& plan) {
  const auto& whole = std::get<detail::WholePlan>(plan);
  return whole.memo.get([&] { return values_of(whole, {1, resolve(Target::best)}); }).back();
}

}  // namespace samebits::scalar
