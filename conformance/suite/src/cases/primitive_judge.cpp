#include "cases/primitive_judge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bounds/error_profile.hpp"
#include "bounds/intervals.hpp"
#include "cases/primitive_case.hpp"
#include "cases/primitive_faults.hpp"
#include "elements.hpp"
#include "samebits/reports/detail/coverage.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {

using reports::Outcome;
using reports::Status;

namespace {

/// Whichever is nearer to the operands that recipes use. That is never a NaN in `other`.
double nearer(double one, double other, const ErrorBound& bound) {
  const auto distance = [&](double x) {
    return std::max(bound.used->front() - x, x - bound.used->back());
  };
  return distance(other) < distance(one) ? other : one;
}

}  // namespace

bool has_reference(std::string_view name, DType operand_dtype) {
  return std::ranges::any_of(primitives(), [&](const Primitive& primitive) {
    return primitive.name == name && primitive.operand_dtype == operand_dtype;
  });
}

Columns::Columns(std::size_t columns, DType dtype, std::int64_t count) {
  for (std::size_t n = 0; n < columns; ++n) {
    views_.push_back(outputs_.emplace_back(dtype, Dims{count}).view());
  }
}

PrimitiveJudge::PrimitiveJudge(const Primitive& primitive, const Trial& trial)
    : PrimitiveJudge(primitive, &trial.backend, trial.require) {}

PrimitiveJudge::PrimitiveJudge(const Primitive& primitive)
    : PrimitiveJudge(primitive, nullptr, Requirement::bounded) {}

PrimitiveJudge::PrimitiveJudge(const Primitive& primitive, Backend* backend, Requirement require)
    : primitive_(primitive),
      backend_(backend),
      exact_(has_reference(primitive.name, primitive.operand_dtype)),
      bound_(find_error_bound(primitive.name, primitive.operand_dtype)),
      require_(require),
      vendor_(exact_ || (require_ == Requirement::exact && backend != nullptr &&
                         backend->traits().runs_on_nvidia)
                  ? Vendor::nvidia
                  : Vendor::other) {}

Columns PrimitiveJudge::ask(const PrimitiveRequest& request, std::span<const ConstView> expected,
                            std::uint64_t first) {
  Columns answer(primitive_.results, primitive_.result_dtype, request.operands[0].count());
  backend_->answer(request, answer.outputs());
  Bound bound = bound_for(request.name, request.operands);
  if (const std::vector<std::int64_t> excused = excuse(request, answer.views()[0]);
      !excused.empty()) {
    bound = [excused, bound](const ConstView& results, std::vector<std::int64_t>& suspects) {
      std::erase_if(suspects,
                    [&](std::int64_t i) { return std::ranges::binary_search(excused, i); });
      bound(results, suspects);
    };
  }
  for (std::size_t n = 0; n < primitive_.results; ++n) {
    // With no bits to require, the answer stands for itself and only its guard bands can fail.
    bits_.add(exact_ ? expected[n] : ConstView(answer.views()[n]), answer.outputs()[n], first,
              request.operands, bound);
  }
  const bool may_be_explained = !explanations_ || !explanations_->empty();
  narrow_explanations(may_be_explained && has_wrong_elements(bits_.outcome(require_))
                          ? explain_primitive(request, expected, answer.const_views())
                          : explanations_beside_right_part(primitive_.name));
  if (bound_ != nullptr) {
    measure(request, answer.views()[0], first);
  }
  return answer;
}

std::vector<std::int64_t> PrimitiveJudge::excuse(const PrimitiveRequest& request,
                                                 const ConstView& results) {
  if (bound_ == nullptr || !bound_->used || require_ != Requirement::bounded) {
    return {};
  }
  const std::vector<double> operands = widened(request.operands[0]);
  const Interval used{bound_->used->front(), bound_->used->back()};
  std::vector<std::int64_t> unused;
  for (std::int64_t i = 0; i < std::ssize(operands); ++i) {
    if (!used.contains(operands[i])) {
      unused.push_back(i);
    }
  }
  bound_for(request.name, request.operands)(results, unused);
  // An element that was never written is no matter of accuracy.
  const std::vector<std::byte> poison(size_of(results.dtype()), Output::kPoison);
  std::erase_if(unused, [&](std::int64_t i) {
    return std::ranges::equal(bytes_of(results).subspan(i * poison.size(), poison.size()), poison);
  });
  excused_ += unused.size();
  for (const std::int64_t i : unused) {
    nearest_excused_ = nearer(nearest_excused_, operands[i], *bound_);
  }
  return unused;
}

