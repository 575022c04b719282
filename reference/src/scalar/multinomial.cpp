// multinomial_out and the CUDA kernels behind it (PyTorch 2.11).

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "fill/inputs.hpp"
#include "scalar/rows.hpp"
#include "scalar/samplers.hpp"
#include "scalar/torch_sums.hpp"

namespace samebits::scalar {
namespace {

[[noreturn]] void refuse_row(std::uint64_t row, const std::string& reason) {
  throw std::invalid_argument("in row " + std::to_string(row) + " of the input weights, " + reason);
}

std::vector<double> weights_of(const detail::WholePlan& plan, std::uint64_t row, DType dtype) {
  const detail::Input& input = plan.inputs.front();
  std::vector<double> weights(input.view.shape().back());
  read_input(input, row * weights.size(), std::span(weights));
  for (double& weight : weights) {
    weight = held_as(weight, dtype);
  }
  if (const double largest = std::ranges::max(weights); largest == 0 || !is_finite(largest)) {
    refuse_row(row, (largest == 0 ? "all are 0 in " : "one is beyond the range of ") +
                        std::string(name_of(dtype)));
  }
  return weights;
}

struct Entrant {
  double score;
  std::uint64_t category;
};

/// What topk's radix selection gathers: those above the k-th score in their order, and then the
/// first of those that equal it. It goes by the bits, so -0 is below 0.
std::vector<Entrant> gathered(std::span<const double> scores, std::size_t k) {
  std::vector<std::int64_t> keys(scores.size());
  const auto key_of = [](double score) { return static_cast<std::int64_t>(bits_of(score)); };
  std::ranges::transform(scores, keys.begin(), key_of);
  std::ranges::nth_element(keys, keys.begin() + static_cast<std::ptrdiff_t>(k) - 1, std::greater{});
  std::vector<Entrant> top;
  for (const bool ties : {false, true}) {
    for (std::size_t i = 0; i < scores.size() && top.size() < k; ++i) {
      if (ties ? key_of(scores[i]) == keys[k - 1] : key_of(scores[i]) > keys[k - 1]) {
        top.push_back({scores[i], i});
      }
    }
  }
  return top;
}

/// Batcher's bitonic network as bitonicSortKVInPlace has it, which is not stable.
constexpr std::size_t kNetworkSize = 32;

void sort_by_network(std::vector<Entrant>& top) {
  constexpr double kAbsent = -1;
  std::array<Entrant, kNetworkSize> wires{};
  wires.fill({kAbsent, 0});
  std::ranges::copy(top, wires.begin());
  for (std::size_t size = 2; size <= kNetworkSize; size *= 2) {
    for (std::size_t stride = size / 2; stride > 0; stride /= 2) {
      for (std::size_t a = 0; a < kNetworkSize; a = (a + 1 + (stride & (a + 1)))) {
        const std::size_t b = a + stride;
        const bool in_order = wires[a].score > wires[b].score || wires[b].score == kAbsent;
        if (in_order == ((a & size) != 0)) {
          std::swap(wires[a], wires[b]);
        }
      }
    }
  }
  std::copy_n(wires.begin(), top.size(), top.begin());
}

/// The `k` best, as argmax or topk gives them.
std::vector<Entrant> best_of(std::span<const double> scores, std::size_t k) {
  if (k == 1) {
    const auto best = std::ranges::max_element(scores);
    return {{*best, static_cast<std::uint64_t>(best - scores.begin())}};
  }
  std::vector<Entrant> top = gathered(scores, k);
  if (k <= kNetworkSize) {
    sort_by_network(top);
  } else {
    std::ranges::stable_sort(top, std::greater{}, &Entrant::score);
  }
  return top;
}

bool has_ties(const std::vector<Entrant>& top, std::span<const double> scores) {
  return std::ranges::adjacent_find(top, {}, &Entrant::score) != top.end() ||
         std::ranges::count(scores, top.back().score) > 1;
}

constexpr std::size_t kInDoubt = SIZE_MAX;

/// binarySearchForMultinomial. The sums need not rise, so no other search will do. The place is in
/// doubt if the bounds on some sum lie on both sides of `u`.
std::size_t place_among(double u, std::span<const double> low, std::span<const double> high) {
  std::size_t first = 0;
  bool is_in_doubt = false;
  // Without branches, which a random u would mispredict at every step.
  for (std::size_t size = low.size(); size > 0;) {
    const std::size_t half = size / 2;
    const std::size_t is_beyond = high[first + half] < u ? 1 : 0;
    is_in_doubt |= (low[first + half] < u ? 1U : 0U) > is_beyond;
    first += is_beyond * (half + 1);
    size = half - (is_beyond & ~size);
  }
  return is_in_doubt ? kInDoubt : first;
}

/// The places of 0, 1/n, 2/n and so on past 1. If two searches end in one place, so does that for
/// any number between them.
std::vector<std::size_t> guide_table(std::size_t n, std::span<const double> low,
                                     std::span<const double> high) {
  std::vector<std::size_t> places(n + 2);
  for (std::size_t i = 0; i < places.size(); ++i) {
    places[i] = place_among(static_cast<double>(i) / static_cast<double>(n), low, high);
  }
  return places;
}

/// The weights over their sum.
std::vector<double> shares_of(std::vector<double> shares, std::uint64_t row, DType dtype) {
  const double sum = block_sum(shares, dtype);
  if (!is_finite(sum)) {
    refuse_row(row, "the sum is beyond the range of " + std::string(name_of(dtype)));
  }
  for (double& share : shares) {
    share = held_as(share / sum, dtype);
  }
  return shares;
}

/// For each category, the nearest up to it whose share is not 0, or else the first.
std::vector<std::size_t> last_possible_of(std::span<const double> shares) {
  std::vector<std::size_t> last(shares.size());
  for (std::size_t i = 1; i < shares.size(); ++i) {
    last[i] = shares[i] != 0 ? i : last[i - 1];
  }
  return last;
}

}  // namespace

std::vector<std::uint64_t> compute(const detail::TorchRace& race, const detail::WholePlan& plan,
                                   Rows rows, Execution execution) {
  const Recipe& exponentials = plan.sources.front();
  const DType dtype = exponentials.dtype();
  const std::size_t categories = exponentials.shape().back();
  std::vector<double> times = drawn_rows(exponentials, rows, categories, execution);
  std::vector<std::uint64_t> samples;
  for (std::uint64_t row = rows.first; row < rows.last; ++row) {
    const auto scores = std::span(times).subspan((row - rows.first) * categories, categories);
    std::ranges::transform(
        weights_of(plan, row, race.weights), scores, scores.begin(),
        [=](double weight, double time) { return held_as(weight / time, dtype); });
    const std::vector<Entrant> top = best_of(scores, plan.row_length);
    if (race.ties_are_open && has_ties(top, scores)) {
      refuse_row(row,
                 "some of the drawn categories tie, and this release may give so many rows to a "
                 "top-k kernel that orders ties by timing");
    }
    std::ranges::transform(top, std::back_inserter(samples), &Entrant::category);
  }
  return samples;
}

std::vector<std::uint64_t> compute(const detail::TorchInversion& inversion,
                                   const detail::WholePlan& plan, Rows rows,
                                   Execution /*execution*/) {
  using detail::TorchInversion;
  std::vector<std::uint64_t> samples;
  samples.reserve((rows.last - rows.first) * plan.row_length);
  for (std::uint64_t row = rows.first; row < rows.last; ++row) {
    const std::vector<double> shares =
        shares_of(weights_of(plan, row, inversion.weights), row, inversion.dtype);
    const std::vector<std::size_t> last_possible = last_possible_of(shares);
    const auto [low, or_higher] =
        inversion.chunk == 0 ? device_scan(shares, inversion.dtype)
                             : ScanBounds{row_scan(shares, inversion.chunk, inversion.dtype), {}};
    const std::span<const double> high = or_higher.empty() ? low : or_higher;
    // A power of two, so that a uniform's cell is exact.
    const std::size_t cells =
        std::bit_ceil(std::min<std::uint64_t>(plan.row_length / 16, 32 * shares.size()));
    const std::vector<std::size_t> guide = guide_table(cells, low, high);
    for (std::uint64_t j = 0; j < plan.row_length; ++j) {
      curand::State state(curand::Generator::philox, inversion.seed,
                          row % TorchInversion::kRowsAtOnce * inversion.threads + j,
                          inversion.offset + 4 * (row / TorchInversion::kRowsAtOnce));
      const double u = inversion.draws_doubles
                           ? curand_uniform<double>({state.word(), state.word()}, 0)
                           : held_as(state.uniform(), inversion.dtype);
      const auto cell = static_cast<std::size_t>(u * static_cast<double>(cells));
      const bool is_known = guide[cell] == guide[cell + 1] && guide[cell] != kInDoubt;
      const std::size_t place = is_known ? guide[cell] : place_among(u, low, high);
      if (place == kInDoubt) {
        throw std::invalid_argument(
            "sample " + std::to_string(j) +
            " can differ from run to run on the GPU: PyTorch adds up a single row of so many "
            "weights in an order that depends on timing, and this sample lies within the rounding "
            "of that sum; several rows have a fixed order, and float64 leaves almost no doubt");
      }
      samples.push_back(last_possible[std::min(place, shares.size() - 1)]);
    }
  }
  return samples;
}

}  // namespace samebits::scalar
