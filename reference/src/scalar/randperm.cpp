#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

#include "samebits/detail/interruption.hpp"
#include "samebits/fill.hpp"
#include "scalar/rows.hpp"
#include "scalar/samplers.hpp"

namespace samebits::scalar {
namespace {

/// A source's elements in row-major order. `T` is its dtype.
template <typename T>
std::vector<T> drawn(const Recipe& source, Execution execution) {
  std::vector<T> elements(source.count());
  samebits::fill(elements, source, execution);
  return elements;
}

struct Keyed {
  std::uint64_t key;
  std::uint32_t index;
};

/// Writes item(0) to item(size - 1) in the order of `bits` bits of their keys from `shift` up, and
/// otherwise in their own. Returns where the items of each digit end.
template <typename Item>
std::vector<std::uint32_t> sort_by_digit(Item item, std::span<Keyed> sorted, int shift, int bits) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  std::vector<std::uint32_t> places(mask + 1);
  for (std::uint32_t i = 0; i < sorted.size(); ++i) {
    ++places[item(i).key >> shift & mask];
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (std::uint32_t i = 0; i < sorted.size(); ++i) {
    sorted[places[item(i).key >> shift & mask]++] = item(i);
  }
  return places;
}

/// A stable sort by the low `bits` of the keys. They are uniform, so a first digit leaves parts
/// that fit the cache, and a second leaves little for an insertion sort.
template <typename Key>
std::vector<Keyed> sorted_by(const std::vector<Key>& keys, int bits) {
  const auto keyed = [&](std::uint32_t i) {
    // CUB's sort flips a signed key's top bit, which matters only if all the bits are sorted.
    const auto flipped = static_cast<std::uint64_t>(keys[i] ^ std::numeric_limits<Key>::min());
    return Keyed{flipped & (UINT64_MAX >> (64 - bits)), i};
  };
  const int needed = std::min(static_cast<int>(std::bit_width(keys.size())), bits);
  const int first = std::clamp(needed - 14, 0, 12);
  std::vector<Keyed> items(keys.size());
  std::vector<Keyed> part;
  std::uint32_t start = 0;
  for (const std::uint32_t end : sort_by_digit(keyed, items, std::min(bits - first, 63), first)) {
    detail::interruption_point(end - start);
    part.assign(items.begin() + start, items.begin() + end);
    sort_by_digit([&](std::uint32_t i) { return part[i]; }, {items.data() + start, part.size()},
                  std::min(bits - needed, 63), needed - first);
    for (std::uint32_t i = start + 1; i < end; ++i) {
      for (std::uint32_t j = i; j > start && items[j].key < items[j - 1].key; --j) {
        std::swap(items[j], items[j - 1]);
      }
    }
    start = end;
  }
  return items;
}

}  // namespace

// randperm_out_cuda and randperm_handle_duplicate_keys_kernel (PyTorch 2.11).
std::vector<std::uint64_t> compute(const detail::TorchRandperm& randperm,
                                   const detail::WholePlan& plan, Rows /*rows*/,
                                   Execution execution) {
  const Recipe& keys = plan.sources.front();
  std::vector<Keyed> items =
      keys.dtype() == DType::int32
          ? sorted_by(drawn<std::int32_t>(keys, execution), randperm.key_bits)
          : sorted_by(drawn<std::int64_t>(keys, execution), randperm.key_bits);

  // The thread at the start of each run of equal keys shuffles it, by Fisher and Yates's method.
  for (std::size_t start = 0, end = 0; start < items.size(); start = end) {
    while (end < items.size() && items[end].key == items[start].key) {
      ++end;
    }
    if (end - start > 1) {
      curand::State state(curand::Generator::philox, randperm.seed, start, randperm.offset);
      for (std::size_t size = end - start; size > 1; --size) {
        std::swap(items[start + size - 1], items[start + state.word() % size]);
      }
    }
  }
  std::vector<std::uint64_t> indices(items.size());
  std::ranges::transform(items, indices.begin(), &Keyed::index);
  return indices;
}

}  // namespace samebits::scalar
