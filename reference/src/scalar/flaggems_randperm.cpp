// randperm (FlagGems 5.3.4). Its keys are so short that many tie, and so each sort's own way with
// ties decides the order.

#include <algorithm>
#include <bit>
#include <utility>

#include "samebits/fill.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/rows.hpp"

namespace samebits::scalar {
namespace {

constexpr std::size_t kLongestBitonicSort = 2048;
constexpr std::size_t kShuffledAtOnce = 512;

struct KeyedIndex {
  std::int64_t key;
  std::uint64_t index;
};

/// argsort: a bitonic network of `size` places, padded with the greatest key. A descending pair
/// swaps its ties, and an ascending one does not.
void bitonic_sort(std::vector<KeyedIndex>& items, std::size_t size) {
  const std::size_t count = items.size();
  items.resize(size, {INT64_MAX, 0});
  for (std::size_t merged = 2; merged <= size; merged *= 2) {
    for (std::size_t distance = merged / 2; distance > 0; distance /= 2) {
      for (std::size_t i = 0; i < size; ++i) {
        if ((i & distance) == 0 &&
            (items[i].key > items[i + distance].key) != ((i & merged) != 0)) {
          std::swap(items[i], items[i + distance]);
        }
      }
    }
  }
  items.resize(count);
}

std::vector<KeyedIndex> keyed_indices(const Recipe& source, std::int64_t mask,
                                      Execution execution) {
  std::vector<std::int64_t> keys(source.count());
  samebits::fill(keys, source, execution);
  std::vector<KeyedIndex> items;
  items.reserve(keys.size());
  for (const std::int64_t key : keys) {
    items.push_back({key & mask, items.size()});
  }
  return items;
}

}  // namespace

std::vector<std::uint64_t> compute(const detail::FlagGemsRandperm& randperm,
                                   const detail::WholePlan& plan, Rows /*rows*/,
                                   Execution execution) {
  std::vector<KeyedIndex> sorted = keyed_indices(plan.sources[0], randperm.key_mask, execution);
  std::vector<std::uint64_t> order(sorted.size());
  if (sorted.size() <= kLongestBitonicSort) {
    bitonic_sort(sorted, std::bit_ceil(sorted.size()));
    std::ranges::transform(sorted, order.begin(), &KeyedIndex::index);
    return order;
  }
  std::ranges::stable_sort(sorted, {}, &KeyedIndex::key);
  // duplicate_keys_shuffle_kernel
  for (std::size_t first = 0; first < sorted.size(); first += kShuffledAtOnce) {
    std::vector<KeyedIndex> places;
    for (std::size_t i = first; i < std::min(first + kShuffledAtOnce, sorted.size()); ++i) {
      const auto block = flaggems_block(randperm.seed, detail::low_half(randperm.offset + i),
                                        detail::high_half(randperm.offset));
      places.push_back({static_cast<std::int64_t>(block[0] % kShuffledAtOnce), i});
    }
    bitonic_sort(places, kShuffledAtOnce);
    for (std::size_t i = 0; i < places.size(); ++i) {
      order[places[i].index] = sorted[first + i].index;
    }
  }
  return order;
}

}  // namespace samebits::scalar
