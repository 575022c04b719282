#pragma once

// What real Triton gave for the primitives (conformance/vectors), as arrays for tests.

#include <cstdint>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "samebits/view.hpp"

namespace samebits::recordings {

using BitPatterns = std::vector<std::uint64_t>;

/// A packed array of any type, reached by its elements' bits.
class BitArray {
 public:
  /// Poisoned, so that an element that is never written shows.
  BitArray(DType dtype, std::size_t count) : dtype_(dtype), bytes_(count * size_of(dtype), 0xA5) {}

  BitArray(DType dtype, const BitPatterns& bits) : BitArray(dtype, bits.size()) {
    for (std::size_t i = 0; i < bits.size(); ++i) {
      std::memcpy(&bytes_[i * size_of(dtype)], &bits[i], size_of(dtype));
    }
  }

  std::size_t size() const { return bytes_.size() / size_of(dtype_); }
  View view() { return {bytes_.data(), dtype_, Dims{static_cast<std::int64_t>(size())}}; }
  bool operator==(const BitArray&) const = default;

  std::uint64_t operator[](std::size_t i) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[i * size_of(dtype_)], size_of(dtype_));
    return bits;
  }

 private:
  DType dtype_;
  std::vector<std::uint8_t> bytes_;
};

template <typename AnyView = ConstView>
std::vector<AnyView> views_of(std::vector<BitArray>& arrays) {
  std::vector<AnyView> views;
  views.reserve(arrays.size());
  for (BitArray& array : arrays) {
    views.emplace_back(array.view());
  }
  return views;
}

inline nlohmann::json recorded(const std::string& file) {
  return nlohmann::json::parse(std::ifstream(SAMEBITS_SOURCE_DIR "/conformance/vectors/" + file));
}

inline BitPatterns from_hex(const std::string& words) {
  std::istringstream stream(words);
  BitPatterns bits;
  for (std::uint64_t word = 0; stream >> std::hex >> word;) {
    bits.push_back(word);
  }
  return bits;
}

/// The 8-bit floats, which Triton's abs takes, have no DType.
inline bool is_float8(const std::string& dtype) { return dtype.starts_with("float8"); }

struct EdgeCase {
  std::string primitive;
  DType dtype;
  std::vector<BitArray> operands;
  std::vector<BitArray> results;
};

/// A case holds every tuple of a list's members, the last operand varying fastest. The tuples are
/// repeated to a multiple of 16, so that none is left to the scalar end of a vector loop.
inline EdgeCase edge_case(const nlohmann::json& entry, const BitPatterns& members) {
  EdgeCase edges{entry["primitive"], dtype_named(entry["dtype"].get<std::string>()), {}, {}};
  const auto arity = entry["arity"].get<std::size_t>();
  std::size_t tuples = 1;
  for (std::size_t n = 0; n < arity; ++n) {
    tuples *= members.size();
  }
  BitPatterns column((tuples + 15) / 16 * 16);
  for (std::size_t period = tuples / members.size(); period > 0; period /= members.size()) {
    for (std::size_t i = 0; i < column.size(); ++i) {
      column[i] = members[i / period % members.size()];
    }
    edges.operands.emplace_back(edges.dtype, column);
  }
  const BitPatterns results = from_hex(entry["results"]);
  const std::size_t per_tuple = results.size() / tuples;
  for (std::size_t n = 0; n < per_tuple; ++n) {
    for (std::size_t i = 0; i < column.size(); ++i) {
      column[i] = results[i % tuples * per_tuple + n];
    }
    edges.results.emplace_back(dtype_named(entry["result_dtype"].get<std::string>()), column);
  }
  return edges;
}

inline std::vector<EdgeCase> edge_cases() {
  std::vector<EdgeCase> cases;
  for (const char* name : {"primitives.json", "primitives-by-release.json", "cuda-maths.json"}) {
    const nlohmann::json file = recorded(name);
    for (const nlohmann::json& entry : file["cases"]) {
      for (const nlohmann::json& list : file["operands"]) {
        if (list["name"] == entry["operands"] && !is_float8(entry["dtype"])) {
          cases.push_back(edge_case(entry, from_hex(list["bits"])));
        }
      }
    }
  }
  return cases;
}

}  // namespace samebits::recordings
