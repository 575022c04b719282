// The tests that ignore the order of the values.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

using stats::Chance;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// An empty end with more mass than this is a wrong shape, and no mere tail.
constexpr double kLargestTail = 0.05;
/// A cut may also thin a tail out to this many times its own mass, as one in Box-Muller's radius
/// does.
constexpr double kReachOfCut = 16;
/// Values out of range are a wrong distribution too, if they are more than this share.
constexpr double kRareStrays = 1e-3;
/// A sample is too coarse if one value stands for this much of a continuous law's mass.
constexpr double kCoarsestMass = 0.4;
/// The properties of a sample's first values stand for those of all.
constexpr std::size_t kFirstValues = 64;

/// The distance between CDFs that `count` sound values reach only with the chance `p`.
double chance_distance(double count, double p) { return std::sqrt(std::log(2 / p) / (2 * count)); }

/// The largest `measure` of the first finite values.
template <typename Measure>
double largest_at_first_values(const SampleStatistics& observed, Measure measure) {
  double largest = 0;
  std::size_t seen = 0;
  for (const double value : observed.excerpt.values()) {
    if (std::isfinite(value)) {
      largest = std::max(largest, measure(value));
      if (++seen == kFirstValues) {
        break;
      }
    }
  }
  return largest;
}

/// The most mass that rounding and printing have gathered into one value.
double coarsest_mass(const TestContext& context) {
  const Precision& precision = context.expected.precision();
  const stats::Distribution& law = context.expected.law().distribution;
  const stats::Model rounded(law, precision.format, {}, 1);
  const stats::Model exact(law, stats::Format::float64, {}, 1);
  return largest_at_first_values(context.observed, [&](double x) {
    const double error = precision.printing_error(x) + precision.relative_step * std::abs(x) / 2;
    return 1 - std::min(rounded.below(x).most + rounded.above(x).most,
                        exact.below(x - error).most + exact.above(x + error).most);
  });
}

/// The share of infinities that overflow explains.
double overflow_chance(const stats::Model& model) {
  return std::min(1.0, model.below(std::numeric_limits<double>::lowest()).most + 1 -
                           model.below(kInfinity).least);
}

Finding judge_infinities(const TestContext& context) {
  const SampleStatistics& observed = context.observed;
  const auto total = static_cast<double>(observed.total);
  const double chance = overflow_chance(context.expected.model());
  const std::uint64_t count = observed.infinities;
  // The other half of the threshold is for outliers.
  return {stats::smallest_of(2, stats::binomial_at_least(count, observed.total, chance)),
          fmt::format("{} of {} values are infinite, where overflow explains about {:.2g}", count,
                      observed.total, chance * total),
          std::max(0.0, static_cast<double>(count) / total - chance), 1 / total};
}

/// How many of the integers below `limit` have this bit set.
long double ones_below(long double limit, std::size_t bit) {
  const long double weight = std::ldexp(1.0L, static_cast<int>(bit));
  const long double rest = std::fmod(limit, 2 * weight);
  return (limit - rest) / 2 + std::max(rest - weight, 0.0L);
}

/// The tests of one histogram against its model, which may allow for faults that were found.
class ShapeTests {
 public:
  ShapeTests(const TestContext& context, stats::Histogram histogram)
      : context_(context), histogram_(std::move(histogram)) {}

  Shape run() const {
    Shape shape{fit(), ends(histogram_.model())};
    if (law().integers) {
      shape.modulo = name_a_modulus(shape);
    }
    if (context_.fails(shape.tails)) {
      name_a_cut(shape);
    } else if (const Finding ideal = ends(context_.expected.ideal());
               context_.fails(ideal) && ideal.statistic <= 2 * context_.expected.resolution()) {
      shape.notes.push_back(ideal.reason + "; that is only the resolution of a float32 uniform");
    }
    return shape;
  }

 private:
  const Law& law() const { return context_.expected.law(); }
  double count() const { return static_cast<double>(histogram_.count()); }

  /// A count among all the values, at the weight that the histogram gives them.
  std::uint64_t weighted(std::uint64_t whole) const {
    return std::llround(static_cast<double>(whole) * count() /
                        static_cast<double>(context_.observed.histogram.count()));
  }

  /// `value` is less the origin.
  std::string shown(double value) const {
    if (stats::is_discrete(law().distribution)) {
      return fmt::format("{:.20g}", value + context_.expected.origin());
    }
    // An edge just beside a round number tells on which side that number is counted.
    const std::string brief = fmt::format("{:.6g}", value);
    return brief == fmt::format("{:.3g}", value) && brief == fmt::format("{:.7g}", value)
               ? fmt::format("{:.9g}", value)
               : brief;
  }

