#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "samebits/view.hpp"

namespace samebits::conformance {

struct ReadOptions {
  /// --dtype. The array has this type, or opening it fails.
  std::optional<DType> dtype{};
  /// --tensor: which tensor of a safetensors, .npz or .pt file.
  std::string tensor{};
  /// --column: which of a table's columns, by its heading or its number from 0.
  std::string column{};

  /// What the caller expects. These settle what the file leaves open and never overrule it, so
  /// look at the reader's dtype() and count().
  std::optional<DType> expected_dtype{};
  std::optional<std::int64_t> expected_count{};
  /// Whether the values are random words. Text that names no type then has 32 bits if they suffice.
  bool expects_words = false;
  /// A file that states one of these types keeps it, even if it could be read as the wanted one.
  std::vector<DType> kept_dtypes{};

  /// What sets `dtype` in this call, for advice.
  std::string dtype_flag = "--dtype";
  /// The flags that set `tensor` and `column` in this call, for advice. Empty if there is none.
  std::string tensor_flag = "--tensor";
  std::string column_flag = "--column";
};

/// The least and the greatest value that print as some decimal. The sign of a zero counts, and
/// "nan" has NaN at both ends.
struct PrintedInterval {
  double low;
  double high;
};

/// Consecutive elements of a file.
struct ArrayChunk {
  DType dtype{};
  /// Packed. For a decimal, the nearest value.
  std::vector<std::byte> bytes;
  /// One for each element, or two for a complex one. Empty if the file gives every bit.
  std::vector<PrintedInterval> intervals;

  /// Flat.
  ConstView view() const;

  /// Whether the file can have been saved from `expected`, which points at one element of `dtype`:
  /// it has the bits of element `index`, or lies in its intervals.
  bool agrees(std::int64_t index, const void* expected) const;
};

struct StoredArray;

/// Reads an array in parts, without ever holding all of it. docs/files.md lists the formats.
class ArrayReader {
 public:
  /// "-" is standard input. Throws std::invalid_argument, with the cause and the fix, for a file
  /// that is malformed, empty, abridged or ambiguous, and std::system_error for one that cannot be
  /// read.
  explicit ArrayReader(const std::string& path, const ReadOptions& options = {});

  DType dtype() const;
  const Dims& shape() const;
  /// At least 1.
  std::int64_t count() const;
  /// Whether the file states its dtype and shape. The rows of a text need not be the shape.
  bool has_header() const;
  /// The most decimal places that a value is written with. Nothing for bytes or hex.
  std::optional<int> decimal_places() const;

  /// How the file is read, such as "float32 (3, 4) from .npy, Fortran order" or
  /// "float32 (12) from CSV, 1 line skipped".
  std::string description() const;
  /// For decimals too short to give every bit, how long they are, such as "4 decimal places".
  /// Nothing if comparisons are exact.
  std::optional<std::string> precision() const;

  /// Elements `first` to `first + count - 1` in row-major order. Threads may read at once.
  ArrayChunk read(std::int64_t first, std::int64_t count) const;
  /// Reads elements from `first` on, without intervals, into a packed view of dtype().
  void read(std::int64_t first, const View& out) const;

 private:
  friend class ArrayFile;
  explicit ArrayReader(std::shared_ptr<const StoredArray> stored) : stored_(std::move(stored)) {}

  std::shared_ptr<const StoredArray> stored_;
};

}  // namespace samebits::conformance
