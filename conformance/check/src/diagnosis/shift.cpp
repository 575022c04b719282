#include "diagnosis/shift.hpp"

#include <algorithm>
#include <cstring>

namespace samebits::conformance {
namespace {

constexpr std::int64_t kLongestHead = 4096;
constexpr std::int64_t kMostShiftsVerified = 16;
/// So many values must come again, if a period is not repeated whole.
constexpr std::int64_t kFewestRepeated = 16;
/// Beyond four values for each thread of the largest GPU.
constexpr int kPeriodBits = 21;

}  // namespace

std::optional<std::int64_t> lead_of(const Data& ahead, const Data& behind, const Rarity& rarity,
                                    int reach_bits) {
  const ArrayChunk head = ahead.read(0, std::min(ahead.count, kLongestHead));
  std::int64_t length = 0;
  for (double bits = 0; bits < kEvidenceBits + reach_bits; ++length) {
    if (length == head.view().count()) {
      return std::nullopt;
    }
    bits += rarity.bits(head, length, Fit::exact);
  }
  const std::size_t size = size_of(ahead.dtype);
  const ArrayChunk start = behind.read(0, std::min(behind.count, (1 << reach_bits) + length));
  const std::int64_t last = start.view().count() - length;
  for (std::int64_t shift = 1, verified = 0; shift <= last && verified < kMostShiftsVerified;
       ++shift) {
    if (std::memcmp(head.bytes.data(), &start.bytes[shift * size], length * size) != 0) {
      continue;
    }
    ++verified;
    const Data rest{
        behind.dtype, behind.count - shift,
        [&](std::int64_t first, std::int64_t count) { return behind.read(first + shift, count); }};
    const Prediction prediction = prediction_of(ahead);
    if (Screen(rest).verify({&prediction, 1}).front() == Fit::exact) {
      return shift;
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> period_of(const Data& data, const Rarity& rarity) {
  const ArrayChunk head = data.read(0, std::min(data.count, kLongestHead));
  // Values that are common in the data itself say nothing by coming again.
  const Rarity own(head.view());
  const std::optional<std::int64_t> period = lead_of(data, data, rarity, kPeriodBits);
  Data repeated = data;
  repeated.count -= period.value_or(0);
  const bool comes_twice = period && 2 * *period <= data.count;
  return period && has_evidence(repeated, own, Fit::exact, kEvidenceBits + kPeriodBits) &&
                 (comes_twice || repeated.count >= kFewestRepeated)
             ? period
             : std::nullopt;
}

}  // namespace samebits::conformance
