#pragma once

// Turning a text's numbers into binary, in temporary files.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "files/file.hpp"
#include "files/text/precision.hpp"

namespace samebits::conformance {

/// What a number means, which depends on how all the others are written.
struct Notation {
  DType dtype{};
  bool is_hex = false;
  bool has_nan = false;
  /// Of real and of imaginary parts.
  std::array<PrintedRounding, 2> roundings{};

  bool operator==(const Notation&) const = default;
};

/// Writes to a temporary file, gathering what follows on into large writes.
class Spool {
 public:
  /// Sets item `index` of the file.
  void put(std::int64_t index, const void* bytes, std::size_t size) {
    const std::int64_t position = index * static_cast<std::int64_t>(size);
    if (position != start_ + std::ssize(buffer_) || buffer_.size() >= 1 << 20) {
      flushed();
      start_ = position;
    }
    buffer_.append(static_cast<const char*>(bytes), size);
  }
  const File& flushed() {
    file_.write(start_, std::as_bytes(std::span(buffer_)));
    buffer_.clear();
    return file_;
  }

 private:
  File file_ = File::temporary();
  std::int64_t start_ = 0;
  std::string buffer_;
};

class Converter {
 public:
  explicit Converter(const Notation& notation);

  /// Refuses a number that the type cannot hold.
  void put(std::int64_t index, const Scalar& scalar, const Text& cell);

  const Notation& notation() const { return notation_; }
  /// Whether some decimal of a real (0) or an imaginary part (1) stands for more than one value.
  bool is_loose(std::size_t part) const { return loose_.at(part); }
  File values() { return values_.flushed(); }
  /// A PrintedInterval for each part, unless the values say all.
  std::optional<File> intervals();

 private:
  void put_part(std::int64_t index, const Number& number, std::size_t part);

  Notation notation_;
  DType part_;
  std::size_t size_;
  Spool values_;
  std::optional<Spool> intervals_;
  std::array<bool, 2> loose_{};
};

}  // namespace samebits::conformance
