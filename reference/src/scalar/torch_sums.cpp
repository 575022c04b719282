#include "scalar/torch_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "samebits/detail/interruption.hpp"

namespace samebits::scalar {
namespace {

using Sums = std::vector<double>;

constexpr std::size_t kWarp = 32;

struct Add {
  DType dtype;
  double operator()(double a, double b) const { return held_as(a + b, dtype); }
};

/// Adds the upper half to the lower until `size` are left.
void fold_halves(Sums& sums, std::size_t size, Add add) {
  while (sums.size() > size) {
    const std::size_t half = sums.size() / 2;
    std::transform(sums.data(), &sums[half], &sums[half], sums.data(), add);
    sums.resize(half);
  }
}

/// Adds neighbours in pairs until one is left.
void fold_pairs(Sums& sums, Add add) {
  for (; sums.size() > 1; sums.resize(sums.size() / 2)) {
    for (std::size_t i = 0; i < sums.size() / 2; ++i) {
      sums[i] = add(sums[2 * i], sums[2 * i + 1]);
    }
  }
}

// Reduce.cuh

/// What thread number `thread` of `threads` adds up. It has an accumulator for each element of a
/// vector, or else four that take turns.
double thread_sum(std::span<const double> row, std::uint64_t position, std::size_t thread,
                  std::size_t threads, std::size_t vector, Add add) {
  std::array<double, 8> sums{};
  std::size_t used = vector;
  if (vector == 1) {
    for (std::size_t turn = 0, i = thread; i < row.size(); ++turn, i += threads) {
      sums[turn % 4] = add(sums[turn % 4], row[i]);
      used = std::min<std::size_t>(turn + 1, 4);
    }
  } else {
    // The first threads take one each of the elements before and after the aligned vectors.
    if (const std::size_t shift = position % vector; shift > 0) {
      sums[0] = shift <= thread && thread < vector ? row[thread - shift] : 0;
      row = row.subspan(vector - shift);
    }
    for (std::size_t i = thread * vector; i + vector <= row.size(); i += threads * vector) {
      std::transform(&row[i], &row[i] + vector, sums.data(), sums.data(), add);
    }
    if (thread < row.size() % vector) {
      sums[0] = add(sums[0], row[row.size() / vector * vector + thread]);
    }
  }
  return std::accumulate(sums.data() + 1, sums.data() + used, sums[0], add);
}

/// The total of a block's threads, whose lines of `width` lie one after another.
double lines_first(const Sums& threads, std::size_t width, Add add) {
  Sums lines;
  for (auto first = threads.begin(); first != threads.end();
       first += static_cast<std::ptrdiff_t>(width)) {
    Sums line(first, first + static_cast<std::ptrdiff_t>(width));
    fold_halves(line, 1, add);
    lines.push_back(line.front());
  }
  fold_halves(lines, 1, add);
  return lines.front();
}

double columns_first(Sums threads, const detail::Reduction& order, Add add) {
  fold_halves(threads, std::min<std::size_t>(order.width, kWarp), add);
  if (order.lines_first) {
    fold_halves(threads, 1, add);
  } else {
    fold_pairs(threads, add);
  }
  return threads.front();
}

// CUB's DeviceScan, with the tiles that it gives to an operator that it does not know.

constexpr std::size_t kScanThreads = 128;

std::size_t items_per_thread(DType dtype) { return 60 / size_of(dtype); }

/// What precedes each thread's items within a tile, and last the tile's total.
Sums thread_prefixes(std::span<const double> tile, Add add) {
  const std::size_t items = items_per_thread(add.dtype);
  Sums prefixes{0};
  for (std::size_t warp = 0; warp < kScanThreads; warp += kWarp) {
    std::array<double, kWarp> lanes{};
    for (std::size_t i = warp * items; i < std::min((warp + kWarp) * items, tile.size()); ++i) {
      lanes[i / items - warp] = add(lanes[i / items - warp], tile[i]);
    }
    // Kogge and Stone's scan.
    for (std::size_t distance = 1; distance < kWarp; distance *= 2) {
      for (std::size_t lane = kWarp - 1; lane >= distance; --lane) {
        lanes[lane] = add(lanes[lane - distance], lanes[lane]);
      }
    }
    const double before = prefixes.back();
    for (const double lane : lanes) {
      prefixes.push_back(add(before, lane));
    }
  }
  return prefixes;
}

/// A tile's look-back. A warp reads the 32 tiles before it and adds them in pairs, up to the
/// nearest that knows its running total. If none does, it goes on to the next 32.
class LookBack {
 public:
  explicit LookBack(Add add) : add_(add) {}

