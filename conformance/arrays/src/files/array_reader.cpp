#include "samebits/conformance/array_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "elements.hpp"
#include "files/array_file.hpp"
#include "samebits/reports/detail/output_file.hpp"

namespace samebits::conformance {
namespace {

bool contains(const PrintedInterval& interval, double value) {
  if (std::isnan(interval.low)) {
    return std::isnan(value);
  }
  return interval.low <= value && value <= interval.high &&
         std::signbit(value) == std::signbit(interval.low);
}

void require_range(std::int64_t first, std::int64_t count, std::int64_t total) {
  if (first < 0 || count < 0 || count > total - first) {
    refuse("cannot read {} elements from element {} of {}", count, first, total);
  }
}

/// Puts the file's name before any refusal from `read`.
template <typename Read>
auto naming(const std::string& path, Read read) {
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    refuse("{}: {}", name_for_messages(path), error.what());
  }
}

}  // namespace

ConstView ArrayChunk::view() const {
  return {bytes.data(), dtype, {static_cast<std::int64_t>(bytes.size() / size_of(dtype))}};
}

bool ArrayChunk::agrees(std::int64_t index, const void* expected) const {
  const DType part = part_dtype(dtype);
  const std::size_t size = size_of(part);
  const std::int64_t parts = parts_of(dtype);
  const auto* wanted = static_cast<const std::byte*>(expected);
  for (std::int64_t i = index * parts; i < (index + 1) * parts; ++i, wanted += size) {
    const auto is_printed_so = [&] {
      std::uint64_t bits = 0;
      std::memcpy(&bits, wanted, size);
      return !intervals.empty() && contains(intervals[i], float_of(bits, part));
    };
    if (std::memcmp(&bytes.at(i * size), wanted, size) != 0 && !is_printed_so()) {
      return false;
    }
  }
  return true;
}

ArrayFile::ArrayFile(const std::string& path, std::optional<std::int64_t> expected_count)
    : path_(path), file_(naming(path, [&] { return open_array_file(path, expected_count); })) {}

ArrayReader ArrayFile::read_shown(const ReadOptions& options) const {
  return ArrayReader(std::make_shared<StoredArray>(naming(path_, [&] {
    StoredArray array = with_header_
                            ? *with_header_
                            : read_any_format(file_, reports::extension_of(path_), options);
    if (array.has_header) {
      with_header_ = array;
    }
    return retyped(std::move(array), options);
  })));
}

ArrayReader ArrayFile::read(const ReadOptions& options) const {
  ArrayReader reader = read_shown(options);
  if (const std::optional<Abridgement>& abridgement = stored(reader).abridgement) {
    refuse(
        "{}: line {}: '...' stands for elements that were not printed; print them all after "
        "torch.set_printoptions(profile='full') or np.set_printoptions(threshold=sys.maxsize), or "
        "use np.save",
        name_for_messages(path_), abridgement->line);
  }
  return reader;
}

std::optional<ArrayReader> ArrayFile::try_read(const ReadOptions& options) const {
  try {
    return read(options);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

ArrayReader::ArrayReader(const std::string& path, const ReadOptions& options)
    : ArrayReader(ArrayFile(path, options.expected_count).read(options)) {}

DType ArrayReader::dtype() const { return stored_->dtype; }

const Dims& ArrayReader::shape() const { return stored_->shape; }

std::int64_t ArrayReader::count() const { return element_count(shape()); }

bool ArrayReader::has_header() const { return stored_->has_header; }

std::optional<int> ArrayReader::decimal_places() const { return stored_->decimal_places; }

std::string ArrayReader::description() const {
  std::string phrase =
      fmt::format("{} ({}) from {}", name_of(dtype()), fmt::join(shape(), ", "), stored_->origin);
  if (const std::optional<std::int64_t> lines = stored_->lines_skipped) {
    phrase += fmt::format(", {} line{} skipped", *lines, lines == 1 ? "" : "s");
  }
  return phrase;
}

std::optional<std::string> ArrayReader::precision() const { return stored_->precision; }

ArrayChunk ArrayReader::read(std::int64_t first, std::int64_t count) const {
  require_range(first, count, this->count());
  ArrayChunk chunk{dtype(), std::vector<std::byte>(count * size_of(dtype())), {}};
  read(first, View(chunk.bytes.data(), dtype(), {count}));
  if (stored_->intervals) {
    const std::int64_t parts = parts_of(dtype());
    chunk.intervals.resize(count * parts);
    stored_->intervals->read(first * parts * std::int64_t{sizeof(PrintedInterval)},
                             std::as_writable_bytes(std::span(chunk.intervals)));
  }
  return chunk;
}

void ArrayReader::read(std::int64_t first, const View& out) const {
  require_range(first, out.count(), count());
  if (out.dtype() != dtype() || !out.is_packed()) {
    refuse("the view to read into must be packed {}", name_of(dtype()));
  }
  read_elements(*stored_, first, out);
}

}  // namespace samebits::conformance
