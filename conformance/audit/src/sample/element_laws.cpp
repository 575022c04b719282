#include "sample/element_laws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace samebits::conformance {
namespace {

using Columns = std::vector<Column>;

/// A value nearer than this to an end of its law is held to the law's range.
constexpr double kFarTail = 1e-6;
constexpr std::size_t kParameterClasses = 8;

Placement impossible(Stray stray) { return {.stray = stray}; }

Grouping by_value_of(const Column& column) {
  std::vector<double> sorted = column.values;
  std::erase_if(sorted, [](double x) { return std::isnan(x); });
  std::ranges::sort(sorted);
  std::vector<double> starts;
  for (std::size_t n = 0; n < kParameterClasses && !sorted.empty(); ++n) {
    starts.push_back(sorted[n * sorted.size() / kParameterClasses]);
  }
  starts.erase(std::ranges::unique(starts).begin(), starts.end());
  return {starts.size() + 1,
          [&column, starts](std::uint64_t index, std::uint64_t) {
            return static_cast<std::size_t>(std::ranges::count_if(
                starts, [x = column.at(index)](double start) { return start <= x; }));
          },
          [name = column.name, starts](std::size_t group) {
            const std::string end =
                group < starts.size() ? fmt::format(" and below {:.6g}", starts[group]) : "";
            return fmt::format("where {} is at least {:.6g}{}", name,
                               starts[std::max<std::size_t>(group, 1) - 1], end);
          }};
}

/// The laws that columns of parameters decide.
class ColumnLaws : public ElementLaws {
 public:
  explicit ColumnLaws(Columns columns) : columns_(std::move(columns)) {}

  std::vector<Grouping> groupings() const override {
    std::vector<Grouping> all;
    for (const Column& column : columns_) {
      if (column.values.size() > 1) {
        all.push_back(by_value_of(column));
      }
    }
    if (period() > 1 && period() <= kLongestPeriod) {
      all.push_back(by_index_modulo(period()));
    }
    return all;
  }

 protected:
  const Columns& columns() const { return columns_; }
  std::size_t period() const {
    return std::ranges::max(columns_, {}, [](const Column& each) { return each.values.size(); })
        .values.size();
  }

  /// `check(index)` throws std::invalid_argument.
  void check_each(const std::function<void(std::uint64_t)>& check) const {
    for (std::uint64_t index = 0, count = period(); index < count; ++index) {
      try {
        check(index);
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(
            count == 1 ? error.what() : fmt::format("{}, at element {}", error.what(), index));
      }
    }
  }

 private:
  Columns columns_;
};

std::optional<Stray> objection_in_tail(const stats::Distribution& law, double value,
                                       const PlacementRules& rules) {
  const auto is_outside = [&](double depth) {
    const auto [least, most] = range_of({"", law}, depth, rules.precision, rules.are_integers);
    const double error = rules.precision.printing_error(value);
    return value + error < least || value - error > most;
  };
  if (is_outside(kDeepestTail)) {
    return value < stats::quantile(law, 0.5) ? Stray::below : Stray::above;
  }
  return is_outside(std::log(stats::kTailGrowth / rules.rarest)) ? std::optional(Stray::outlier)
                                                                 : std::nullopt;
}

Placement place_in(const stats::Distribution& law, double value, const PlacementRules& rules) {
  const Precision& precision = rules.precision;
  const bool is_discrete = stats::is_discrete(law);
  if (is_discrete && value != std::floor(value)) {
    return impossible(Stray::fraction);
  }
  const auto [least, most] = stats::rounding_to(value, precision.format);
  const double printing = is_discrete ? 0 : precision.printing_error(value);
  const long double low = least - printing;
  const long double high = most + printing;
  Placement place{stats::probability_below(law, low), stats::probability_at_most(law, high)};
  if (const auto* uniform = std::get_if<stats::Uniform>(&law);
      uniform != nullptr && !rules.closed && value - 2 * printing >= uniform->high) {
    return impossible(Stray::excluded_end);
  }
  if (place.below < kFarTail || place.up_to > 1 - kFarTail) {
    place.stray = objection_in_tail(law, value, rules);
    place.is_end = std::ranges::count(ends_of(law, precision.format), value) > 0;
  }
  if (!place.stray && has_holes(law) && place.below == place.up_to) {
    return impossible(Stray::no_mass);
  }
  if (rules.wants_slack && !is_discrete && std::isfinite(value)) {
    const double error = arithmetic_error(law, precision)(value) + printing;
    place.slack = std::max(stats::probability_at_most(law, high + error) - place.up_to,
                           place.below - stats::probability_below(law, low - error));
  }
  return place;
}

class FamilyLaws final : public ColumnLaws {
 public:
  FamilyLaws(Columns columns, LawAt law_at)
      : ColumnLaws(std::move(columns)), law_at_(std::move(law_at)) {
    check_each([&](std::uint64_t index) { stats::validate(at(index)); });
  }

  Placer placer(const PlacementRules& rules) const override {
    return [this, rules](std::uint64_t index, double value) {
      return place_in(at(index), value, rules);
    };
  }
  bool is_continuous() const override { return !stats::is_discrete(at(0)); }

 private:
  stats::Distribution at(std::uint64_t index) const { return law_at_(columns(), index); }

