#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <stdexcept>
#include <variant>
#include <vector>

#include "log_p.hpp"
#include "samebits/stats/ks.hpp"
#include "sort.hpp"

namespace samebits::stats {
namespace {

constexpr double kLargestExactProduct = 1e8;

std::vector<double> sorted(const Sample& sample, std::uint64_t& nan_count) {
  return std::visit(
      [&](auto values) {
        std::vector numbers(values.begin(), values.end());
        std::erase_if(numbers, [](auto value) { return std::isnan(value); });
        sort_numbers(numbers);
        if (numbers.empty()) {
          throw std::invalid_argument("each sample must hold a value that is not NaN");
        }
        nan_count += values.size() - numbers.size();
        return std::vector<double>(numbers.begin(), numbers.end());
      },
      sample.values);
}

/// Gnedenko and Korolyuk: twice the alternating sum over j of C(2n, n - j h) / C(2n, n).
PValue for_equal_counts(std::size_t n, std::size_t h) {
  double log_ratio = 0;
  double log_first = 0;
  double sum = 0;  // In units of the first term.
  for (std::size_t i = 1; i <= n && (i <= h || log_ratio > log_first - 40); ++i) {
    log_ratio += std::log(static_cast<double>(n - i + 1) / static_cast<double>(n + i));
    if (i == h) {
      log_first = log_ratio;
    }
    if (i % h == 0) {
      sum += ((i / h) % 2 == 0 ? -1 : 1) * std::exp(log_ratio - log_first);
    }
  }
  return from_log(log_first + std::log(2 * sum));
}

/// The share of the lattice paths to (n, m) that touch |i m - j n| >= gap. Counting those, and not
/// the paths that stay inside, keeps a small p accurate.
double share_of_paths_outside(std::size_t n, std::size_t m, double gap) {
  std::vector<double> outside(m + 1, 0);
  for (std::size_t i = 0; i <= n; ++i) {
    for (std::size_t j = 0; j <= m; ++j) {
      const auto row = static_cast<double>(i);
      const auto column = static_cast<double>(j);
      if (std::abs(row * static_cast<double>(m) - column * static_cast<double>(n)) >= gap) {
        outside[j] = 1;
      } else if (j > 0) {
        outside[j] = (row * outside[j] + column * outside[j - 1]) / (row + column);
      }
    }
  }
  return outside[m];
}

PValue two_sample_p_value(std::size_t n, std::size_t m, double d) {
  const auto first = static_cast<double>(n);
  const auto second = static_cast<double>(m);
  if (d == 0) {
    return {};
  }
  if (n == m) {
    return for_equal_counts(n, static_cast<std::size_t>(std::round(d * first)));
  }
  if (first * second <= kLargestExactProduct) {
    const double p = share_of_paths_outside(n, m, std::round(d * first * second));
    if (p > 1e-300) {
      return from_log(std::log(p));
    }
  }
  // One of the two must be its share of d away from the true CDF: Massart's bound for each.
  const double z = d / (1 / std::sqrt(first) + 1 / std::sqrt(second));
  return from_log(2 * std::numbers::ln2 - 2 * z * z);
}

}  // namespace

KsResult ks_test(const Sample& first, const Sample& second) {
  KsResult result;
  const std::vector<double> a = sorted(first, result.nan_count);
  const std::vector<double> b = sorted(second, result.nan_count);
  result.count = a.size() + b.size();
  result.location = std::min(a.front(), b.front());
  const auto share_up_to = [](const std::vector<double>& values, std::size_t& index, double x) {
    while (index < values.size() && values[index] <= x) {
      ++index;
    }
    return static_cast<double>(index) / static_cast<double>(values.size());
  };
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const double x = std::min(a[i], b[j]);
    const double distance = std::abs(share_up_to(a, i, x) - share_up_to(b, j, x));
    if (distance > result.statistic) {
      result.statistic = distance;
      result.location = x;
    }
  }
  result.p = two_sample_p_value(a.size(), b.size(), result.statistic);
  return result;
}

}  // namespace samebits::stats
