#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

/// Stands in for SHA-256 where there is no library for it. Each step is a bijection, so a single
/// wrong word always shows.
inline std::uint64_t checksum(const void* data, std::size_t size) {
  std::uint64_t sum = size;
  for (std::size_t at = 0; at < size; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, size - at < 8 ? size - at : 8);
    sum = (sum ^ word) * 0x9E3779B97F4A7C15;
    sum ^= sum >> 32;
  }
  return sum;
}
