#pragma once

// The releases of PyTorch, sorted by what they draw for one call.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "samebits/detail/setting.hpp"

namespace samebits::conformance {

/// Indices into a setting's candidates.
using Releases = std::set<std::size_t>;

/// Such as "2.1 to 2.6 or 2.16".
std::string in_words(const detail::Setting& setting, const Releases& releases);

template <typename Stream>
struct SharedStream {
  /// The newest release's.
  Stream stream;
  Releases releases;
};

/// The different streams that `make(flags)` gives as the release varies, newest first. It gives
/// nothing for a release that refuses the call.
template <typename Stream, typename Make, typename Same>
std::vector<SharedStream<Stream>> streams_by_release(const detail::Setting& setting, Make make,
                                                     Same same) {
  const std::vector<Value> candidates = setting.candidates();
  std::vector<SharedStream<Stream>> streams;
  for (std::size_t n = candidates.size(); n-- > 0;) {
    const std::optional<Stream> stream = make({{std::string(setting.name), candidates[n]}});
    if (!stream) {
      continue;
    }
    const auto known =
        std::ranges::find_if(streams, [&](const auto& each) { return same(each.stream, *stream); });
    if (known == streams.end()) {
      streams.push_back({*stream, {n}});
    } else {
      known->releases.insert(n);
    }
  }
  return streams;
}

}  // namespace samebits::conformance
