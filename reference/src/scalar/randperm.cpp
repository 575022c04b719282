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

/// Writes item(0) to item(size - 1) in the order of their `bits` bits from `shift` up, and
/// otherwise in their own. Returns where the items of each digit end.
template <typename Item>
std::vector<std::uint32_t> sort_by_digit(Item item, std::span<std::uint64_t> sorted, int shift,
                                         int bits) {
  const auto digit = [=](std::uint64_t x) { return x >> (shift % 64) & ((1U << bits) - 1); };
  std::vector<std::uint32_t> places(std::size_t{1} << bits);
  for (std::uint32_t i = 0; i < sorted.size(); ++i) {
    ++places[digit(item(i))];
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (std::uint32_t i = 0; i < sorted.size(); ++i) {
    const std::uint64_t x = item(i);
    sorted[places[digit(x)]++] = x;
  }
  return places;
}

/// item(0) to item(size - 1) in order. Their high bits are uniform, so a first digit leaves parts
/// that fit the cache, and a second leaves little for an insertion sort.
template <typename Item>
std::vector<std::uint64_t> sorted_uniforms(Item item, std::size_t size) {
  const auto needed = static_cast<int>(std::bit_width(size));
  const int first = std::clamp(needed - 15, 0, 12);
  const int second = needed - first + 1;
  std::vector<std::uint64_t> items(size);
  std::vector<std::uint64_t> part;
  std::uint32_t start = 0;
  for (const std::uint32_t end : sort_by_digit(item, items, 64 - first, first)) {
    detail::interruption_point(end - start);
    part.assign(items.begin() + start, items.begin() + end);
    sort_by_digit([&](std::uint32_t i) { return part[i]; }, {items.data() + start, part.size()},
                  64 - first - second, second);
    for (std::uint32_t i = start + 1; i < end; ++i) {
      for (std::uint32_t j = i; j > start && items[j] < items[j - 1]; --j) {
        std::swap(items[j], items[j - 1]);
      }
    }
    start = end;
  }
  return items;
}

/// Calls `use` with each run of two or more neighbours that have the same `key`.
template <typename Key, typename Use>
void for_each_tie(std::span<std::uint64_t> items, Key key, Use use) {
  for (auto start = items.begin();
       (start = std::ranges::adjacent_find(start, items.end(), {}, key)) != items.end();) {
    const auto end =
        std::find_if(start, items.end(), [&](std::uint64_t x) { return key(x) != key(*start); });
    use(std::span(start, end));
    start = end;
  }
}

// randperm_out_cuda and randperm_handle_duplicate_keys_kernel (PyTorch 2.11).
template <typename Key>
std::vector<std::uint64_t> permutation_by(const std::vector<Key>& keys,
                                          const detail::TorchRandperm& randperm) {
  // An item is an index, under as many of its key's sorted bits as there is room for.
  const std::uint64_t index_bits = std::bit_ceil(keys.size()) - 1;
  const auto key_of = [&](std::uint64_t item) {
    // CUB's sort flips a signed key's top bit, which matters only if all the bits are sorted.
    const Key flipped = keys[item & index_bits] ^ std::numeric_limits<Key>::min();
    return static_cast<std::uint64_t>(flipped) << (64 - randperm.key_bits);
  };
  const auto head_of = [=](std::uint64_t item) { return item & ~index_bits; };
  std::vector<std::uint64_t> items =
      sorted_uniforms([&](std::uint64_t i) { return head_of(key_of(i)) | i; }, keys.size());

  // The thread at the start of each run of equal keys shuffles it, by Fisher and Yates's method.
  const auto shuffle = [&](std::span<std::uint64_t> run) {
    curand::State state(curand::Generator::philox, randperm.seed, run.data() - items.data(),
                        randperm.offset);
    for (std::size_t size = run.size(); size > 1; --size) {
      std::swap(run[size - 1], run[state.word() % size]);
    }
  };
  for_each_tie(items, head_of, [&](std::span<std::uint64_t> run) {
    std::ranges::stable_sort(run, {}, key_of);
    for_each_tie(run, key_of, shuffle);
  });
  for (std::uint64_t& item : items) {
    item &= index_bits;
  }
  return items;
}

}  // namespace

std::vector<std::uint64_t> compute(const detail::TorchRandperm& randperm,
                                   const detail::WholePlan& plan, Rows /*rows*/,
                                   Execution execution) {
  const Recipe& keys = plan.sources.front();
  return keys.dtype() == DType::int32
             ? permutation_by(drawn<std::int32_t>(keys, execution), randperm)
             : permutation_by(drawn<std::int64_t>(keys, execution), randperm);
}

}  // namespace samebits::scalar
