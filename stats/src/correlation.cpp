#include "samebits/stats/detail/correlation.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <stdexcept>
#include <unsupported/Eigen/FFT>
#include <utility>

#include "bins.hpp"
#include "log_p.hpp"
#include "require.hpp"

namespace samebits::stats {
namespace {

/// A row for each value, and a column for each Score.
using Scores = Eigen::Map<const Eigen::MatrixX2d>;

constexpr std::array kScores{Score::rank, Score::magnitude};

// Where each sum starts in Correlations::Sums.
constexpr std::size_t kPairs = 0;
constexpr std::size_t kFirst = 1;
constexpr std::size_t kSecond = 3;
constexpr std::size_t kFirstSquares = 5;
constexpr std::size_t kSecondSquares = 7;
constexpr std::size_t kProducts = 9;

/// Pairs are summed in blocks that stay in the cache while every lag passes over them.
constexpr Eigen::Index kBlock = 2048;
constexpr int kBets = 16;
constexpr double kOverwhelmingLog10 = -150;

double rank_of(const detail::Bins& bins, std::size_t bin) {
  return (middle(bins.envelope[bin]) + middle(bins.envelope[bin + 1]) - 1) / 2;
}

/// Each product's second factor is drawn after its first, so by Bernstein's inequality
/// exp(t sum - t^2 variance / (2 (1 - t largest / 3))) has a mean of at most 1, for any fixed t.
/// The best of kBets values of t, of either sign, gives the bound.
double log_bernstein_bound(double sum, double variance, double typical_variance, double largest) {
  double best = 0;
  double t = std::min(128 / std::sqrt(typical_variance), 2.9 / largest);
  for (int bet = 0; bet < kBets; ++bet) {
    best = std::max(best, t * sum - t * t * variance / (2 * (1 - t * largest / 3)));
    t /= std::numbers::sqrt2;
  }
  return std::log(2.0 * kBets) - best;
}

}  // namespace

Correlations::Scale Correlations::scale_for(const Model& model, Score score) {
  const detail::Bins& bins = model.bins();
  Scale scale{std::vector<double>(bins.size())};
  double centre = 0;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const double rank = rank_of(bins, bin);
    scale.of_bin[bin] = score == Score::rank ? rank : 2 * std::abs(rank);
    centre += bins.probability(bin, bin + 1) * scale.of_bin[bin];
  }
  double before = 0;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const double value = scale.of_bin[bin] -= centre;
    // The mass that the tolerance lets pass this edge, either way.
    const double play = (bins.envelope[bin].most - bins.envelope[bin].least) / 2;
    scale.largest = std::max(scale.largest, std::abs(value));
    scale.mean += play * std::abs(value - before);
    scale.mean_square += bins.probability(bin, bin + 1) * value * value +
                         play * std::abs(value * value - before * before);
    before = value;
  }
  return scale;
}

Correlations::Correlations(Model model, std::vector<std::int64_t> lags)
    : model_(std::move(model)),
      lags_(std::move(lags)),
      scales_{scale_for(model_, Score::rank), scale_for(model_, Score::magnitude)},
      sums_(lags_.size()) {}

std::vector<double> Correlations::scores_of(std::span<const double> values) const {
  const std::vector<std::uint32_t> found = model_.bins().locate(values);
  std::vector<double> scores(2 * values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      scores[i] = scales_[0].of_bin[found[i]];
      scores[values.size() + i] = scales_[1].of_bin[found[i]];
    }
  }
  return scores;
}

void Correlations::add_scores(std::span<const double> first, std::span<const double> second) {
  const Scores left(first.data(), std::ssize(first) / 2, 2);
  const Scores right(second.data(), std::ssize(second) / 2, 2);
  for (Eigen::Index block = 0; block < left.rows(); block += kBlock) {
    for (std::size_t k = 0; k < lags_.size(); ++k) {
      const Eigen::Index start = std::max<Eigen::Index>(block, -lags_[k]);
      const Eigen::Index pairs =
          std::min<Eigen::Index>({block + kBlock, left.rows(), right.rows() - lags_[k]}) - start;
      if (pairs <= 0) {
        continue;
      }
      const auto a = left.middleRows(start, pairs);
      const auto b = right.middleRows(start + lags_[k], pairs);
      Eigen::Map<Eigen::RowVectorXd> sums(sums_[k].data(), std::tuple_size_v<Sums>);
      sums(kPairs) += static_cast<double>(pairs);
      sums.segment<2>(kFirst) += a.colwise().sum();
      sums.segment<2>(kSecond) += b.colwise().sum();
      sums.segment<2>(kFirstSquares) += a.colwise().squaredNorm();
      sums.segment<2>(kSecondSquares) += b.colwise().squaredNorm();
      Eigen::Map<Eigen::Matrix2d>(&sums_[k][kProducts]) += a.transpose().lazyProduct(b);
    }
  }
}

void Correlations::add(std::span<const double> values) {
  for (const std::int64_t lag : lags_) {
    require(lag > 0, "a lag within one stream", "positive", static_cast<double>(lag));
  }
  const std::vector<double> scores = scores_of(values);
  add_scores(scores, scores);
}

void Correlations::add(std::span<const double> first, std::span<const double> second) {
  add_scores(scores_of(first), scores_of(second));
}

