// Samples large enough to be counted into bins, against a scan of every sorted value.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "rounded_distribution.hpp"
#include "samebits/stats/detail/held_sample.hpp"
#include "samebits/stats/detail/histogram.hpp"
#include "stats/draws.hpp"

namespace samebits::stats {
namespace {

constexpr std::size_t kCount = 70'001;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class HeldVector final : public detail::HeldSample {
 public:
  explicit HeldVector(std::vector<double> values)
      : size_(values.size()), sorted_(std::move(values)) {
    std::erase_if(sorted_, [](double value) { return std::isnan(value); });
    std::ranges::sort(sorted_);
  }

  const std::vector<double>& sorted() const { return sorted_; }
  std::size_t fetched() const { return fetched_; }
  std::uint64_t size() const override { return size_; }

  detail::Tally tally(std::span<const double> edges) const override {
    detail::Tally tally{{}, sorted_.front(), sorted_.back()};
    for (std::size_t bin = 0; bin < edges.size(); ++bin) {
      tally.counts.push_back(start_of(edges, bin + 1) - start_of(edges, bin));
    }
    return tally;
  }

  std::vector<double> fetch(std::span<const double> edges, std::span<const std::uint8_t> wanted,
                            std::uint64_t count) const override {
    std::vector<double> values;
    for (std::size_t bin = edges.size(); bin-- > 0;) {
      if (wanted[bin] != 0) {
        values.insert(values.end(), start_of(edges, bin), start_of(edges, bin + 1));
      }
    }
    EXPECT_EQ(values.size(), count);
    fetched_ += values.size();
    return values;
  }

 private:
  std::vector<double>::const_iterator start_of(std::span<const double> edges,
                                               std::size_t bin) const {
    return bin < edges.size() ? std::ranges::lower_bound(sorted_, edges[bin]) : sorted_.end();
  }

  std::size_t size_;
  std::vector<double> sorted_;
  mutable std::size_t fetched_ = 0;
};

/// D and the lowest value at which it occurs.
std::pair<double, double> scanned(const std::vector<double>& sorted, Format format,
                                  const Distribution& distribution) {
  const auto n = static_cast<double>(sorted.size());
  std::pair best{kInfinity, 0.0};
  for (const auto& expected : RoundedDistribution::all_sound(distribution, Grid(format))) {
    std::pair largest{-1.0, 0.0};
    double rank = 0;
    for (const double x : sorted) {
      const double size =
          std::max((rank + 1) / n - expected.at_most(x), expected.below(x) - rank / n);
      largest = size > largest.first ? std::pair{size, x} : largest;
      ++rank;
    }
    best = largest.first < best.first ? largest : best;
  }
  return best;
}

struct Example {
  std::string name;
  Distribution distribution;
  std::function<double(Draw)> transform;
  Format format = Format::float32;
};

double with_specials(Draw x) {
  const std::vector<double> specials{-kInfinity, kInfinity, std::nan(""), -std::nan(""), -0.0, 0.0};
  const auto pick = static_cast<std::size_t>(x.v * 2000);
  return pick < specials.size() ? specials[pick] : x.cauchy();
}

std::vector<Example> examples() {
  const auto normal = [](Draw x) { return x.normal(); };
  const auto uniform = [](Draw x) { return x.u; };
  return {
      {"uniform", Uniform{}, uniform},
      {"uniform in bfloat16", Uniform{}, uniform, Format::bfloat16},
      {"normal", Normal{}, normal},
      {"normal in float16", Normal{}, normal, Format::float16},
      {"normal in float64", Normal{}, normal, Format::float64},
      {"too wide", Normal{0, 0.9}, normal},
      {"far away", Normal{1e4, 1}, normal},
      {"few floats", Cauchy{1e6, 0.25}, [](Draw x) { return 1e6 + 0.25 * x.cauchy(); }},
      {"every binade", Normal{}, [](Draw x) { return std::pow(2 * x.u - 1, 151) * 1e39; }},
      {"specials", Cauchy{}, with_specials},
      {"specials in float64", Cauchy{}, with_specials, Format::float64},
      {"a spike", Cauchy{}, [](Draw x) { return x.v < 0.01 ? 0.3 : x.cauchy(); }},
      {"constant", Normal{}, [](Draw) { return 1; }},
      {"infinite", Normal{}, [](Draw) { return kInfinity; }},
      {"mask", Bernoulli{0.3}, [](Draw x) { return x.u < 0.3 ? 1 : 0; }},
      {"dice", Randint{0, 6}, [](Draw x) { return std::floor(6 * x.u); }, Format::float64},
      {"too even", Exponential{},
       [i = 0.0](Draw) mutable { return -std::log((++i - 0.5) / kCount); }, Format::float64},
  };
}

std::vector<double> values_of(const Example& example) {
  return draw(kCount, 7, [&](Draw x) { return rounded(example.transform(x), example.format); });
}

TEST(KsBinned, FindsWhatAFullScanFinds) {
  for (const Example& example : examples()) {
    SCOPED_TRACE(example.name);
    const std::vector<double> values = values_of(example);
    const HeldVector held(values);
    std::vector results{ks_test({values, example.format}, example.distribution),
                        detail::ks_test(held, example.format, example.distribution)};
    if (example.format != Format::float64) {
      const std::vector<float> floats(values.begin(), values.end());
      results.push_back(ks_test({floats, example.format}, example.distribution));
    }
    const auto expected = scanned(held.sorted(), example.format, example.distribution);
    for (const KsResult& result : results) {
      EXPECT_EQ(std::pair(result.statistic, result.location), expected);
      EXPECT_EQ(result.count, held.sorted().size());
      EXPECT_EQ(result.nan_count, kCount - result.count);
    }
  }
}

TEST(KsBinned, FetchesLittleOfAHeldSample) {
  const HeldVector normals(draw(kCount, 7, [](Draw x) { return x.normal(); }));
  detail::ks_test(normals, Format::float64, Normal{});
  EXPECT_LT(normals.fetched(), kCount / 4);

  const HeldVector mask(draw(kCount, 7, [](Draw x) { return x.u < 0.3 ? 1.0 : 0.0; }));
  detail::ks_test(mask, Format::float64, Bernoulli{0.3});
  EXPECT_EQ(mask.fetched(), 0);
}

TEST(KsBinned, AHistogramCountsAHeldSampleAsItsValues) {
  const std::vector<double> values = draw(5000, 7, with_specials);
  Histogram direct({Cauchy{}, Format::float64, {}, 64});
  Histogram held = direct;
  direct.add(values);
  held.add(HeldVector(values));
  EXPECT_EQ(held.count(), direct.count());
  EXPECT_EQ(std::pair(held.min(), held.max()), std::pair(direct.min(), direct.max()));
  EXPECT_EQ(held.chi_squared(64).statistic, direct.chi_squared(64).statistic);
}

}  // namespace
}  // namespace samebits::stats
