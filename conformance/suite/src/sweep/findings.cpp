#include "sweep/findings.hpp"

#include "archive.hpp"
#include "recordings/sha256.hpp"
#include "samebits/reports/detail/json_text.hpp"
#include "samebits/reports/detail/untrusted.hpp"

namespace samebits::conformance {
namespace {

using reports::Archive;

/// An enumerator up to `last`, or a signed integer, by its bits.
template <typename T>
struct Ordinal {
  T& value;
  std::uint32_t last = UINT32_MAX;

  Archive::Json encoded() const { return static_cast<std::uint32_t>(value); }
  void decode(const reports::JsonField& json) const {
    if (json.count() > last) {
      json.refuse("is out of range");
    }
    value = static_cast<T>(json.count());
  }
};

template <typename T>
Ordinal<T> up_to(T last, T& value) {
  return {value, static_cast<std::uint32_t>(last)};
}

}  // namespace

// Each binds all of its type's members, so that a new one cannot be left out unnoticed.
// NOLINTBEGIN(misc-use-internal-linkage): Archive finds them by their arguments' namespace.

void fields(const Archive& json, Range& x) {
  auto& [lowest, highest] = x;
  json.required("lowest", Ordinal<std::int32_t>{lowest});
  json.required("highest", Ordinal<std::int32_t>{highest});
}

void fields(const Archive& json, Explanation& x) {
  auto& [cause, sentence, particulars, flags, shift, recipe] = x;  // The last three are a recipe's.
  json.required("cause", up_to(Cause::unknown, cause));
  json.required("sentence", sentence);
  json.optional("particulars", particulars);
}

void fields(const Archive& json, LargestError& x) {
  auto& [error, index] = x;
  json.required("error", reports::Extended{error});
  json.required("index", index);
}

void fields(const Archive& json, BitComparison& x) {
  auto& [comparison, first_inexact, unwritten, stray_bytes, pictures] = x;
  json.required("comparison", comparison);
  json.optional("first_inexact", first_inexact);
  json.optional("unwritten", unwritten);
  json.optional("stray_bytes", stray_bytes);
  json.optional("pictures", pictures);
  json.require(comparison.compared <= UINT32_MAX, "has more elements than a part of a sweep");
}

void fields(const Archive& json, PrimitiveJudge& x) {
  // The first four follow from the primitive, or serve only to ask.
  auto& [primitive, backend, exact, bound, require, vendor, bits, wrong_digests, explanations,
         accuracy, first_violation, excused, nearest_excused] = x;
  auto& [largest, largest_ulps, violations, first_violating_index] = accuracy;
  json.required("require", up_to(Requirement::bounded, require));
  json.required("vendor", up_to(Vendor::other, vendor));
  json.required("bits", bits);
  json.optional("wrong_digests", wrong_digests);
  json.optional("explanations", explanations);
  json.required("largest", largest);
  json.required("largest_ulps", largest_ulps);
  json.optional("violations", violations);
  json.required("first_violating_index", first_violating_index);
  json.optional("first_violation", first_violation);
  json.optional("excused", excused);
  if (excused > 0) {
    json.required("nearest_excused", reports::Extended{nearest_excused});
  }
}

void fields(const Archive& json, SweepFindings& x) {
  auto& [judge, range, digest, unlike_recording] = x;
  fields(json, judge);
  fields(json, range);
  json.required("digest", digest);
  json.optional("unlike_recording", unlike_recording);
}

// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr std::size_t kChecksumDigits = 16;

/// So that a state that was damaged, though it still parses, is never taken for figures.
std::string checksum_of(std::string_view text) {
  Sha256 hash;
  hash.add(std::as_bytes(std::span(text)));
  return hash.finish().substr(0, kChecksumDigits);
}

}  // namespace

void SweepFindings::merge(const SweepFindings& later) {
  judge.merge(later.judge);
  range.merge(later.range);
  digest += later.digest;
  std::ranges::copy(later.unlike_recording, std::back_inserter(unlike_recording));
}

std::string SweepFindings::saved() const {
  const std::string text = reports::dump_json(Archive::encoded(*this));
  return checksum_of(text) + text;
}

SweepFindings SweepFindings::restored(const Primitive& primitive, const std::string& state) {
  const std::string text = state.substr(std::min(kChecksumDigits, state.size()));
  if (!state.starts_with(checksum_of(text))) {
    throw std::invalid_argument("the state of a part is damaged");
  }
  reports::require_json_limits(text, "the state of a part");
  SweepFindings findings{PrimitiveJudge(primitive)};
  const nlohmann::json json = reports::parse_json_or_null(text);
  Archive::decode(reports::JsonField(json, "the state of a part"), findings);
  return findings;
}

}  // namespace samebits::conformance