  ShapeTests allowing(std::function<Chance(Chance)> distort) const {
    return {context_, histogram_.under(histogram_.model().distorted(std::move(distort)))};
  }

  Finding distance() const {
    const stats::KsBound ks = histogram_.ks();
    const double tolerated = largest_at_first_values(context_.observed, [&](double x) {
      const Chance chance = histogram_.model().below(x);
      return (chance.most - chance.least) / 2;
    });
    return {ks.p,
            fmt::format("the CDF is {:.3g} from the {} distribution's at {}", ks.lower, law().name,
                        shown(ks.location)),
            ks.lower,
            std::min(1.0, chance_distance(count(), context_.significance_level / kTestsOfFit) +
                              tolerated)};
  }

  Finding from_range(const stats::RangeCount& range) const {
    std::string where = fmt::format("in [{}, {})", shown(range.low), shown(range.high));
    if (range.low == -kInfinity) {
      where = fmt::format("below {}", shown(range.high));
    } else if (range.high == kInfinity) {
      where = fmt::format("at or above {}", shown(range.low));
    }
    return {range.p,
            fmt::format("{} of {} values are {}, where the {} distribution has about {:.6g}",
                        range.count, histogram_.count(), where, law().name, range.expected),
            std::abs(static_cast<double>(range.count) - range.expected) / count()};
  }

  /// Bins are too wide to see the low bits of a large range. A modulus favours the values below
  /// `cut` by the mass `excess`.
  Finding bits(long double cut, long double excess) const {
    const SampleStatistics& observed = context_.observed;
    const long double range = law().integers.value_or(IntegerRange{}).size();
    const double missing =
        static_cast<double>(observed.strays.missing) / static_cast<double>(observed.total);
    std::vector<Finding> findings{{}};
    for (std::size_t bit = 0; bit < observed.ones.size(); ++bit) {
      const long double low = ones_below(cut, bit);
      const long double high = ones_below(range, bit) - low;
      const auto chance = static_cast<double>(
          (low + high) / range + (cut > 0 ? excess * (low / cut - high / (range - cut)) : 0));
      const std::uint64_t ones = weighted(observed.ones[bit]);
      findings.push_back(
          {stats::binomial_test(ones, histogram_.count(),
                                {std::max(chance - missing, 0.0), std::min(chance + missing, 1.0)}),
           fmt::format("bit {} of value - low is set in {} of {} values, not about {:.0f}", bit,
                       ones, histogram_.count(), chance * count()),
           std::abs(static_cast<double>(ones) / count() - chance)});
    }
    return least_likely(findings);
  }

  Finding fit(double cut = 0, double excess = 0) const {
    const stats::ChiSquaredResult chi_squared =
        histogram_.chi_squared(stats::is_discrete(law().distribution)
                                   ? 4096
                                   : static_cast<std::size_t>(2 + std::pow(count(), 0.4)));
    const std::vector<Finding> findings{
        distance(),
        from_range(histogram_.worst_tail()),
        from_range(histogram_.worst_bin()),
        bits(cut, excess),
        {chi_squared.p,
         fmt::format("the counts do not fit the {} distribution: chi-squared is {:.0f} with {} "
                     "degrees of freedom",
                     law().name, chi_squared.statistic, chi_squared.degrees_of_freedom)}};
    // The order above is that of the plainest sentence.
    const auto plainest = std::ranges::find_if(findings, [&](const Finding& finding) {
      return finding.p.value * kTestsOfFit < context_.significance_level;
    });
    const Finding& ks = findings.front();
    const Finding& told = plainest == findings.end() ? ks : *plainest;
    return {least_likely(findings).p, told.reason, std::max(told.statistic, ks.statistic),
            ks.detectable};
  }

  /// That no value is beyond the smallest or the largest, under `model`.
  Finding ends(const stats::Model& model) const {
    const std::array masses{model.below(histogram_.min()).least,
                            model.above(histogram_.max()).least};
    const std::array sides{fmt::format("below {}", shown(histogram_.min())),
                           fmt::format("above {}", shown(histogram_.max()))};
    std::vector<Finding> each;
    each.reserve(2);
    for (std::size_t i = 0; i < 2; ++i) {
      each.push_back({stats::binomial_at_most(0, histogram_.count(), masses.at(i)), sides.at(i),
                      masses.at(i)});
    }
    Finding finding = least_likely(each);
    double mass = finding.statistic;
    if (context_.fails(each[0]) && context_.fails(each[1])) {
      finding.reason = fmt::format("{} or {}", sides[0], sides[1]);
      mass = masses[0] + masses[1];
    }
    finding.reason = fmt::format(
        "none of {} values is {}, where the {} distribution has {:.3g} of its mass, or {:.0f} "
        "values",
        histogram_.count(), finding.reason, law().name, mass, mass * count());
    finding.detectable = -std::expm1(std::log(context_.significance_level / 2) / count()) +
                         context_.expected.resolution();
    return finding;
  }