std::string PrimitiveJudge::remark_on_excused() const {
  return fmt::format(
      "judged from {:.8g} to {:.8g}, the range that recipes use; it stays within bounds up to the "
      "operand {:.8g}, from which on {} results are not",
      bound_->used->front(), bound_->used->back(), nearest_excused_, excused_);
}

void PrimitiveJudge::narrow_explanations(const std::vector<Explanation>& of_part) {
  explanations_ = explanations_.value_or(of_part);
  std::erase_if(*explanations_, [&](const Explanation& explanation) {
    return std::ranges::count(of_part, explanation.sentence, &Explanation::sentence) == 0;
  });
}

void PrimitiveJudge::measure(const PrimitiveRequest& request, const ConstView& results,
                             std::uint64_t first) {
  const Accuracy found = measure_accuracy(*bound_, vendor_, request.operands, results, first);
  if (found.first_violation < accuracy_.first_violation) {
    const auto at = static_cast<std::int64_t>(found.first_violation - first);
    std::vector<std::string> operands;
    operands.reserve(request.operands.size());
    for (const ConstView& operand : request.operands) {
      operands.push_back(element_at(operand, at).decimal);
    }
    first_violation_ = fmt::format("{}({}) = {}", primitive_.name, fmt::join(operands, ", "),
                                   element_at(results, at).decimal);
  }
  accuracy_.merge(found);
}

void PrimitiveJudge::add_equal(std::uint64_t count, const Accuracy& accuracy) {
  bits_.add_equal(count);
  narrow_explanations(explanations_beside_right_part(primitive_.name));
  accuracy_.merge(accuracy);
}

void PrimitiveJudge::add_profile(const PrimitiveRequest& request, const ConstView& results) {
  if (bound_ != nullptr && primitive_.operands == 1) {
    bits_.add_pictures(
        {.errors = profile_by_operand(*bound_, vendor_, request.operands[0], results)});
  }
}

void PrimitiveJudge::add_profile_of_chunk(std::uint64_t chunk) {
  // A chunk of such a sweep is all the operands with one top byte.
  if (bound_ != nullptr && primitive_.operands == 1 && size_of(primitive_.operand_dtype) == 4) {
    bits_.add_pictures({.errors = profile_of_range(*bound_, vendor_,
                                                   static_cast<std::uint8_t>(chunk), accuracy_)});
  }
}

void PrimitiveJudge::merge(const PrimitiveJudge& later) {
  bits_.merge(later.bits_);
  wrong_digests_ += later.wrong_digests_;
  if (later.explanations_) {
    narrow_explanations(*later.explanations_);
  }
  accuracy_.merge(later.accuracy_);
  if (later.excused_ > 0) {
    excused_ += later.excused_;
    nearest_excused_ = nearer(nearest_excused_, later.nearest_excused_, *bound_);
  }
  if (first_violation_.empty()) {
    first_violation_ = later.first_violation_;
  }
}

Outcome PrimitiveJudge::verdict() const {
  Outcome outcome = bits_.outcome(require_);
  if (outcome.status == Status::pass && wrong_digests_ > 0) {
    return failure(Cause::unknown,
                   fmt::format("{} digests differ, though asked again every element is right",
                               wrong_digests_));
  }
  const Layer layer = layer_of(primitive_.name);
  if (has_wrong_elements(outcome) && explanations_ && !explanations_->empty()) {
    if (outcome.cause == name_of(Cause::inexact_math)) {
      outcome.diagnosis.also_fits.push_back(outcome.cause);
    }
    conclude(outcome, *explanations_, layer);
  } else if (outcome.status == Status::fail && outcome.cause != Cause::unknown) {
    outcome.diagnosis.layer = name_of(layer);
  }
  if (!exact_ && outcome.status == Status::pass) {
    reports::Pictures pictures = std::move(outcome.pictures);
    outcome = verdict_on_bound();
    outcome.pictures = std::move(pictures);
  }
  if (excused_ > 0 && outcome.status == Status::pass) {
    outcome.reason = remark_on_excused();
    outcome.diagnosis.particulars[reports::kWithinBoundsUpTo] =
        fmt::format("{:.8g}", nearest_excused_);
  }
  return outcome;
}

Outcome PrimitiveJudge::verdict_on_bound() const {
  const std::string bound =
      fmt::format("{} bound of {}", vendor_ == Vendor::nvidia ? "NVIDIA's" : "the other vendors'",
                  describe(bound_->tolerance(vendor_)));
  if (accuracy_.violations > excused_) {
    return failure(Cause::unknown, fmt::format("{} results break {}, first {}",
                                               accuracy_.violations, bound, first_violation_));
  }
  return {Status::pass, "",
          fmt::format("no exact bits are required: the largest error is {:.3g}, within {}",
                      accuracy_.largest.error, bound)};
}

}  // namespace samebits::conformance