  /// The least and the greatest sum of the tiles so far that the next one can arrive at.
  std::array<double, 2> bounds() const {
    if (running_.empty()) {
      return {0, 0};
    }
    detail::interruption_point(running_.size());
    const std::size_t last = running_.size() - 1;
    std::array<double, 2> found{std::numeric_limits<double>::infinity(), 0};
    double windows = 0;
    for (std::size_t back = 0; back <= last; ++back) {
      const std::size_t lane = back % kWarp;
      if (lane == 0 && back > 0) {
        windows = add_(windows, trees_[last - back + kWarp].back());
      }
      auto [low, high] = running_[last - back];
      for (std::size_t rest = lane; rest != 0; rest &= rest - 1) {
        const double tree =
            trees_[last - back + lane - (rest & (rest - 1))][std::countr_zero(rest)];
        low = add_(low, tree);
        high = add_(high, tree);
      }
      // Rounding is monotonic, so the bounds of a sum are the sums of the bounds.
      found = {std::min(found[0], add_(windows, low)), std::max(found[1], add_(windows, high))};
    }
    return found;
  }

  void append(double total, std::array<double, 2> before) {
    Trees trees{total};
    for (std::size_t level = 0; level + 1 < trees.size() && trees_.size() >> level > 0; ++level) {
      trees[level + 1] = add_(trees[level], trees_[trees_.size() - (1U << level)][level]);
    }
    trees_.push_back(trees);
    running_.push_back({add_(before[0], total), add_(before[1], total)});
  }

 private:
  /// The pairwise sums of the totals of the 1, 2, 4, ... 32 tiles that end with one.
  using Trees = std::array<double, 6>;

  Add add_;
  std::vector<Trees> trees_;
  std::vector<std::array<double, 2>> running_;
};

void scan_tile(std::span<const double> tile, const Sums& prefixes, double before, Add add,
               Sums& out) {
  const std::size_t items = items_per_thread(add.dtype);
  for (std::size_t i = 0; i < tile.size(); ++i) {
    out.push_back(add(i % items == 0 ? add(before, prefixes[i / items]) : out.back(), tile[i]));
  }
}

}  // namespace

double row_sum(std::span<const double> row, std::uint64_t position, const detail::Reduction& order,
               DType dtype) {
  const Add add{dtype == DType::float64 ? dtype : DType::float32};
  const std::size_t size = std::size_t{order.width} * order.height;
  Sums threads(size);
  Sums blocks(size);
  for (std::size_t block = 0; block < order.blocks; ++block) {
    for (std::size_t thread = 0; thread < size; ++thread) {
      threads[thread] =
          thread_sum(row, position, block * size + thread, order.blocks * size, order.vector, add);
    }
    blocks[block % size] =
        add(blocks[block % size], order.lines_first ? lines_first(threads, order.width, add)
                                                    : columns_first(threads, order, add));
  }
  return held_as(order.blocks == 1 ? blocks[0] : columns_first(blocks, order, add), dtype);
}

double block_sum(std::span<const double> row, DType dtype) {
  const Add add{dtype};
  // Idle threads hold 0, which changes no sum.
  Sums threads(std::clamp(std::bit_ceil(row.size()), kWarp, kWarp * kWarp));
  for (std::size_t i = 0; i < row.size(); ++i) {
    threads[i % threads.size()] = add(threads[i % threads.size()], row[i]);
  }
  return lines_first(threads, kWarp, add);
}

std::vector<double> row_scan(std::span<const double> row, std::size_t chunk, DType dtype) {
  const Add add{dtype};
  Sums sums(row.begin(), row.end());
  for (std::size_t first = 0; first < sums.size(); first += chunk) {
    const auto items = std::span(sums).subspan(first, std::min(chunk, sums.size() - first));
    items[0] = add(items[0], first == 0 ? 0 : sums[first - 1]);
    // Sklansky's scan: the upper half of each stretch gains the total of the lower.
    for (std::size_t half = 1; half < items.size(); half *= 2) {
      for (std::size_t i = half; i < items.size(); i = (i + 1) | half) {
        items[i] = add(items[i], items[(i & ~(half - 1)) - 1]);
      }
    }
  }
  return sums;
}

ScanBounds device_scan(std::span<const double> row, DType dtype) {
  const Add add{dtype};
  const std::size_t size = kScanThreads * items_per_thread(dtype);
  ScanBounds sums;
  LookBack earlier(add);
  for (std::size_t first = 0; first < row.size(); first += size) {
    const auto tile = row.subspan(first, std::min(size, row.size() - first));
    const Sums prefixes = thread_prefixes(tile, add);
    const std::array<double, 2> before = earlier.bounds();
    scan_tile(tile, prefixes, before[0], add, sums.low);
    scan_tile(tile, prefixes, before[1], add, sums.high);
    earlier.append(prefixes.back(), before);
  }
  return sums;
}

}  // namespace samebits::scalar
