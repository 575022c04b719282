#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace samebits::conformance {

/// A set of ASCII characters, as a predicate. The standard's find_first_of calls memchr for each
/// letter.
class Characters {
 public:
  consteval Characters(std::string_view members) {  // NOLINT(*-explicit-*)
    for (const unsigned char member : members) {
      (member < 64 ? low_ : high_) |= std::uint64_t{1} << member % 64;
    }
  }
  consteval Characters(const char* members)  // NOLINT(*-explicit-*)
      : Characters(std::string_view(members)) {}

  bool operator()(unsigned char letter) const {
    return letter < 128 && ((letter < 64 ? low_ : high_) >> letter % 64 & 1) != 0;
  }

 private:
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

[[gnu::always_inline]] inline std::string_view trimmed(std::string_view text,
                                                       Characters margin = " \t") {
  while (!text.empty() && margin(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && margin(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

inline bool has(std::string_view text, char letter) {
  return text.find(letter) != std::string_view::npos;
}

inline bool has_any(std::string_view text, Characters characters) {
  return std::ranges::any_of(text, characters);
}

inline bool has_only(std::string_view text, Characters characters) {
  return !text.empty() && std::ranges::all_of(text, characters);
}

}  // namespace samebits::conformance
