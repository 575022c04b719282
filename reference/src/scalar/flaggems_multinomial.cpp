// multinomial (FlagGems 5.3.4) with the package's operators enabled, as Triton 3.6 compiles it.

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <string>

#include "fill/inputs.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/rows.hpp"

namespace samebits::scalar {
namespace {

using detail::FlagGemsInversion;
using Floats = std::vector<float>;

constexpr std::size_t kWarpThreads = 32;
constexpr std::size_t kProgramThreads = 128;

Floats flaggems_weights(const detail::WholePlan& plan, std::uint64_t row, DType dtype) {
  const std::uint64_t categories = plan.inputs[0].view.shape().back();
  Floats weights(categories);
  read_input(plan.inputs[0], row * categories, std::span(weights));
  for (float& weight : weights) {
    weight = narrowed(weight, dtype);
    if (!(weight >= 0) || !is_finite(weight)) {
      throw std::invalid_argument(
          "each weight must be finite in its dtype and not negative, unlike one in row " +
          std::to_string(row));
    }
  }
  return weights;
}

float butterfly_sum(std::span<float> terms) {
  for (std::size_t half = terms.size() / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) {
      terms[i] += terms[i + half];
    }
  }
  return terms[0];
}

/// tl.sum of a tile: each thread's own elements in turn, then each warp, then the four warps.
float tile_sum(std::span<const float> tile) {
  std::array<float, kProgramThreads> threads{};
  for (std::size_t i = 0; i < tile.size(); ++i) {
    threads[i % kProgramThreads] += tile[i];
  }
  std::array<float, kProgramThreads / kWarpThreads> warps{};
  for (std::size_t n = 0; n < warps.size(); ++n) {
    warps[n] = butterfly_sum(std::span(threads).subspan(n * kWarpThreads, kWarpThreads));
  }
  return butterfly_sum(warps);
}

/// tl.cumsum of a tile: Hillis and Steele's scan in each warp, and the warps' totals in turn.
void scan_tile(std::span<float> tile) {
  float before = 0;
  for (std::size_t first = 0; first < tile.size(); first += kWarpThreads) {
    const auto warp = tile.subspan(first, std::min(kWarpThreads, tile.size() - first));
    for (std::size_t distance = 1; distance < kWarpThreads; distance *= 2) {
      for (std::size_t i = warp.size(); i-- > distance;) {
        warp[i] += warp[i - distance];
      }
    }
    std::ranges::transform(warp, warp.begin(), [&](float x) { return before + x; });
    before = warp.back();
  }
}

/// block_cumsum_kernel. It returns the sum, which need not be the last of the running ones.
float scan_chunk(std::span<float> chunk, DType dtype) {
  float sum = 0;
  for (std::size_t first = 0; first < chunk.size(); first += FlagGemsInversion::kTile) {
    const auto tile =
        chunk.subspan(first, std::min<std::size_t>(FlagGemsInversion::kTile, chunk.size() - first));
    const float own = tile_sum(tile);
    scan_tile(tile);
    std::ranges::transform(tile, tile.begin(), [&](float x) { return narrowed(x + sum, dtype); });
    sum += own;
  }
  return sum;
}

/// normed_cumsum. With several chunks, `rows` are all the tensor's.
void to_cdfs(std::vector<Floats>& rows, std::uint64_t chunks, DType dtype) {
  constexpr std::size_t kTile = FlagGemsInversion::kTile;
  const std::size_t length = rows.front().size();
  const std::size_t in_chunk = ((length - 1) / kTile / chunks + 1) * kTile;
  Floats starts;
  Floats totals;
  for (Floats& row : rows) {
    Floats sums(chunks);
    for (std::size_t first = 0; first < length; first += in_chunk) {
      sums[first / in_chunk] =
          scan_chunk(std::span(row).subspan(first, std::min(in_chunk, length - first)), dtype);
    }
    Floats running = sums;
    scan_chunk(running, DType::float32);
    std::ranges::transform(running, sums, std::back_inserter(starts), std::minus{});
    totals.push_back(running.back());
  }
  // block_update_kernel steps from row to row by the number of rows, in place of that of chunks.
  const std::size_t step = chunks == 1 ? 1 : rows.size();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < length; ++i) {
      rows[row][i] =
          narrowed(gpu::fdiv(rows[row][i] + starts[row * step + i / in_chunk], totals[row]), dtype);
    }
  }
}

/// multinomial_with_replacement. The CDF need not be monotonic, so this is its very search.
std::uint64_t bisected(const Floats& cdf, float u, bool is_nudged) {
  u = is_nudged ? min(u + 1e-4F, 0.9999F) : u;
  std::uint64_t start = 0;
  for (std::uint64_t end = cdf.size() - 1; start < end;) {
    const std::uint64_t middle = std::midpoint(start, end);
    if (is_nudged ? cdf[middle] < u : cdf[middle] <= u) {
      start = middle + 1;
    } else {
      end = middle;
    }
  }
  return start;
}

}  // namespace

std::vector<std::uint64_t> compute(const detail::FlagGemsRace& race, const detail::WholePlan& plan,
                                   Rows rows, Execution execution) {
  std::vector<std::uint64_t> samples;
  for (std::uint64_t row = rows.first; row < rows.last; ++row) {
    Floats scores = flaggems_weights(plan, row, race.weights);
    const std::vector<double> times =
        drawn_rows(plan.sources[0], {row, row + 1}, scores.size(), execution);
    std::ranges::transform(scores, times, scores.begin(), [&](float weight, double time) {
      return race.has_floor ? gpu::fdiv(max(weight, 1e-12F), static_cast<float>(time))
                            : narrowed(gpu::fdiv(weight, static_cast<float>(time)), race.weights);
    });
    std::vector<std::uint64_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    const auto end = order.begin() + static_cast<std::ptrdiff_t>(plan.row_length);
    std::partial_sort(order.begin(), end, order.end(), [&](std::uint64_t a, std::uint64_t b) {
      return std::pair(scores[b], a) < std::pair(scores[a], b);
    });
    samples.insert(samples.end(), order.begin(), end);
  }
  return samples;
}

std::vector<std::uint64_t> compute(const FlagGemsInversion& inversion,
                                   const detail::WholePlan& plan, Rows rows,
                                   Execution /*execution*/) {
  const std::uint64_t first = rows.first * plan.row_length;
  const std::uint64_t last = rows.last * plan.row_length;
  std::vector<Floats> cdfs;
  for (std::uint64_t row = first / inversion.samples; row < last / inversion.samples; ++row) {
    cdfs.push_back(flaggems_weights(plan, row, inversion.weights));
  }
  to_cdfs(cdfs, inversion.chunks, inversion.weights);
  std::vector<std::uint64_t> samples;
  for (std::uint64_t i = first; i < last; ++i) {
    const auto block = flaggems_block(inversion.seed, detail::low_half(inversion.offset + i),
                                      detail::high_half(inversion.offset));
    samples.push_back(bisected(cdfs[(i - first) / inversion.samples],
                               uint_to_uniform_float(block[0]), inversion.is_nudged));
  }
  return samples;
}

}  // namespace samebits::scalar
