#pragma once

// Turning a text's numbers into binary, in temporary files.

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "files/file.hpp"
#include "files/text/precision.hpp"

namespace samebits::conformance {

/// What a number means, which depends on how all the others are written.
struct Notation {
  DType dtype{};
  bool is_hex = false;
  bool has_nan = false;
  /// How the real and the imaginary parts were printed.
  std::array<PrintedRounding, 2> roundings{};

  bool operator==(const Notation&) const = default;
};

/// Writes to a temporary file, gathering what follows on into large writes.
class Spool {
 public:
  /// Sets item `index` of the file to the first `size` bytes of `item`.
  template <typename Item>
  void put(std::int64_t index, const Item& item, std::size_t size = sizeof(Item)) {
    const std::int64_t position = index * static_cast<std::int64_t>(size);
    if (position != start_ + static_cast<std::int64_t>(used_) ||
        used_ + sizeof item > buffer_.size()) {
      flushed();
      start_ = position;
    }
    std::memcpy(&buffer_[used_], &item, sizeof item);
    used_ += size;
  }
  const File& flushed() {
    file_.write(start_, std::span(buffer_).first(std::exchange(used_, 0)));
    return file_;
  }

 private:
  File file_ = File::temporary();
  std::int64_t start_ = 0;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(1 << 18);
  std::size_t used_ = 0;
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
