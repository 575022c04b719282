#pragma once

// An audit of a transform alone, words in and values out. It finds what is too rare for any sample.
//
//     audit_transform(transform_of([](std::uint32_t word) { return word * 0x1p-32F; }),
//                     {"uniform", {}});

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "samebits/conformance/live_audit.hpp"

namespace samebits::conformance {

struct WordTransform {
  /// Sets out[i] from words[0][i], and from words[1][i] if it takes two. All are flat and packed.
  std::function<void(std::span<const ConstView> words, Output& out)> apply;
  DType dtype = DType::float32;
  /// uint32 or uint64.
  DType word = DType::uint32;
  /// 1 or 2.
  std::size_t words_per_value = 1;
};

/// From a function of one or two std::uint32_t, or std::uint64_t, that returns a value.
template <typename Value, typename Word, typename... Second>
WordTransform transform_of(std::function<Value(Word, Second...)> given) {
  static_assert(sizeof...(Second) <= 1 && (std::is_same_v<Word, Second> && ...));
  const auto apply = [function = std::move(given)](std::span<const ConstView> words, Output& out) {
    auto* const values = static_cast<Value*>(out.view().data());
    for (std::int64_t i = 0, count = out.view().count(); i < count; ++i) {
      values[i] = function(static_cast<const Word*>(words[0].data())[i],
                           static_cast<const Second*>(words[1].data())[i]...);
    }
  };
  return {apply, dtype_of<Value>, dtype_of<Word>, 1 + sizeof...(Second)};
}

template <typename Function>
WordTransform transform_of(Function function) {
  return transform_of(std::function(std::move(function)));
}

struct Extreme {
  double value = 0;
  /// Those that give it.
  std::vector<std::uint64_t> words{};
  /// What the distribution has beyond it. Less than about 10^-15 comes out as 0.
  double missing_mass = 0;
};

struct TransformAudit : AuditResult {
  Extreme least{};
  Extreme greatest{};
};

/// Throws std::invalid_argument for a bad distribution, option or description of the transform.
TransformAudit audit_transform(const WordTransform& transform, const Distribution& distribution,
                               const LiveAuditOptions& options = {});

}  // namespace samebits::conformance
