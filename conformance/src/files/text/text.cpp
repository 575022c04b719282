// Text is read twice: once to learn how its numbers are written, and once to turn them into binary.

#include <algorithm>
#include <array>
#include <cmath>

#include "elements.hpp"
#include "files/formats.hpp"
#include "files/text/cells.hpp"
#include "files/text/convert.hpp"
#include "files/text/precision.hpp"

namespace samebits::conformance {
namespace {

Scalar scalar_in(const Text& cell) {
  const std::optional<Scalar> scalar = parse_scalar(cell.text);
  if (!scalar) {
    refuse("line {}: {} is not a number; correct it, or start the line with #", cell.line,
           cell.text.empty() ? "an empty cell" : excerpt(cell.text));
  }
  return *scalar;
}

constexpr std::size_t kReal = 0;
constexpr std::size_t kImaginary = 1;

/// How all the numbers of a text are written.
struct TextSurvey {
  /// Of real and of imaginary parts, which NumPy formats separately.
  std::array<PrintedPrecision, 2> precisions;
  std::int64_t count = 0;
  bool complex = false;
  bool prefixed_words = false;
  bool bare_words = false;
  bool all_bare_hex = true;
  bool all_integers = true;
  bool beyond_int64 = false;
  /// The first number that hex and decimal read differently, and how many digits all such have.
  std::string two_faced;
  std::int64_t two_faced_line = 0;
  std::size_t telling_digits = 0;
  std::size_t shortest = SIZE_MAX;
  std::size_t longest = 0;
  /// The length from the point on of the first and the last number, and how many are as the first.
  std::size_t first_tail = 0;
  std::size_t last_tail = 0;
  std::int64_t like_first = 0;
  std::int64_t last_line = 0;

  void add(const Number& number, std::size_t part, std::int64_t line) {
    precisions.at(part).add(number);
    (number.bare_hex ? bare_words : prefixed_words) |= number.spelling == Spelling::word;
    all_bare_hex &= number.bare_hex;
    all_integers &= number.spelling == Spelling::integer;
    beyond_int64 |= number.value >= 0x1p63;
    shortest = std::min(shortest, number.text.size());
    longest = std::max(longest, number.text.size());
    if (number.digits > 1 || number.spelling == Spelling::scientific) {
      if (two_faced.empty()) {
        two_faced = number.text;
        two_faced_line = line;
      }
      telling_digits += number.digits;
    }
    const std::size_t point = number.text.find('.');
    last_tail = number.text.size() - (point == std::string_view::npos ? 0 : point);
    first_tail = count++ == 0 ? last_tail : first_tail;
    like_first += last_tail == first_tail ? 1 : 0;
    last_line = line;
  }

  bool ends_short() const { return count > 8 && like_first == count - 1 && last_tail < first_tail; }

  /// Whether digits without 0x are hex. Among 48 hex digits, a letter is all but certain.
  bool bare_digits_are_hex(std::optional<DType> dtype) const {
    if (bare_words || !all_bare_hex) {
      return bare_words;
    }
    const bool word_wide = shortest == longest && dtype && longest == 2 * size_of(*dtype);
    if (word_wide && !two_faced.empty() && telling_digits < 48) {
      refuse("line {}: {} may be hex or decimal; write 0x before hex words, or + before decimals",
             two_faced_line, excerpt(two_faced));
    }
    return word_wide && two_faced.empty();
  }

  /// For text whose type nobody has named.
  DType natural_dtype() const {
    if (bare_words || prefixed_words) {
      refuse("hex words do not say what they hold; give --dtype");
    }
    if (complex || !all_integers) {
      return complex ? DType::complex128 : DType::float64;
    }
    return beyond_int64 ? DType::uint64 : DType::int64;
  }
};

/// Appends to a temporary file in large writes.
class Spool {
 public:
  void add(const void* bytes, std::size_t size) {
    buffer_.append(static_cast<const char*>(bytes), size);
    if (buffer_.size() >= 1 << 20) {
      flushed();
    }
  }
  const File& flushed() {
    file_.append(buffer_);
    buffer_.clear();
    return file_;
  }

 private:
  File file_ = File::temporary();
  std::string buffer_;
};

class Converter {
 public:
  Converter(const TextSurvey& survey, DType dtype, bool hex)
      : survey_(survey), dtype_(dtype), hex_(hex) {}

