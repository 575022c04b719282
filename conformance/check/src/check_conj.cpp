#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "check_support.hpp"
#include "diagnosis/conj.hpp"
#include "diagnosis/rarity.hpp"
#include "elements.hpp"
#include "files/array_file.hpp"
#include "files/text/number.hpp"

namespace samebits::conformance {
namespace {

/// A complex array as the real numbers that it is made of.
Data numbers_of(const ArrayReader& reader) {
  const std::int64_t parts = parts_of(reader.dtype());
  const DType dtype = part_dtype(reader.dtype());
  return {dtype, reader.count() * parts, [=](std::int64_t first, std::int64_t count) {
            const std::int64_t begin = first / parts;
            const ArrayChunk elements = reader.read(begin, (first + count - 1) / parts - begin + 1);
            const ConstView numbers(elements.bytes.data(), dtype,
                                    {elements.view().count() * parts});
            return data_of(numbers).read(first % parts, count);
          }};
}

/// A file does not say how its tensor lay on the device: by rows, or else likely by columns.
std::vector<ConjInput> layouts_of(const ArrayReader& input, std::vector<std::byte>& by_columns) {
  constexpr std::int64_t kMostElementsHeld = std::int64_t{1} << 20;
  const Dims& shape = input.shape();
  std::vector<ConjInput> layouts{
      parts_in(numbers_of(input), 0, input.dtype(), row_major_strides(shape))};
  if (shape.size() > 1 && input.count() <= kMostElementsHeld && parts_of(input.dtype()) == 2) {
    Dims strides = row_major_strides({shape.rbegin(), shape.rend()});
    std::ranges::reverse(strides);
    const ArrayChunk by_rows = input.read(0, input.count());
    by_columns.resize(by_rows.bytes.size());
    const View transposed(by_columns.data(), input.dtype(), shape, strides);
    conj(ConstView(by_rows.bytes.data(), input.dtype(), shape), transposed, Conjugate::no);
    layouts.push_back(parts_in(by_columns, transposed));
  }
  return layouts;
}

/// Whether some float32 prints as number `index` of decimals that were read as float64.
bool can_be_float32(const ArrayChunk& decimals, std::int64_t index) {
  const double value = part_at(decimals.view(), index);
  const std::uint64_t bits = nearest_bits(value, DType::float32);
  const double single = part_at({&bits, DType::float32, {}}, 0);
  if (std::isnan(value) || single == value ||
      (!decimals.intervals.empty() && decimals.intervals[index].low <= single &&
       single <= decimals.intervals[index].high)) {
    return true;
  }
  // The shortest decimal that reads back as a float32 has up to 9 digits, and may lie farther off.
  const std::string digits = fmt::format("{:.9g}", value);
  const std::optional<Scalar> shortened = parse_scalar(digits);
  return std::isfinite(single) && shortened && shortened->real.value == value;
}

bool has_digits_of_float64(const std::optional<ArrayReader>& text) {
  if (!text || text->has_header() || part_dtype(text->dtype()) != DType::float64) {
    return false;
  }
  bool fits = true;
  for_each_chunk(data_of(*text), 0, [&](std::int64_t, const ArrayChunk& chunk) {
    for (std::int64_t i = 0; fits && i < chunk.view().count() * parts_of(chunk.dtype); ++i) {
      fits = can_be_float32(chunk, i);
    }
    return fits;
  });
  return !fits;
}

/// Whether the answer's header or either file's digits call for complex128.
bool is_double(const std::optional<ArrayReader>& answer, const std::optional<ArrayReader>& input) {
  return (answer && answer->has_header() && part_dtype(answer->dtype()) == DType::float64) ||
         has_digits_of_float64(input) || has_digits_of_float64(answer);
}

/// The values of `chunk`, each moved as little as takes it into its interval.
std::vector<std::byte> clamped(const ArrayChunk& chunk,
                               std::span<const PrintedInterval> intervals) {
  std::vector<std::byte> bytes = chunk.bytes;
  const std::size_t size = part_size(chunk.dtype);
  for (std::int64_t i = 0; i < std::ssize(intervals); ++i) {
    const double value = part_at(chunk.view(), i);
    const auto [low, high] = intervals[i];
    if (value < low || value > high) {
      const std::uint64_t bits = nearest_bits(value < low ? low : high, part_dtype(chunk.dtype));
      std::memcpy(&bytes[i * size], &bits, size);
    }
  }
  return bytes;
}

/// A short decimal stands for many inputs. Of their conjugates, the answer's is taken if it is one.
void fill_conjugate(const ArrayReader& input, const ArrayReader& answer, std::int64_t first,
                    const View& out) {
  ArrayChunk expected = input.read(first, out.count());
  conj(expected.view(), out);
  if (expected.intervals.empty()) {
    return;
  }
  auto* const elements = static_cast<std::byte*>(out.data());
  std::memcpy(expected.bytes.data(), elements, expected.bytes.size());
  for (std::size_t i = 1; i < expected.intervals.size(); i += 2) {
    expected.intervals[i] = {-expected.intervals[i].high, -expected.intervals[i].low};
  }
  const ArrayChunk given = answer.read(first, out.count());
  const std::vector<std::byte> closest =
      given.intervals.empty() ? given.bytes : clamped(expected, given.intervals);
  // An answer that is the input itself shows the input's bits, and the diagnosis needs them.
  std::vector<std::byte> flipped(given.bytes.size());
  conj(given.view(), View(flipped.data(), out.dtype(), {out.count()}));
  const std::size_t size = size_of(out.dtype());
  for (std::int64_t i = 0; i < out.count(); ++i) {
    const std::size_t at = i * size;
    const std::byte* const choice = expected.agrees(i, &closest[at]) ? &closest[at] : &flipped[at];
    if (expected.agrees(i, choice)) {
      std::memcpy(elements + at, choice, size);
    }
  }
}

/// A printed "nan" leaves its sign and payload open, however long the other decimals are.
std::optional<std::string> printed_precision_of(const ArrayReader& file) {
  if (file.precision() || file.read(0, 1).intervals.empty()) {
    return file.precision();
  }
  return "NaNs without their bits";
}

/// Whether the decimals of one file are too coarse for the values that the other has.
bool shows_too_little(const ArrayReader& file, const ArrayReader& other) {
  constexpr std::int64_t kFirstElements = 4096;
  const ArrayChunk sample = other.read(0, std::min(other.count(), kFirstElements));
  return is_too_coarse(data_of(file), Rarity(sample.view()));
}

}  // namespace

reports::Report check_conj(const std::string& path, const std::string& input_path,
                           const CheckOptions& options, ReadOptions input_options) {
  const auto start = reports::Clock::now();
  if (options.slice) {
    throw std::invalid_argument("conj takes no --slice: give the part of the input instead");
  }
  if (path == "-" && input_path == "-") {
    throw std::invalid_argument("only one of the two files can be standard input");
  }
  const ArrayFile input_file(input_path);
  input_options.tensor_flag = "--input-tensor";
  input_options.column_flag.clear();
  const std::optional<ArrayReader> as_saved = input_file.try_read(input_options);
  const ArrayFile file(path, as_saved ? std::optional(as_saved->count()) : std::nullopt);
  input_options.expected_dtype =
      input_options.dtype || !is_double(file.try_read(options.read), as_saved) ? DType::complex64
                                                                               : DType::complex128;
  const ArrayReader input = input_file.read(input_options);
  ReadOptions read = options.read;
  read.expected_dtype = input.dtype();
  read.expected_count = input.count();
  const ArrayReader reader = file.read(read);
  if (reader.dtype() != input.dtype() || reader.count() != input.count()) {
    throw std::invalid_argument(
        fmt::format("the file has {} elements of {}, but the input has {} of {}{}{}",
                    reader.count(), name_of(reader.dtype()), input.count(), name_of(input.dtype()),
                    how_read("the file", reader), how_read("the input", input)));
  }
  if (parts_of(input.dtype()) != 2) {
    throw std::invalid_argument(fmt::format(
        "the input holds {}, which conj only copies: save it as complex64 or complex128",
        name_of(input.dtype())));
  }
  if (input.has_header()) {
    require_shape(reader, input.shape(), "input");
  }
  const Prediction expected{
      [&](std::int64_t first, const View& out) { fill_conjugate(input, reader, first, out); }};
  std::vector<std::byte> by_columns;
  reports::Outcome outcome =
      judge_conj({input.shape(), expected, layouts_of(input, by_columns)}, data_of(reader));
  std::optional<std::string> precision = printed_precision_of(reader);
  if (const std::optional<std::string> of_input = printed_precision_of(input)) {
    precision = fmt::format("{}{} in the input", precision ? *precision + ", and " : "", *of_input);
  }
  const Reading reading{how_read("the file", reader) + how_read("the input", input), precision,
                        shows_too_little(reader, input) || shows_too_little(input, reader)};
  return report_of(fmt::format("conj.n{}", reader.count()), Layer::conj, std::move(outcome),
                   reading, options, start);
}

}  // namespace samebits::conformance