  LawAt law_at_;
};

/// A law of two outcomes, of which the second has `chance`. A value may be either, or both.
Placement place_of_two(bool is_first, bool is_second, double chance) {
  is_first = is_first && chance < 1;
  is_second = is_second && chance > 0;
  if (!is_first && !is_second) {
    return impossible(Stray::no_mass);
  }
  return {is_first ? 0 : 1 - chance, is_second ? 1 : 1 - chance};
}

void require_finite(const Column& column, std::uint64_t index) {
  if (!std::isfinite(column.at(index))) {
    throw std::invalid_argument(
        fmt::format("{} must be finite, not {}", column.name, column.at(index)));
  }
}

class DropoutLaws final : public ColumnLaws {
 public:
  DropoutLaws(Column x, Column p) : ColumnLaws({std::move(x), std::move(p)}) {
    check_each([&](std::uint64_t index) {
      require_finite(columns()[0], index);
      stats::validate(stats::Bernoulli{columns()[1].at(index)});
    });
  }

  Placer placer(const PlacementRules& rules) const override {
    return [this, precision = rules.precision](std::uint64_t index, double value) {
      const double x = columns()[0].at(index);
      const double p = columns()[1].at(index);
      const double kept = 1 - p;
      const double scaled = x / kept;
      const auto lost = [&](double number) {
        return std::abs(stats::rounded(number, precision.format) - number);
      };
      // Each operand may be rounded to the format, and each step in float32.
      const double share =
          lost(p) / kept + std::max(lost(kept) / kept, lost(1 / kept) * kept) + 0x1p-22 / kept;
      const double error =
          std::abs(scaled) * share + lost(x) / kept + precision.printing_error(value) + 0x1p-126;
      const bool is_scaled = stats::rounded(scaled - error, precision.format) <= value &&
                             value <= stats::rounded(scaled + error, precision.format);
      return place_of_two(value == 0, is_scaled, kept);
    };
  }
};

class RoundingLaws final : public ColumnLaws {
 public:
  explicit RoundingLaws(Column x) : ColumnLaws({std::move(x)}) {
    check_each([&](std::uint64_t index) { require_finite(columns()[0], index); });
  }

  Placer placer(const PlacementRules& rules) const override {
    return [this, format = rules.precision.format](std::uint64_t index, double value) {
      const double x = columns()[0].at(index);
      const auto [down, up] = stats::neighbours_of(x, format);
      if (std::isinf(up - down)) {  // Beyond the largest value, a format may saturate or overflow.
        return place_of_two(value == down || value == up, false, 0);
      }
      const double nearest = stats::rounded(value, format);  // It may have been printed.
      return place_of_two(nearest == down, nearest == up,
                          down == up ? 0 : static_cast<double>((x - down) / (up - down)));
    };
  }
  std::string why_never_certain() const override {
    return "no x needs rounding to the values' type: name the narrower format";
  }
};

/// A value's rank among those that its permutation has not had yet is uniform, and independent of
/// the ranks before it: they are its Lehmer code. The value that closes a cycle is ranked first, so
/// that too few cycles or fixed points show as a tail.
class LehmerCode {
 public:
  explicit LehmerCode(std::size_t length) : length_(length) {}

  Placement operator()(std::uint64_t index, double value) {
    const std::size_t place = index % length_;
    if (place == 0) {
      taken_.assign(length_ + 1, 0);
      first_of_.resize(length_);
      std::iota(first_of_.begin(), first_of_.end(), 0);
      last_of_ = first_of_;
      left_ = static_cast<double>(length_);
    }
    if (value < 0 || value >= static_cast<double>(length_) || value != std::floor(value)) {
      return impossible(Stray::no_mass);
    }
    const auto number = static_cast<std::uint32_t>(value);
    const std::uint32_t smaller = taken_below(number);
    if (taken_below(number + 1) > smaller) {
      return impossible(Stray::repeated);
    }
    for (std::size_t node = number + 1; node <= length_; node += node & -node) {
      ++taken_[node];
    }
    const std::uint32_t closing = first_of_[place];
    first_of_[last_of_[number]] = closing;
    last_of_[closing] = last_of_[number];
    const double rank = number == closing ? 0 : number - smaller + (number < closing ? 1 : 0);
    const double left = left_--;
    return {rank / left, (rank + 1) / left};
  }

 private:
  std::uint32_t taken_below(std::size_t end) const {
    std::uint32_t count = 0;
    for (; end > 0; end &= end - 1) {
      count += taken_[end];
    }
    return count;
  }

  std::size_t length_;
  double left_ = 0;
  /// A Fenwick tree of the values so far.
  std::vector<std::uint32_t> taken_;
  /// The two ends of each path from index to value, each by the other.
  std::vector<std::uint32_t> first_of_;
  std::vector<std::uint32_t> last_of_;
};

class PermutationLaws final : public ElementLaws {
 public:
  explicit PermutationLaws(std::size_t length) : length_(length) {}

  Placer placer(const PlacementRules& /*rules*/) const override { return LehmerCode(length_); }

  std::vector<Grouping> groupings() const override {
    return length_ <= kLongestPeriod ? std::vector{by_index_modulo(length_)}
                                     : std::vector<Grouping>{};
  }

 private:
  std::size_t length_;
};

}  // namespace

std::shared_ptr<const ElementLaws> laws_of_family(Columns columns, LawAt law_at) {
  return std::make_shared<FamilyLaws>(std::move(columns), std::move(law_at));
}

std::shared_ptr<const ElementLaws> laws_of_permutations(std::size_t length) {
  return std::make_shared<PermutationLaws>(length);
}

std::shared_ptr<const ElementLaws> laws_of_dropout(Column x, Column p) {
  return std::make_shared<DropoutLaws>(std::move(x), std::move(p));
}

std::shared_ptr<const ElementLaws> laws_of_rounding(Column x) {
  return std::make_shared<RoundingLaws>(std::move(x));
}

}  // namespace samebits::conformance
