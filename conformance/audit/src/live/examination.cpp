#include "live/examination.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "live/twins.hpp"

namespace samebits::conformance::live {
namespace {

/// No fewer than the probes take.
constexpr int kShares = 32;
constexpr std::int64_t kFirstCall = 4096;
/// The model suits samples of about this size.
constexpr double kSmallSample = 1024;
/// More values than an audit draws, even if each of Philox's edge words counts as 2^32 of them.
constexpr double kMostValues = 0x1p40;

}  // namespace

// Another configuration is examined only after a finding, so only the dtypes share the budget.
Examination::Examination(const Subject& subject, DType dtype, std::string configuration,
                         AuditResult& audit)
    : subject_(subject),
      dtype_(dtype),
      configuration_(std::move(configuration)),
      audit_(audit),
      budget_(subject.options.false_alarms / static_cast<double>(subject.traits.dtypes.size())),
      quantiles_(subject.law.each ? std::optional(QuantileTransform(
                                        subject.law, {precision_of(dtype, subject.options.format),
                                                      is_integer(dtype), subject.options.closed,
                                                      budget_ / kMostValues}))
                                  : std::nullopt),
      hypothesis_(quantiles_ ? quantiles_->hypothesis({}, 1, kSmallSample)
                             : NullHypothesis(
                                   subject.law, dtype, precision_of(dtype, subject.options.format),
                                   subject.options.closed, kSmallSample, budget_ / kMostValues)),
      driver_(subject.sampler, hypothesis_, quantiles_, subject.traits.largest_offset) {
  driver_.use_wide_guards(true);
  const std::vector<double> values =
      driver_.draw(call({kFirstCall}, State{fresh_seed(), 0})).values;
  entropy_ = collision_entropy(values);
  const double log10_chance = log10_chance_of_order(values);
  varies_ = log10_chance_of_equal(values) < 0;
  // At most one value stands out. A call may also be constant only because it repeats itself.
  is_sparse_ = log10_chance > -4;
  for (int seeds = 0; seeds < 16 && is_sparse_; ++seeds) {
    is_sparse_ = driver_.draw(call({1}, State{fresh_seed(), 0})).values.front() == values.front();
  }
  if (quantiles_) {
    hypothesis_ = quantiles_->hypothesis(values, 1, kSmallSample);
    // Elements that differ from one another may yet each be nearly constant.
    const std::vector<double> others =
        driver_.draw(call({kFirstCall}, State{fresh_seed(), 0})).values;
    const double equal = std::inner_product(values.begin(), values.end(), others.begin(), 1.0,
                                            std::plus{}, std::equal_to{});
    entropy_ = std::max(std::min(entropy_, std::log2(kFirstCall / equal)), kLeastEntropy);
  }
}

double Examination::log10_chance_of_equal(std::span<const double> values) const {
  std::optional<QuantileTransform> transform = quantiles_;
  if (!transform) {
    return log10_chance_of_order(values);
  }
  (*transform)(values, {});
  // A sampler of another law may well repeat what this one would not.
  return std::max(-transform->surprise() / std::numbers::ln10, log10_chance_of_order(values));
}

Call Examination::call(Dims shape, std::optional<State> state, Dims strides) const {
  return {dtype_, std::move(shape), state, std::move(strides), configuration_};
}

std::uint64_t Examination::fresh_seed() {
  const std::uint64_t stream = 1 + static_cast<std::uint64_t>(dtype_);
  return unrelated_word(subject_.options.seed, stream << 32 | seeds_++) << 12;
}

double Examination::next_threshold() {
  if (++shares_ > kShares) {
    throw std::logic_error("the probes have spent the false-alarm budget");
  }
  return budget_ / 2 / kShares;
}

void Examination::report(Cause cause, Counterexample counterexample, const Shows& shows,
                         Effort effort, std::optional<reports::SampleShape> shape) {
  has_fault_ = true;
  if (found(cause)) {
    return;
  }
  const Shows unless_declined = [&](const Script& calls) -> Proof {
    try {
      return shows(calls);
    } catch (const Unsupported&) {
      return std::nullopt;
    }
  };
  const auto [calls, evidence] = shrunk(std::move(counterexample), unless_declined, effort);
  AuditFinding finding{failure(cause, fmt::format("{}: {}", described(calls), evidence)), "",
                       calls};
  finding.pictures.shape = std::move(shape);
  add_finding(audit_, subject_.options, std::move(finding));
}

bool Examination::check(Cause cause, const Script& calls, const Shows& shows, Effort effort) {
  const Proof evidence = shows(calls);
  if (evidence) {
    report(cause, {calls, *evidence}, shows, effort);
  }
  return evidence.has_value();
}

std::optional<std::string> Examination::unless_refused(std::string_view what,
                                                       const std::function<void()>& probe) {
  try {
    probe();
    return std::nullopt;
  } catch (const Unsupported& refusal) {
    note(fmt::format("{} went unchecked: {}", what, refusal.what()));
    return refusal.what();
  }
}

}  // namespace samebits::conformance::live
