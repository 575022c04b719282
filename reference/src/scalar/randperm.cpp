#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>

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

/// A stable sort by the low `bits` of the keys, a digit at a time from the lowest.
void radix_sort(std::vector<Keyed>& items, int bits) {
  constexpr int kDigitBits = 11;
  constexpr std::uint64_t kDigits = 1 << kDigitBits;
  std::vector<Keyed> sorted(items.size());
  for (int shift = 0; shift < bits; shift += kDigitBits) {
    detail::interruption_point(items.size());
    std::vector<std::size_t> starts(kDigits + 1);
    for (const Keyed& item : items) {
      ++starts[(item.key >> shift) % kDigits + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Keyed& item : items) {
      sorted[starts[(item.key >> shift) % kDigits]++] = item;
    }
    items.swap(sorted);
  }
}

}  // namespace

// randperm_out_cuda and randperm_handle_duplicate_keys_kernel (PyTorch 2.11).
std::vector<std::uint64_t> compute(const detail::TorchRandperm& randperm,
                                   const detail::WholePlan& plan, Rows /*rows*/,
                                   Execution execution) {
  std::vector<Keyed> items;
  items.reserve(plan.count);
  const auto add_keys = [&]<typename Key>(const std::vector<Key>& keys) {
    for (const Key key : keys) {
      // CUB's sort flips a signed key's top bit, which matters only if all the bits are sorted.
      const auto flipped = static_cast<std::uint64_t>(key ^ std::numeric_limits<Key>::min());
      items.push_back({flipped & (UINT64_MAX >> (64 - randperm.key_bits)),
                       static_cast<std::uint32_t>(items.size())});
    }
  };
  if (const Recipe& keys = plan.sources.front(); keys.dtype() == DType::int32) {
    add_keys(drawn<std::int32_t>(keys, execution));
  } else {
    add_keys(drawn<std::int64_t>(keys, execution));
  }
  radix_sort(items, randperm.key_bits);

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