  /// A modulus is named only if the values fit the very distribution that it gives.
  Finding name_a_modulus(Shape& shape) const {
    const std::vector<Modulus>& moduli = context_.observed.moduli;
    for (const Modulus& modulus : moduli) {
      const double end =
          static_cast<double>(law().integers->low - context_.expected.origin()) + modulus.cut;
      const double fair = histogram_.model().below(end).most;
      const std::uint64_t low = weighted(modulus.count);
      const Finding bias{
          stats::smallest_of(moduli.size(),
                             stats::binomial_at_least(low, histogram_.count(), fair)),
          fmt::format("{:.4g}% of the values are below {}, not {:.4g}%, as when a {}-bit word is "
                      "reduced modulo the range",
                      100 * static_cast<double>(low) / count(), shown(end), 100 * fair,
                      modulus.bits),
          modulus.biased_chance - fair, shape.fit.detectable};
      if (!context_.fails(bias)) {
        continue;
      }
      const auto even = static_cast<double>(modulus.cut / law().integers->size());
      const double excess = modulus.biased_chance - even;
      const auto shift = [=](double p) {
        return p + excess * std::min(p / even, (1 - p) / (1 - even));
      };
      const ShapeTests biased =
          allowing([=](Chance cdf) { return Chance{shift(cdf.least), shift(cdf.most)}; });
      const Shape rest{biased.fit(modulus.cut, excess), biased.ends(biased.histogram_.model())};
      if (!context_.fails(rest.fit) && !context_.fails(rest.tails)) {
        shape = rest;
        return bias;
      }
    }
    return {.detectable = shape.fit.detectable};
  }

  /// An empty end is named only if the values fit the law as clamped there, or as cut and scaled.
  void name_a_cut(Shape& shape) const {
    if (shape.tails.statistic <= kLargestTail && histogram_.min() < histogram_.max()) {
      const double low = histogram_.model().below(histogram_.min()).most;
      const double high = histogram_.model().above(histogram_.max()).most;
      const auto cut = [=](Chance cdf) {
        const auto scaled = [&](double p) { return (p - low) / std::max(1 - low - high, 0.5); };
        const double play = (cdf.least < kReachOfCut * low ? low : 0) +
                            (1 - cdf.most < kReachOfCut * high ? high : 0);
        return Chance{std::min(cdf.least - play, scaled(cdf.least)),
                      std::max(cdf.most + play, scaled(cdf.most))};
      };
      if (const Finding rest = allowing(cut).fit(); !context_.fails(rest)) {
        shape.fit = rest;
        return;
      }
    }
    shape.fit.p = std::ranges::min(shape.fit.p, shape.tails.p, {}, &stats::PValue::log10);
    shape.fit.reason = fmt::format("{}, and {}", shape.fit.reason, shape.tails.reason);
    shape.tails.explained_by = Cause::wrong_distribution;
  }

  const TestContext& context_;
  stats::Histogram histogram_;
};

/// The histogram, under a model that lets the missing strays have come from anywhere, and as well
/// the share `moved` of the values that it holds.
stats::Histogram allowing_for_strays(const SampleStatistics& observed,
                                     const stats::Histogram& histogram, double moved) {
  const double missing =
      static_cast<double>(observed.strays.missing) / static_cast<double>(observed.total);
  if (missing == 0 && moved == 0) {
    return histogram;
  }
  return histogram.under(histogram.model().distorted([=](Chance cdf) {
    return Chance{(cdf.least - missing - moved) / (1 - missing),
                  (cdf.most + moved) / (1 - missing)};
  }));
}

bool are_rare(const TestContext& context, std::uint64_t strays) {
  return stats::binomial_at_least(strays, context.observed.total, kRareStrays).value >=
         context.significance_level;
}

