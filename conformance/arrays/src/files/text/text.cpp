// Text is surveyed, to learn how its numbers are written, and then turned into binary.

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "elements.hpp"
#include "files/formats.hpp"
#include "files/text/cells.hpp"
#include "files/text/converter.hpp"
#include "files/text/titles.hpp"

namespace samebits::conformance {
namespace {

Scalar scalar_in(const Text& cell) {
  Scalar scalar;
  if (!parse_scalar(cell.text, scalar)) {
    refuse_as_no_number(cell);
  }
  return scalar;
}

constexpr std::size_t kReal = 0;
constexpr std::size_t kImaginary = 1;

/// The length from the point on, or else all of it.
std::size_t tail_of(const Number& number) {
  if (number.spelling == Spelling::positional) {
    return 1 - number.last_place;
  }
  const std::size_t point = number.text.find('.');
  return number.text.size() - (point == std::string_view::npos ? 0 : point);
}

/// How all the numbers of a text are written.
struct TextSurvey {
  /// The precision of real and of imaginary parts, which NumPy formats separately.
  std::array<PrintedPrecision, 2> precisions;
  NumberProfile profile;
  std::int64_t count = 0;
  bool complex = false;
  bool has_nan = false;
  bool prefixed_words = false;
  bool bare_words = false;
  bool all_bare_hex = true;
  bool all_integers = true;
  bool all_whole = true;
  bool all_octal = true;
  bool has_leading_zero = false;
  double least = 0;
  double greatest = 0;
  /// The first number that hex and decimal read differently, and how many digits all such have.
  std::string two_faced;
  std::int64_t two_faced_line = 0;
  std::size_t telling_digits = 0;
  std::size_t shortest = SIZE_MAX;
  std::size_t longest = 0;
  /// The tails of the first and the last number, and how many are as the first.
  std::size_t first_tail = 0;
  std::size_t last_tail = 0;
  std::int64_t like_first = 0;
  std::int64_t last_line = 0;

  void add(const Scalar& scalar, std::int64_t line) {
    add(scalar.real, kReal, line);
    if (scalar.imaginary) {
      complex = true;
      add(*scalar.imaginary, kImaginary, line);
    }
  }

  void add(const Number& number, std::size_t part, std::int64_t line) {
    has_nan |= std::isnan(number.value);
    precisions.at(part).add(number);
    (number.bare_hex ? bare_words : prefixed_words) |= number.spelling == Spelling::word;
    all_bare_hex &= number.bare_hex;
    all_integers &= number.spelling == Spelling::integer;
    all_whole = all_whole && number.value == std::trunc(number.value);
    all_octal = all_octal && has_only(number.text, "01234567");
    has_leading_zero |= all_octal && number.text.starts_with('0') && number.digits > 1;
    least = std::min(least, number.value);
    greatest = std::max(greatest, number.value);
    profile.add(number);
    shortest = std::min(shortest, number.text.size());
    longest = std::max(longest, number.text.size());
    if (number.digits > 1 || number.spelling == Spelling::scientific) {
      if (two_faced.empty()) {
        two_faced = number.text;
        two_faced_line = line;
      }
      telling_digits += number.digits;
    }
    last_tail = tail_of(number);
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

  /// Refuses pieces of elements, as od -An and xxd -i print, which would pass for small values.
  void require_whole_elements(DType dtype, const ReadOptions& options) const {
    if (shortest != longest || count < 2) {
      return;
    }
    if (all_octal && has_leading_zero && !prefixed_words && (longest == 6 || longest == 11)) {
      refuse("the numbers are in octal, as od prints; give the file that was dumped");
    }
    if ((bare_words || prefixed_words) && longest % 2 == 0 && longest < 2 * size_of(dtype) &&
        !(options.dtype && is_integer(dtype))) {
      refuse(
          "the hex words have {} digits, but a {} has {}; give their {}, or the file that was "
          "dumped",
          longest, name_of(dtype), 2 * size_of(dtype), options.dtype_flag);
    }
  }

  /// For text whose type nobody has named.
  DType natural_dtype(const ReadOptions& options) const {
    const bool are_words = options.expects_words;
    if (bare_words || prefixed_words) {
      refuse("hex words do not say what they hold; give {}", options.dtype_flag);
    }
    if (complex || !(all_integers || (are_words && all_whole))) {
      return complex ? DType::complex128 : DType::float64;
    }
    if (are_words && least >= INT16_MIN && greatest <= UINT16_MAX) {
      refuse("no number has more than 16 bits, so the width of the words is unknown; give {}",
             options.dtype_flag);
    }
    if (are_words && least >= INT32_MIN && greatest <= (least < 0 ? INT32_MAX : UINT32_MAX)) {
      return least < 0 ? DType::int32 : DType::uint32;
    }
    return greatest >= 0x1p63 ? DType::uint64 : DType::int64;
  }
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
  return survey.natural_dtype(options);
}

Notation notation_of(const TextSurvey& survey, const TextLayout& layout, const ReadOptions& options,
                     bool printout) {
  const DType dtype = written_dtype(survey, layout, options);
  const DType part = part_dtype(dtype);
  survey.require_whole_elements(part, options);
  const bool is_hex = survey.bare_digits_are_hex(printout ? std::nullopt : std::optional(part)) ||
                      (survey.prefixed_words && !is_integer(part));
  if (is_hex || is_integer(part)) {
    return {dtype, is_hex};
  }
  return {dtype,
          is_hex,
          survey.has_nan,
          {survey.precisions[kReal].rounding(part, printout),
           survey.precisions[kImaginary].rounding(part, printout)}};
}

/// The precision of the parts whose decimals stand for more than one value.
std::optional<std::string> loose_precision(const TextSurvey& survey, const Converter& converter,
                                           bool printout) {
  const std::string real = survey.precisions[kReal].description(printout);
  const std::string imaginary = survey.precisions[kImaginary].description(printout);
  if (!converter.is_loose(kImaginary)) {
    return converter.is_loose(kReal) ? std::optional(real) : std::nullopt;
  }
  return converter.is_loose(kReal) && real != imaginary
             ? fmt::format("{} in real parts and {} in imaginary parts", real, imaginary)
             : imaginary;
}

/// Converts a long text while it is still being surveyed, in the notation that its head shows. That
/// is nearly always the notation of the whole, which then needs no second reading.
class EarlyConversion {
 public:
  explicit EarlyConversion(std::function<Notation()> so_far) : so_far_(std::move(so_far)) {}

