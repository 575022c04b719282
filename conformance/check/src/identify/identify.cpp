#include "samebits/conformance/identify.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "check_data.hpp"
#include "check_dtype.hpp"
#include "check_support.hpp"
#include "diagnosis/candidates.hpp"
#include "diagnosis/rarity.hpp"
#include "elements.hpp"
#include "files/array_file.hpp"
#include "identify/extents.hpp"
#include "identify/finding.hpp"
#include "identify/passes.hpp"
#include "identify/suspects.hpp"
#include "inference/evidence.hpp"

namespace samebits::conformance {
namespace inference {
namespace {

constexpr std::int64_t kValuesInspected = 4096;
/// A search for a shape is slow, and about 2^4 wrong guesses have so much evidence.
constexpr double kBitsToSeekShape = -4;

/// A tensor, as far as it is known.
struct Unknown {
  Data data;
  Dims shape;
  /// Set for a print-out with "...". `shape` is empty if that does not give it.
  std::optional<Abridgement> printout{};
  /// Text may be of another type than it was first read as.
  std::function<std::optional<Data>(DType)> reread{};
  std::optional<std::string> precision{};

  Slice slice_of(const Dims& whole) const {
    Slice slice{std::int64_t{0}, whole};
    if (printout) {
      slice.place_of = [shown = *printout, whole](std::int64_t index) {
        return shown.place_of(index, whole);
      };
    }
    return slice;
  }
};

/// A copy in a wider type, as NumPy needs of bfloat16, is taken for what it was.
Data narrowest_of(const Data& data, std::span<const double> head) {
  constexpr std::size_t kFewest = 4;
  for (const DType dtype : {DType::bfloat16, DType::float16, DType::float32}) {
    const auto is_held = [round = rounding_of(dtype)](double x) { return round(x) == x; };
    if (!data.printed && !are_whole(head) && parts_of(data.dtype) == 1 &&
        size_of(dtype) < size_of(data.dtype) && head.size() >= kFewest &&
        std::ranges::all_of(head, is_held) && is_exact_copy(data, dtype)) {
      return rounded(data, dtype);
    }
  }
  return data;
}

class Identification {
 public:
  Identification(Unknown unknown, const IdentifyOptions& options)
      : unknown_(std::move(unknown)), options_(options) {
    head_ = widened(unknown_.data.read(0, std::min(unknown_.data.count, kValuesInspected)).view());
    unknown_.data = narrowest_of(unknown_.data, head_);
    start_ = unknown_.data;
    if (unknown_.shape.empty()) {
      start_.count = leading_count(unknown_.printout.value());
    }
    slice_ = unknown_.shape.empty() ? Slice{std::int64_t{0}, {start_.count}}
                                    : unknown_.slice_of(unknown_.shape);
  }

  reports::Outcome run(std::vector<std::string>& covered) {
    const Specimen specimen{slice_, start_, options_.execution};
    streams_ = start_.count == 0 ? std::vector<Recipe>{}
                                 : streams_to_search(start_.dtype, slice_.shape, head_, options_);
    const bool is_constant =
        head_.size() > 1 && std::ranges::count(head_, head_.front()) == std::ssize(head_);
    if (!streams_.empty() && !is_constant) {
      covered = run_passes(
          {streams_, specimen, options_,
           static_cast<double>(unknown_.data.count) / static_cast<double>(start_.count),
           [&](const Recipe& stream, double guesses) { return confirm(stream, guesses); }});
    }
    if (found_) {
      return *found_;
    }
    reports::Outcome outcome = failure(
        Cause::unknown,
        is_constant ? "the values are all the same, and so show no stream"
                    : "no stream that was searched gives these values by more than chance would");
    if (!is_constant) {
      outcome.reason += start_.count < 5
                            ? "; five values or more are safer"
                            : "; no CPU generator is searched, and a tensor that was rearranged or "
                              "changed in part needs `check` and a seed";
    }
    if (unknown_.shape.empty()) {
      outcome.reason +=
          "; giving the tensor's shape would let the values after the first '...' count";
    }
    return outcome;
  }

 private:
  std::optional<StreamMatch> match(const Recipe& stream, const Slice& slice, const Data& data,
                                   double guesses, double bits = kEvidenceBits) const {
    const Specimen specimen{slice, data, options_.execution};
    KernelFit fit = search_kernel(stream, specimen, 0, Scope::parameters);
    fit.tried *= guesses;
    if (!fit.was_found || bits_against_chance(fit, specimen) < bits) {
      return std::nullopt;
    }
    return match_of(stream, fit, specimen, Requirement::exact);
  }

  bool confirm(const Recipe& guess, double guesses) {
    const std::optional<Data> retyped = guess.dtype() != start_.dtype && unknown_.reread
                                            ? unknown_.reread(guess.dtype())
                                            : std::nullopt;
    const Data all = retyped.value_or(unknown_.data);
    Data start = all;
    start.count = start_.count;
    if (const std::optional<StreamMatch> likely =
            unknown_.shape.empty() ? match(guess, slice_, start, guesses, kBitsToSeekShape)
                                   : std::nullopt) {
      if (const auto shaped =
              with_printed_shape(likely->stream, *unknown_.printout, all, options_.execution);
          shaped && conclude_on(*shaped, unknown_.slice_of(shaped->shape()), all,
                                guesses * static_cast<double>(shaped->count()))) {
        found_->reason +=
            fmt::format("; the print-out does not give its shape, and ({}) is one that fits",
                        fmt::join(shaped->shape(), ", "));
        return true;
      }
    }
    if (!conclude_on(guess, slice_, start, guesses)) {
      return false;
    }
    if (start.count < all.count) {
      found_->reason += fmt::format(
          "; only the {} values before the first '...' were compared, since the shape was not "
          "found: give it",
          start.count);
    }
    return true;
  }