/// Whether outliers are only the far end of a sample that is too wide or in the wrong place.
bool outliers_are_misfit(const TestContext& context) {
  const SampleStatistics& observed = context.observed;
  const stats::Model& ideal = context.expected.ideal();
  const std::uint64_t outliers = observed.strays.outliers;
  if (outliers == 0 || outliers == observed.histogram.count()) {
    return outliers > 0;
  }
  const double rarest =
      std::min(1 - ideal.above(observed.least).least, 1 - ideal.below(observed.greatest).least);
  return rarest * static_cast<double>(observed.total) < kRareStrays || !are_rare(context, outliers);
}

}  // namespace

Finding judge_range(const TestContext& context, const Shape& shape) {
  const SampleStatistics& observed = context.observed;
  const Strays& strays = observed.strays;
  if (strays.count == 0) {
    return judge_infinities(context);
  }
  const auto total = static_cast<double>(observed.total);
  // Either tail, and half of the threshold.
  const double chance = 4 * total * context.expected.rarest();
  const bool are_outliers = strays.outliers == strays.count;
  const bool is_misfit = are_outliers && context.fails(shape.fit) && outliers_are_misfit(context);
  return {are_outliers ? stats::PValue{chance, std::log10(chance)} : kImpossible,
          fmt::format("{} of {} values cannot occur; the first, {:.{}g} at index {} of {}, is {}",
                      strays.count, observed.total, strays.value, observed.ones.empty() ? 9 : 20,
                      strays.first.index, call_name(strays.first.stream), describe(strays.kind)),
          static_cast<double>(strays.count) / total, 1 / total,
          is_misfit ? std::optional(Cause::wrong_distribution) : std::nullopt};
}

std::string why_undecided(const TestContext& context, double count) {
  const double threshold = context.significance_level / kTestsOfFit;
  const NullHypothesis& hypothesis = context.expected;
  // A constant at the median is 1/2 from a continuous CDF.
  double needed = 2 * std::log(2 / threshold);
  if (stats::has_atoms(hypothesis.law().distribution)) {
    const double mass = largest_at_first_values(context.observed, [&](double x) {
      return 1 - hypothesis.ideal().below(x).least - hypothesis.ideal().above(x).least;
    });
    // A constant at the commonest value must be unlikely, unless the law has no other value.
    needed = hypothesis.has_one_value()
                 ? 1
                 : std::max(needed, std::log(threshold) / std::log(std::min(mass, 1 - 0x1p-50)));
  } else if (const double mass = coarsest_mass(context); mass > kCoarsestMass) {
    return fmt::format(
        "the values are too coarse: one of them stands for {:.0f}% of the {} distribution's mass",
        100 * mass, hypothesis.law().name);
  }
  if (count >= needed) {
    return "";
  }
  return fmt::format(
      "too few independent values, {:.0f}: it takes {:.0f} to tell the {} distribution from a "
      "constant",
      count, std::ceil(needed), hypothesis.law().name);
}

Shape judge_shape(const TestContext& context, const stats::Histogram& histogram, double weight) {
  const SampleStatistics& observed = context.observed;
  const auto total = static_cast<double>(observed.total);
  const Finding infinities = judge_infinities(context);
  const double excess = context.fails(infinities) ? infinities.statistic : 0;
  const Strays& kept = observed.strays;
  const std::uint64_t outliers = outliers_are_misfit(context) ? 0 : kept.outliers;
  // Many values at a uniform's end must be those that round up to it.
  const std::uint64_t at_end = kept.count - kept.missing - kept.outliers;
  const double moved =
      excess + static_cast<double>(outliers + (are_rare(context, at_end) ? at_end : 0)) / total;
  const auto count = static_cast<double>(histogram.count());

  Shape shape;
  if (count * weight >= 1) {
    shape =
        ShapeTests(context, allowing_for_strays(observed, histogram, moved).weighted(weight)).run();
  }
  shape.fit.undecided = why_undecided(context, std::floor(count * weight));
  if (weight < 1) {
    for (Finding* finding : {&shape.fit, &shape.tails}) {
      finding->reason += fmt::format(", counting each dependent value as {:.2g}", weight);
    }
  }

  // Strays enter no other test, so a waiver of rare ones would otherwise pass any number of them.
  const auto strays = observed.strays.missing + static_cast<std::uint64_t>(excess * total);
  const stats::PValue p = stats::binomial_at_least(strays, observed.total, kRareStrays);
  if (p.value < context.significance_level) {
    shape.fit = {p,
                 fmt::format("only {} of {} values can occur at all", observed.total - strays,
                             observed.total),
                 static_cast<double>(strays) / total, shape.fit.detectable};
  }
  return shape;
}

}  // namespace samebits::conformance