void Correlations::merge(const Correlations& other) {
  detail::require_same_bins(model_, other.model_);
  if (lags_ != other.lags_) {
    throw std::invalid_argument("only correlations at the same lags can be merged");
  }
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    std::ranges::transform(sums_[k], other.sums_[k], sums_[k].begin(), std::plus{});
  }
}

CorrelationResult Correlations::at(std::int64_t lag, Score first, Score second) const {
  const auto position = std::ranges::find(lags_, lag);
  require(position != lags_.end(), "lag", "one of those given", static_cast<double>(lag));
  const Sums& sums = sums_[position - lags_.begin()];
  const auto i = static_cast<std::size_t>(first);
  const auto j = static_cast<std::size_t>(second);
  const double n = sums[kPairs];
  CorrelationResult result{lag, first, second, static_cast<std::uint64_t>(n)};

  const auto about_means = [&](double products, std::size_t a, std::size_t b) {
    return products - sums.at(a) * sums.at(b) / n;
  };
  const double squares = sums.at(kFirstSquares + i);
  const double products = sums.at(kProducts + i + 2 * j);
  const double covariance = about_means(products, kFirst + i, kSecond + j);
  const double spread = about_means(squares, kFirst + i, kFirst + i) *
                        about_means(sums.at(kSecondSquares + j), kSecond + j, kSecond + j);
  if (n < 2 || spread < 1e-18 * n * n) {
    return result;
  }
  result.coefficient = std::clamp(covariance / std::sqrt(spread), -1.0, 1.0);
  const double z = std::abs(result.coefficient) * std::sqrt(n / 2);
  result.approximate_p = from_log(z < 26 ? std::log(std::erfc(z)) : -z * z);

  // The bound is for `products`. Taking the smaller of the two keeps it, and keeps a wrong
  // distribution, which moves both means, from passing for a correlation.
  const Scale& a = scales_.at(i);
  const Scale& b = scales_.at(j);
  const double sum =
      std::min(std::abs(products), std::abs(covariance)) - b.mean * std::sqrt(n * squares);
  result.p = smallest_of(
      lags_.size() * kScores.size() * kScores.size(),
      from_log(log_bernstein_bound(sum, squares * b.mean_square, n * a.mean_square * b.mean_square,
                                   a.largest * b.largest)));
  return result;
}

CorrelationResult Correlations::strongest() const {
  const auto order = [](const CorrelationResult& result) {
    return std::pair(result.p.log10, result.approximate_p.log10);
  };
  CorrelationResult best = lags_.empty() ? CorrelationResult{} : at(lags_.front());
  for (const std::int64_t lag : lags_) {
    for (const Score first : kScores) {
      for (const Score second : kScores) {
        best = std::ranges::min(best, at(lag, first, second), {}, order);
      }
    }
  }
  // A mirrored stream shows in both scores alike, and only the ranks have its sign.
  if (best.p.log10 < kOverwhelmingLog10) {
    const CorrelationResult ranks = at(best.lag);
    return ranks.p.log10 < 0.9 * best.p.log10 ? ranks : best;
  }
  return best;
}

double Correlations::detectable(double threshold) const {
  double pairs = 0;
  for (const Sums& sums : sums_) {
    pairs = std::max(pairs, sums[kPairs]);
  }
  if (pairs == 0) {
    return 1;
  }
  const Scale& rank = scales_[0];
  const double evidence = std::log(8.0 * kBets * static_cast<double>(lags_.size()) / threshold);
  return std::min(1.0, std::sqrt(2 * evidence / pairs) + rank.mean / std::sqrt(rank.mean_square) +
                           evidence * rank.largest * rank.largest / (3 * pairs * rank.mean_square));
}

std::int64_t likeliest_lag(const Model& model, std::span<const double> first,
                           std::span<const double> second, std::int64_t least_lag) {
  const std::size_t size = std::bit_ceil(first.size() + second.size() + 4);
  Eigen::FFT<double> fft({}, Eigen::FFT<double>::HalfSpectrum);
  const auto spectrum_of = [&](std::span<const double> values) {
    std::vector<double> ranks(size, 0);
    std::ranges::transform(model.bins().locate(values), ranks.begin(),
                           [&](std::uint32_t bin) { return rank_of(model.bins(), bin); });
    std::vector<std::complex<double>> spectrum;
    fft.fwd(spectrum, ranks);
    return spectrum;
  };
  std::vector<std::complex<double>> product = spectrum_of(first);
  std::ranges::transform(product, spectrum_of(second), product.begin(),
                         [](auto a, auto b) { return std::conj(a) * b; });
  std::vector<double> sums;
  fft.inv(sums, product);

  std::pair<double, std::int64_t> best{0, least_lag};
  for (auto lag = std::max(least_lag, 1 - std::ssize(first)); lag < std::ssize(second); ++lag) {
    const auto pairs =
        std::min(std::ssize(first), std::ssize(second) - lag) + std::min<std::int64_t>(lag, 0);
    const double sum = sums[static_cast<std::size_t>(lag) & (size - 1)];
    best = std::max(best, {sum * sum / static_cast<double>(pairs), lag});
  }
  return best.second;
}

}  // namespace samebits::stats