  /// Once the seed is known, other recipes may give the values more plainly.
  bool conclude_on(const Recipe& guess, const Slice& slice, const Data& data, double guesses) {
    const std::optional<StreamMatch> first = match(guess, slice, data, guesses);
    if (!first) {
      return false;
    }
    std::vector<StreamMatch> matches{*first};
    for (const Recipe& stream : streams_) {
      Candidates other;
      add_with_flags(other, stream,
                     {Cause::other_recipe,
                      "",
                      {},
                      {{"seed", word_of(guess, "seed")},
                       {"offset", word_of(guess, "offset")},
                       {"shape", guess.shape()}}});
      if (!other.empty() && (!detail::has_whole_plan(stream) || stream.count() <= kMostVerified)) {
        if (std::optional<StreamMatch> also = match(other.front().recipe, slice, data, guesses)) {
          matches.push_back(*std::move(also));
        }
      }
    }
    std::ranges::stable_sort(matches, {}, &StreamMatch::complexity);
    found_ = outcome_of_finding(matches, {slice, data, options_.execution}, unknown_.precision);
    return true;
  }

  Unknown unknown_;
  const IdentifyOptions& options_;
  std::vector<double> head_;
  /// The values whose places are known, and those places.
  Data start_{};
  Slice slice_;
  std::vector<Recipe> streams_;
  std::optional<reports::Outcome> found_;
};

std::optional<Dims> known_shape(const Parameters& known) {
  if (!is_sized(known)) {
    return std::nullopt;
  }
  Parameters sized{{"seed", 0}};
  std::ranges::copy_if(known, std::inserter(sized, sized.end()),
                       [](const auto& entry) { return is_sized({entry}); });
  return Recipe("triton.randint", sized).shape();
}

Dims shape_of_whole(const Data& data, const Dims& own, const Parameters& known) {
  const Dims shape = known_shape(known).value_or(own.empty() ? Dims{1} : own);
  if (data.count == 0 || element_count(shape) != data.count) {
    throw std::invalid_argument(data.count == 0
                                    ? "the array is empty"
                                    : fmt::format("there are {} values, but the shape given has {}",
                                                  data.count, element_count(shape)));
  }
  return shape;
}

/// Decimals that are too short for a float64 are read as float32, and so are raw bytes. A
/// mask is uint8.
ArrayReader read_untyped(const ArrayFile& file, ReadOptions read) {
  DType narrower = DType::float32;
  try {
    ArrayReader reader = file.read_shown(read);
    if (reader.dtype() == DType::boolean) {
      narrower = DType::uint8;
    } else if (part_dtype(reader.dtype()) != DType::float64 || !reader.precision()) {
      return reader;
    } else if (parts_of(reader.dtype()) == 2) {
      narrower = DType::complex64;
    }
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): the next one says why.
  }
  read.expected_dtype = narrower;
  return file.read_shown(read);
}

reports::Report report_on(Unknown unknown, const Reading& reading, const IdentifyOptions& options) {
  const reports::Clock::time_point start = reports::Clock::now();
  const std::string id = fmt::format("bitwise.identify.n{}", unknown.data.count);
  reports::Report report{reports::describe_host(options.execution, options.command_line), {}};
  unknown.precision = reading.precision;
  reports::Outcome outcome = Identification(std::move(unknown), options).run(report.notes);
  outcome.reason += reading.clauses;
  report.seconds = reports::seconds_since(start);
  report.cases.push_back({id, "file", std::string(name_of(Layer::recipe)), std::move(outcome),
                          options.command_line, report.seconds});
  return report;
}

}  // namespace
}  // namespace inference

reports::Report identify(const std::string& path, const IdentifyOptions& options) {
  const ArrayFile file(path);
  ReadOptions read = options.read;
  if (const auto dtype = options.known.find("dtype"); dtype != options.known.end()) {
    read.dtype = dtype_named(dtype->second.text());
  }
  const ArrayReader reader = inference::read_untyped(file, read);
  inference::Unknown unknown{data_of(reader), {}, ArrayFile::stored(reader).abridgement};
  if (!unknown.printout) {
    unknown.shape = inference::shape_of_whole(unknown.data, reader.shape(), options.known);
  } else if (unknown.printout->stated || is_sized(options.known)) {
    unknown.shape = unknown.printout->whole_shape(inference::known_shape(options.known));
  }
  if (!reader.has_header() && !read.dtype) {
    unknown.reread = [&](DType dtype) -> std::optional<Data> {
      ReadOptions typed = read;
      typed.dtype = dtype;
      try {
        return data_of(file.read_shown(typed));
      } catch (const std::invalid_argument&) {
        return std::nullopt;
      }
    };
  }
  return inference::report_on(std::move(unknown),
                              {how_read("the file", reader), reader.precision()}, options);
}

reports::Report identify(const ConstView& values, const IdentifyOptions& options) {
  const Data data = data_of(values);
  return inference::report_on(
      {data, inference::shape_of_whole(data, values.shape(), options.known)}, {}, options);
}

}  // namespace samebits::conformance