  void add(const Number& number, std::size_t part) {
    std::uint64_t bits = 0;
    if (hex_ || number.spelling == Spelling::word || (survey_.prefixed_words && is_float())) {
      bits = word_bits(number, dtype_);
    } else if (!is_float()) {
      bits = integer_bits(number, dtype_);
    } else {
      const PrintedFloat printed =
          printed_float(number, dtype_, survey_.precisions.at(part).half_unit(number));
      bits = printed.bits;
      intervals_.add(&printed.interval, sizeof printed.interval);
      loose_.at(part) |= printed.interval.low < printed.interval.high;
      has_nan_ |= std::isnan(number.value);
    }
    values_.add(&bits, size_of(dtype_));
  }

  StoredArray finish(DType dtype, const TextLayout& layout) {
    const std::optional<std::string> precision = loose_precision();
    const bool is_hex = hex_ || survey_.prefixed_words;
    return {.file = values_.flushed(),
            .dtype = dtype,
            .shape = layout.shape,
            .origin = layout.origin + (is_hex ? ", in hex" : ""),
            .intervals = precision || has_nan_ ? std::optional(intervals_.flushed()) : std::nullopt,
            .precision = precision,
            .is_decimal_text = !is_hex};
  }

 private:
  bool is_float() const { return !is_integer(dtype_); }

  /// Of the parts whose decimals stand for more than one value.
  std::optional<std::string> loose_precision() const {
    const std::string real = survey_.precisions[kReal].description();
    const std::string imaginary = survey_.precisions[kImaginary].description();
    if (!loose_[kImaginary]) {
      return loose_[kReal] ? std::optional(real) : std::nullopt;
    }
    return loose_[kReal] && real != imaginary
               ? fmt::format("{} in real parts and {} in imaginary parts", real, imaginary)
               : imaginary;
  }

  const TextSurvey& survey_;
  DType dtype_;
  bool hex_;
  Spool values_;
  Spool intervals_;
  std::array<bool, 2> loose_{};
  bool has_nan_ = false;
};

/// The type that the numbers are written in.
DType written_dtype(const TextSurvey& survey, const TextLayout& layout,
                    const ReadOptions& options) {
  if (layout.dtype) {
    return *layout.dtype;
  }
  const std::optional<DType> wanted = wanted_dtype(options);
  if (wanted && survey.complex && parts_of(*wanted) == 1) {
    return wanted == DType::float32 ? DType::complex64 : DType::complex128;
  }
  // Real numbers where complex ones are wanted are their parts.
  if (wanted) {
    return survey.complex ? *wanted : part_dtype(*wanted);
  }
  return survey.natural_dtype();
}

}  // namespace

StoredArray read_text(const File& encoded, const ReadOptions& options) {
  require_no_tensor(options, "text");
  const File file = as_utf8(encoded);
  const bool printout = is_printout(file);
  if (printout) {
    require_no_column(options, "a list in brackets");
  }
  const auto scan = [&](const CellSink& sink) {
    return printout ? scan_printout(file, sink) : scan_table(file, options, sink);
  };

  TextSurvey survey;
  const TextLayout layout = scan([&](const Text& cell) {
    const Scalar scalar = scalar_in(cell);
    survey.add(scalar.real, kReal, cell.line);
    if (scalar.imaginary) {
      survey.complex = true;
      survey.add(*scalar.imaginary, kImaginary, cell.line);
    }
  });
  for (PrintedPrecision& precision : survey.precisions) {
    precision.settle(printout);
  }
  if (!printout && survey.ends_short() && !has_any(file.text(file.size() - 1, 1), "\r\n")) {
    refuse("line {} stops inside a number; the file is truncated", survey.last_line);
  }

  const DType dtype = written_dtype(survey, layout, options);
  const DType part = part_dtype(dtype);
  Converter converter(survey, part,
                      survey.bare_digits_are_hex(printout ? std::nullopt : std::optional(part)));
  scan([&](const Text& cell) {
    const Scalar scalar = scalar_in(cell);
    try {
      converter.add(scalar.real, kReal);
      if (part != dtype) {
        converter.add(scalar.imaginary.value_or(parse_scalar("0")->real), kImaginary);
      } else if (scalar.imaginary) {
        refuse("{} is complex, but the text says {}", excerpt(cell.text), name_of(dtype));
      }
    } catch (const std::invalid_argument& error) {
      refuse("line {}: {}", cell.line, error.what());
    }
  });
  return converter.finish(dtype, layout);
}

}  // namespace samebits::conformance
