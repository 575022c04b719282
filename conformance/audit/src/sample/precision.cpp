#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string>

#include "elements.hpp"
#include "samebits/detail/names.hpp"
#include "sample/chunks.hpp"
#include "sample/null_hypothesis.hpp"

namespace samebits::conformance {
namespace {

using stats::Format;

/// Fewer values than this can all lie in a narrower format by chance.
constexpr std::uint64_t kTellingCount = 64;

/// The formats that values of `dtype` may have been widened from, the coarsest first.
std::vector<Format> narrower_formats(DType dtype, const Law& law, bool dtype_is_known) {
  const Format own = precision_of(dtype).format;
  std::vector<Format> formats;
  // Small integers fit 16 bits whatever they were made in.
  if (!stats::is_discrete(law.distribution) && size_of(part_dtype(dtype)) > 2) {
    formats = {Format::bfloat16, Format::float16};
  }
  // Arithmetic in float32 is sound for float64, but must not round integers.
  if (own == Format::float64 && !(dtype_is_known && stats::is_discrete(law.distribution))) {
    formats.push_back(Format::float32);
  }
  return formats;
}

/// The place value of the last digit of a finite x's shortest decimal.
double last_digit_of(double x) {
  const std::string text = fmt::format("{}", std::abs(x));
  const auto exponent_mark = std::ranges::find(text, 'e');
  const std::size_t end = exponent_mark - text.begin();
  const std::size_t point = std::find(text.begin(), exponent_mark, '.') - text.begin();
  const int exponent = end < text.size() ? std::stoi(text.substr(end + 1)) : 0;
  const auto last = static_cast<int>(text.find_last_not_of("0.", end - 1));
  const int places = last - static_cast<int>(point);
  return std::pow(10.0, exponent - (places > 0 ? places : places + 1));
}

/// NumPy prints each value with just the digits that its own format needs, so a decimal may stand
/// for a value that is further from it than the file's longest decimals suggest.
bool holds(Format format, double value, const PrintedInterval& printed) {
  const double nearest = format == Format::float32 && std::abs(value) < 1e38
                             ? static_cast<float>(value)
                             : stats::rounded(value, format);
  return std::isnan(value) || nearest == value ||
         (printed.low <= nearest && nearest <= printed.high) ||
         (printed.low < printed.high && std::abs(nearest - value) <= 0.6 * last_digit_of(value));
}

void note_printing(double value, const PrintedInterval& printed, Precision& precision) {
  const double error = std::max(printed.high - value, value - printed.low);
  if (!std::isfinite(error)) {
    return;
  }
  precision.absolute = std::max(precision.absolute, error);
  if (value == 0) {
    precision.at_zero = std::max(precision.at_zero, error);
  } else {
    precision.relative = std::max(precision.relative, error / std::abs(value));
  }
}

/// How many different values the calls have, up to `most` + 1. Only numbers count.
std::size_t distinct_values(std::span<const CallOutput> calls, std::size_t most) {
  std::set<double> seen;
  for_each_value(calls, [&](double value, const PrintedInterval& /*printed*/) {
    if (!std::isnan(value)) {
      seen.insert(value);
    }
    return seen.size() <= most;
  });
  return seen.size();
}

/// The step of a 16-bit uniform with no more values than its type's bits give; else 0. Scaling and
/// shifting round such values off their lattice, so only their number tells.
double step_of(std::span<const CallOutput> calls, const Law& law) {
  const DType dtype = calls.front().dtype;
  const auto* uniform = std::get_if<stats::Uniform>(&law.distribution);
  const std::size_t points = dtype == DType::float16 ? 1 << 11 : 1 << 8;
  if (uniform == nullptr || size_of(dtype) != 2 || distinct_values(calls, points) > points) {
    return 0;
  }
  // The trick that fills a mantissa has one bit fewer than the type.
  return 2 * (uniform->high - uniform->low) / static_cast<double>(points);
}

}  // namespace

double Precision::printing_error(double x) const {
  return std::min(absolute, std::max(at_zero, relative * std::abs(x)));
}

Precision precision_of(DType dtype, std::string_view format) {
  if (!format.empty()) {
    struct Named {
      std::string_view name;
      Format format;
    };
    std::vector<Named> named;
    for (const Format each :
         {Format::e4m3, Format::e5m2, Format::tf32, Format::bfloat16, Format::float16}) {
      named.push_back({limits_of(each).name, each});
    }
    const Format stated = row_named(named, format, "format").format;
    if (is_integer(dtype) ||
        limits_of(stated).epsilon < limits_of(precision_of(dtype).format).epsilon) {
      throw std::invalid_argument(
          fmt::format("{} cannot hold the values of the format {}", name_of(dtype), format));
    }
    return {.format = stated, .format_of_ends = stated, .is_stated = true};
  }
  switch (part_dtype(dtype)) {
    case DType::float16:
      return {Format::float16, Format::float16};
    case DType::bfloat16:
      return {Format::bfloat16, Format::bfloat16};
    case DType::float32:
      return {Format::float32, Format::float32};
    default:
      return {};
  }
}

Precision precision_of(std::span<const CallOutput> calls, const Law& law, bool dtype_is_known) {
  const DType dtype = calls.front().dtype;
  Precision precision = precision_of(dtype);
  if (is_integer(dtype)) {
    return precision;
  }
  std::vector<Format> formats = narrower_formats(dtype, law, dtype_is_known);
  for_each_chunk(calls, [&](const ArrayChunk& chunk, stats::Place /*first*/) {
    const bool is_printed = !chunk.intervals.empty();
    if (!is_printed && formats.empty()) {
      return true;
    }
    const std::vector<double> values = widened(chunk.view());
    for (std::size_t i = 0; i < values.size() && (is_printed || !formats.empty()); ++i) {
      const PrintedInterval printed =
          is_printed ? chunk.intervals[i] : PrintedInterval{values[i], values[i]};
      note_printing(values[i], printed, precision);
      std::erase_if(formats, [&](Format format) { return !holds(format, values[i], printed); });
    }
    return true;
  });
  const bool is_telling = total_count(calls) >= kTellingCount;
  // A format too coarse to resolve the law would excuse a constant.
  if (!formats.empty() && is_telling && !stats::is_discrete(law.distribution) &&
      distinct_values(calls, 1) == 1) {
    formats.clear();
  }
  precision.format = formats.empty() ? precision.format : formats.front();
  precision.format_of_ends = is_telling ? precision.format : precision.format_of_ends;
  precision.step = step_of(calls, law);
  return precision;
}

}  // namespace samebits::conformance
