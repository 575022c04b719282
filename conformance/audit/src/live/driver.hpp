#pragma once

// Makes a sampler's calls, each into poisoned memory with guard bands, and looks over each.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "live/shrink.hpp"
#include "sample/quantiles.hpp"

namespace samebits::conformance::live {

using State = Generator::State;

/// What the output holds before a call.
enum class Prefill : std::uint8_t { poison, other };
inline constexpr std::byte kOtherPrefill{0x5A};

/// A value that the law does not have.
struct Objection {
  std::int64_t element = 0;
  std::string sentence;
};

struct Drawn {
  /// In row-major order, with a complex element's parts in turn, less the hypothesis's origin.
  std::vector<double> values;
  /// The elements, as they were stored.
  std::vector<std::byte> bytes;
  /// The generator, before and after.
  State from;
  State to;
  /// These two are looked for after Prefill::poison only. An element that is still poison is not
  /// out of range.
  std::size_t stray_bytes = 0;
  std::optional<Objection> out_of_range{};
};

class Driver {
 public:
  /// If each element has a law of its own, `quantiles` is set and the hypothesis is theirs.
  Driver(const Sampler& sampler, const NullHypothesis& hypothesis,
         const std::optional<QuantileTransform>& quantiles, std::uint64_t largest_offset)
      : sampler_(sampler),
        hypothesis_(hypothesis),
        quantiles_(quantiles),
        largest_offset_(largest_offset) {}

  /// The call has a state. Throws Unsupported if the sampler refuses it.
  Drawn draw(const Call& call, Prefill prefill = Prefill::poison);
  std::vector<Drawn> draw(const Script& calls);

  /// As draw(), but the values follow the hypothesis: they are quantiles if it is of those.
  std::vector<Drawn> draw_for_tests(const Script& calls);

  /// Wide guard bands hold a whole unmasked tile, but take longer to fill and check.
  void use_wide_guards(bool wide) { wide_guards_ = wide; }

  /// For a sampler whose outliers are a part of its wrong distribution. It forgets left_range().
  void accept_outliers() {
    accepts_outliers_ = true;
    left_range_.reset();
  }

  /// The first of all its calls that wrote out of bounds, and the first with a value out of range.
  std::optional<Call> strayed() const { return strayed_; }
  std::optional<Call> left_range() const { return left_range_; }
  /// On the first value that was an end of the range. Empty if none was.
  const std::string& note_on_ends() const { return note_on_ends_; }

 private:
  std::optional<Objection> objection_to(const Drawn& drawn, const ConstView& elements,
                                        const Call& call);
  std::optional<Objection> objection_to_quantiles(const Drawn& drawn, const ConstView& elements,
                                                  const Call& call);
  void note_end(double value, std::uint64_t element, const Call& call);

  const Sampler& sampler_;
  const NullHypothesis& hypothesis_;
  const std::optional<QuantileTransform>& quantiles_;
  std::uint64_t largest_offset_;
  std::string note_on_ends_;
  std::optional<Call> strayed_;
  std::optional<Call> left_range_;
  bool wide_guards_ = false;
  bool accepts_outliers_ = false;
};

/// Whether value `index` of `drawn` is `byte` throughout.
bool is_filled_with(const Drawn& drawn, std::size_t index, std::byte byte);

/// Such as "float32[100] at seed 0, offset 0, then float32[100]".
std::string described(const Script& calls);

}  // namespace samebits::conformance::live
