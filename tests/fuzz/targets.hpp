#pragma once

// A function for each parser, which gives it some bytes and checks what it makes of them.
// `./dev fuzz` searches for bytes that break one, and replay_test.cpp repeats those in inputs/.

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace samebits::fuzz {

struct FuzzTarget {
  /// Also that of its folder in inputs/.
  std::string_view name;
  /// Returns whether the parser accepts the input. Any exception is a fault.
  bool (*run)(std::string_view input);
};

std::vector<FuzzTarget> array_targets();
std::vector<FuzzTarget> parameter_targets();
std::vector<FuzzTarget> document_targets();

inline std::vector<FuzzTarget> all_targets() {
  std::vector<FuzzTarget> all;
  for (const auto& some : {array_targets(), parameter_targets(), document_targets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

inline void require(bool holds, std::string_view claim) {
  if (!holds) {
    throw std::logic_error(std::string("it is not so that ").append(claim));
  }
}

/// What `parse` returns, or nothing if it refuses as documented: with a Refusal of one line.
template <typename Refusal = std::invalid_argument, typename Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal& refusal) {
    const std::string_view message = refusal.what();
    require(!message.empty() && message.find_first_of("\r\n") == std::string_view::npos,
            std::string("this is one line: ").append(message));
    return std::nullopt;
  }
}

/// Takes off `text` what comes before the first of `ends`, and that end.
inline std::string take_until(std::string_view& text, const char* ends = "\r\n") {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return std::string(taken);
}

/// Writes a file in a folder that lasts as long as the process, and returns its path.
std::string saved_as(const std::string& name, std::string_view contents);

}  // namespace samebits::fuzz
