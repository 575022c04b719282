#pragma once

// Each format's reader says where a file's elements are. Text is converted to binary first.

#include <optional>
#include <string>
#include <string_view>

#include "files/abridgement.hpp"
#include "files/file.hpp"
#include "samebits/conformance/array_reader.hpp"

namespace samebits::conformance {

/// A table's first row, such as 0 or 0,1, that may be values or pandas' headings.
struct DoubtfulRow {
  std::int64_t line = 0;
  /// The expected count that has the table read in the other way.
  std::int64_t other_count = 0;
};

/// Packed elements in row-major order.
struct StoredArray {
  File file;
  std::int64_t offset = 0;
  DType dtype{};
  Dims shape{};
  /// The format and whatever is notable about this file.
  std::string origin{};
  bool has_header = false;
  bool big_endian = false;
  /// A PrintedInterval for each part of each element, if some decimal leaves bits open.
  std::optional<File> intervals{};
  std::optional<std::string> precision{};
  std::optional<int> decimal_places{};
  /// These are only for text.
  std::optional<std::int64_t> lines_skipped{};
  std::optional<Abridgement> abridgement{};
  std::optional<DoubtfulRow> doubtful_row{};
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// A pipe or a compressed array is copied to disk, and is refused beyond this size.
inline constexpr std::uint64_t kMaxUnpackedGiB = 16;

File open_array_file(const std::string& path, std::optional<std::int64_t> expected_count);
StoredArray read_any_format(const File& file, std::string_view extension,
                            const ReadOptions& options);
StoredArray read_npy(const File& file, const ReadOptions& options);
StoredArray read_safetensors(const File& file, const ReadOptions& options);
StoredArray read_zip(const File& file, const ReadOptions& options);
StoredArray read_torch_file(const File& file, const ReadOptions& options);
StoredArray read_text(const File& encoded, const ReadOptions& options);

/// Each refuses a choice that a file of `kind` cannot honour, since all of it would be read
/// instead.
void require_no_tensor(const ReadOptions& options, std::string_view kind);
void require_no_column(const ReadOptions& options, std::string_view kind);

/// Which of a file's tensors has the name `wanted`, which may be empty if there is only one.
std::size_t chosen_tensor(std::span<const std::string> names, const ReadOptions& options);

/// The advice for a file that holds several tensors or columns.
std::string how_to_choose(std::string_view flag);

/// Such as F32 or BF16.
std::string safetensors_code(DType dtype);

/// Each refuses a file whose first 12 bytes promise a header beyond the limit.
std::uint32_t npy_header_bytes(std::string_view start);
std::uint32_t safetensors_header_bytes(std::string_view start);

/// Fills a packed view of the array's type.
void read_elements(const StoredArray& array, std::int64_t first, const View& out);

/// The user's dtype, or else the caller's.
inline std::optional<DType> wanted_dtype(const ReadOptions& options) {
  return options.dtype ? options.dtype : options.expected_dtype;
}

/// Words may be saved with either sign and bfloat16 as 16-bit integers. Other floats are taken to
/// be saved as their bits only under --dtype.
bool holds_bits(DType stated, DType wanted, const ReadOptions& options);

/// The array in the wanted type, if it is that type's bits, its parts or an exact copy.
StoredArray retyped(StoredArray array, const ReadOptions& options);

/// Whether `value` needs the other signedness than an 8- or 16-bit type's. Wider integers are
/// words, which may be saved with either sign.
bool has_wrong_sign(double value, DType dtype);

std::vector<DType> all_dtypes();

/// Refuses unless `bytes` is the size of the array.
void require_size(const StoredArray& array, std::int64_t bytes);

/// A row-major copy, in a temporary file, of an array whose first index runs fastest.
StoredArray from_fortran_order(const StoredArray& array);

}  // namespace samebits::conformance