  void put(std::int64_t index, const Scalar& scalar, const Text& cell) {
    if (index != next_++) {
      give_up();
    }
    try {
      if (converter_) {
        converter_->put(index, scalar, cell);
      } else if (!has_given_up_) {
        hold(cell);
      }
    } catch (const std::invalid_argument&) {
      give_up();  // If the fault is real, the second reading meets it too.
    }
  }

  /// Nothing unless all the text has been converted in this notation.
  std::optional<Converter> result_for(const Notation& notation) && {
    return converter_ && converter_->notation() == notation ? std::move(converter_) : std::nullopt;
  }

 private:
  static constexpr std::size_t kHeadBytes = 1 << 20;

  void hold(const Text& cell) {
    head_.append(cell.text) += '\n';
    if (head_.size() < kHeadBytes) {
      return;
    }
    converter_.emplace(so_far_());
    std::string_view rest = head_;
    for (std::int64_t index = 0; index < next_; ++index) {
      const Text held{take_word(rest, "\n"), 0};
      converter_->put(index, scalar_in(held), held);
    }
  }

  void give_up() {
    has_given_up_ = true;
    converter_.reset();
  }

  std::function<Notation()> so_far_;
  std::string head_;
  std::optional<Converter> converter_;
  std::int64_t next_ = 0;
  bool has_given_up_ = false;
};

using Scan = TextLayout (*)(const File&, const ReadOptions&, const CellSink&);

/// The first line that starts an array says how it is laid out.
Scan scan_for(const File& file) {
  Scan scan = scan_table;
  for_each_line(file, [&](const Text& line) {
    if (is_indexed(line.text)) {
      scan = scan_indexed;
    } else if (printout_start(line.text)) {
      scan = scan_printout;
    }
    std::string_view rest = line.text;
    const std::string_view word = take_word(rest, " \t,;|\"'");
    return scan == scan_table && !(starts_like_a_number(word) && parse_scalar(word));
  });
  return scan;
}

}  // namespace

StoredArray read_text(const File& encoded, const ReadOptions& options) {
  require_no_tensor(options, "text");
  const File file = as_utf8(encoded);
  if (has(file.text(0, 4096), '\0')) {
    refuse("the text has zero bytes in it; save it as UTF-8, or UTF-16 with a byte order mark");
  }
  require_no_dump(file);
  const Scan scan = scan_for(file);
  const bool printout = scan == scan_printout;

  TextSurvey survey;
  EarlyConversion early([&] { return notation_of(survey, {}, options, printout); });
  const TextLayout layout = scan(file, options, [&](const Text& cell, std::int64_t index) {
    const Scalar scalar = scalar_in(cell);
    survey.add(scalar, cell.line);
    early.put(index, scalar, cell);
  });
  if (options.expected_count != element_count(layout.shape)) {
    require_titles(file, layout, survey.profile);
  }
  if (!printout && survey.ends_short() && !ends_with_newline(file)) {
    refuse("line {} stops inside a number; the file is truncated", survey.last_line);
  }

  const Notation notation = notation_of(survey, layout, options, printout);
  std::optional<Converter> converter = std::move(early).result_for(notation);
  if (!converter) {
    converter.emplace(notation);
    scan(file, options, [&](const Text& cell, std::int64_t index) {
      converter->put(index, scalar_in(cell), cell);
    });
  }
  const bool is_hex = notation.is_hex || survey.prefixed_words;
  return {.file = converter->values(),
          .dtype = notation.dtype,
          .shape = layout.shape,
          .origin = layout.origin + (is_hex ? ", in hex" : ""),
          .intervals = converter->intervals(),
          .precision = loose_precision(survey, *converter, printout),
          .decimal_places = is_hex ? std::nullopt : std::optional(survey.profile.most_places),
          .lines_skipped = layout.lines_skipped,
          .abridgement = layout.abridgement,
          .doubtful_row = layout.doubtful_row};
}

}  // namespace samebits::conformance
