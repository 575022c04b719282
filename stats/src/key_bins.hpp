#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

namespace samebits::stats {

/// Bins that hold similar shares of a sample, and that a value's bits lead to with one look-up.
///
/// Floats are ordered as integer keys. The keys that a probe of the sample spans are cut into equal
/// cells, and each cell into a power of two of bins, by its share of the probe. A probe that
/// misleads makes the bins uneven, but never wrong.
template <typename T>
class KeyBins {
 public:
  /// There are up to 2·`count` bins, and one more for each cell.
  KeyBins(std::span<const T> values, std::size_t count) {
    const std::vector<Key> probe = probe_of(values, count);
    low_ = std::ranges::min(probe);
    high_ = std::ranges::max(probe);
    cell_shift_ = std::max(static_cast<int>(std::bit_width(high_ - low_)) - kCellBits, 0);
    std::vector<std::size_t> shares(((high_ - low_) >> cell_shift_) + 1);
    for (const Key key : probe) {
      ++shares[(key - low_) >> cell_shift_];
    }
    for (const std::size_t share : shares) {
      add_cell(std::min(static_cast<int>(std::bit_width(share)), cell_shift_));
    }
    edges_.front() = -std::numeric_limits<double>::infinity();
  }

  /// The least value of each bin.
  const std::vector<double>& edges() const { return edges_; }

  /// Calls `visit(value, bin)` for each value. A NaN's bin is one past the last.
  template <typename Visit>
  void for_each(std::span<const T> values, Visit visit) const {
    // Short passes over a batch: the first becomes vector code, and no look-up waits for a visit.
    const auto nan_bin = static_cast<std::uint32_t>(edges_.size());
    std::array<Key, kBatch> offsets;
    std::array<std::uint32_t, kBatch> bins;
    for (std::size_t first = 0; first < values.size(); first += kBatch) {
      const std::span batch = values.subspan(first, std::min(kBatch, values.size() - first));
      std::ranges::transform(batch, offsets.begin(), [low = low_, high = high_](T value) {
        return std::min(std::max(key_of(value), low), high) - low;
      });
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Cell cell = cells_[offsets[i] >> cell_shift_];
        bins[i] = cell.base + static_cast<std::uint32_t>(offsets[i] >> cell.shift);
      }
      for (std::size_t i = 0; i < batch.size(); ++i) {
        visit(batch[i], std::isnan(batch[i]) ? nan_bin : bins[i]);
      }
    }
  }

 private:
  using Key = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int kSignPlace = 8 * sizeof(Key) - 1;
  static constexpr Key kSign = Key{1} << kSignPlace;
  static constexpr int kCellBits = 12;
  static constexpr std::size_t kBatch = 256;

  /// A key's bin is base + ((key - low_) >> shift), modulo 2^32.
  struct Cell {
    std::uint32_t base;
    int shift;
  };

  /// Both zeros have one key.
  static Key key_of(T value) {
    const auto bits = std::bit_cast<Key>(value);
    const Key negative = Key{0} - (bits >> kSignPlace);
    return kSign + (((bits & ~kSign) ^ negative) - negative);
  }

  static T value_of(Key key) {
    return std::bit_cast<T>(key >= kSign ? key - kSign : (kSign - key) | kSign);
  }

  /// Never empty. The stride is odd, lest it see only one of a block's outputs.
  static std::vector<Key> probe_of(std::span<const T> values, std::size_t count) {
    std::vector<Key> probe;
    for (std::size_t i = 0; i < values.size(); i += (values.size() / count + 1) | 1U) {
      if (std::isfinite(values[i])) {
        probe.push_back(key_of(values[i]));
      }
    }
    return probe.empty() ? std::vector{kSign} : probe;
  }

  /// With 2^`bits` bins, less those that would start above the probe.
  void add_cell(int bits) {
    const int shift = cell_shift_ - bits;
    const Key first = static_cast<Key>(cells_.size()) << bits;
    cells_.push_back({static_cast<std::uint32_t>(edges_.size() - first), shift});
    const Key last = std::min<Key>(first + (Key{1} << bits) - 1, (high_ - low_) >> shift);
    for (Key n = first; n <= last; ++n) {
      edges_.push_back(value_of(low_ + (n << shift)));
    }
  }

  Key low_ = 0;
  Key high_ = 0;
  int cell_shift_ = 0;
  std::vector<Cell> cells_;
  std::vector<double> edges_;
};

}  // namespace samebits::stats
