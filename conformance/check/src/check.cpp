#include "samebits/conformance/check.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "check_data.hpp"
#include "check_support.hpp"
#include "files/array_file.hpp"

namespace samebits::conformance {
namespace {

using reports::Clock;
using reports::Outcome;

/// The claim as far as it is known before the file is opened.
Claim outline_of(std::string_view recipe, Parameters flags) {
  if (!is_sized(flags)) {
    flags.erase("strides");
    flags["count"] = 1;
  }
  return claim_of(recipe, std::move(flags));
}

ReadOptions reading_for(std::string_view recipe, const Parameters& flags,
                        const CheckOptions& options) {
  const Claim outline = outline_of(recipe, flags);
  if (options.slice && !is_sized(flags)) {
    throw std::invalid_argument(
        "--slice needs the size of the whole tensor: give --count or --shape");
  }
  ReadOptions read = options.read;
  const bool is_typed = flags.contains("dtype");
  (is_typed ? read.dtype : read.expected_dtype) = outline.recipe.dtype();
  for (const DType dtype : all_dtypes()) {
    // A type with a stream of its own is held to that, and a bounded check rounds float64 itself.
    if (is_typed ? options.require == Requirement::bounded && can_round(dtype, outline.recipe)
                 : with_dtype(outline, dtype).has_value()) {
      read.kept_dtypes.push_back(dtype);
    }
  }
  if (is_sized(flags)) {
    read.expected_count = element_count(slice_of(outline.recipe, options).shape);
  }
  return read;
}

/// Refuses a file that has another size than it is said to have.
Sample sample_of(const ArrayReader& reader, std::string_view recipe, Parameters flags,
                 const CheckOptions& options) {
  const std::optional<Abridgement>& abridgement = ArrayFile::stored(reader).abridgement;
  if (!is_sized(flags)) {
    flags["shape"] = abridgement ? abridgement->whole_shape(std::nullopt) : reader.shape();
  }
  Claim claim = claim_of(recipe, std::move(flags), options.inputs);
  Slice slice = slice_of(claim.recipe, options);
  const std::string_view owner = options.slice ? "slice" : "tensor";
  if (abridgement) {
    slice.place_of = [printout = *abridgement, whole = abridgement->whole_shape(slice.shape)](
                         std::int64_t index) { return printout.place_of(index, whole); };
  } else if (element_count(slice.shape) != reader.count()) {
    throw std::invalid_argument(fmt::format("the file has {} elements, but the {} has {}{}",
                                            reader.count(), owner, element_count(slice.shape),
                                            how_read("it", reader)));
  }
  require_shape(reader, slice.shape, owner);
  return {std::move(claim), std::move(slice), data_of(reader)};
}

/// Gives the mismatches of an abridged print-out their indices in the tensor. A map of them would
/// show the elements that were not printed as right.
void renumber(Outcome& outcome, const Numbering& index_of) {
  for (reports::Mismatch& mismatch : outcome.comparison->first_mismatches) {
    mismatch.index = index_of(static_cast<std::int64_t>(mismatch.index) - index_of.first);
  }
  outcome.pictures.map.reset();
}

struct Judgement {
  ArrayReader reader;
  Outcome outcome;
  Reading reading;
};

Judgement judge_file(const ArrayFile& file, std::string_view recipe, const Parameters& parameters,
                     const CheckOptions& options) {
  const ArrayReader reader = file.read_shown(reading_for(recipe, parameters, options));
  const Sample sample = sample_of(reader, recipe, parameters, options);
  const auto reopen = [&](DType dtype) -> std::optional<Sample> {
    Parameters flags = parameters;
    flags["dtype"] = dtype;
    CheckOptions unrounded = options;
    unrounded.require = Requirement::exact;
    try {
      return sample_of(file.read_shown(reading_for(recipe, flags, unrounded)), recipe, flags,
                       options);
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
  };
  std::optional<Outcome> outcome =
      judge_in_any_dtype(sample, {options.require, options.execution}, reopen);
  const Recipe& claimed = sample.claim.recipe;
  if (!outcome) {
    throw std::invalid_argument(
        fmt::format("the file holds {}, but {} gives {} with these flags{}",
                    name_of(reader.dtype()), recipe, name_of(claimed.dtype()),
                    can_round(reader.dtype(), claimed)
                        ? "; save it in that type, or give --require bounded to have it rounded"
                        : ""));
  }
  Reading reading{
      how_read("the file", reader), reader.precision(),
      outcome->status == reports::Status::pass && is_too_coarse(sample.data, rarity_of(claimed))};
  if (sample.slice.place_of) {
    renumber(*outcome, numbering_of(sample.slice));
    reading.clauses += fmt::format("; the other {} elements were not printed",
                                   element_count(sample.slice.shape) - reader.count());
  }
  return {reader, *std::move(outcome), std::move(reading)};
}

/// Refuses to blame values for a failure that another reading of their first row would explain.
void require_no_doubt(const Judgement& judged, const ArrayFile& file, std::string_view recipe,
                      Parameters parameters, const CheckOptions& options) {
  const std::optional<DoubtfulRow>& row = ArrayFile::stored(judged.reader).doubtful_row;
  if (!row || judged.outcome.status != reports::Status::fail) {
    return;
  }
  parameters["count"] = row->other_count;
  const Outcome other = judge_file(file, recipe, parameters, options).outcome;
  if (other.cause != Cause::unknown && other.cause != judged.outcome.cause) {
    throw std::invalid_argument(fmt::format(
        "line {} may be data or pandas' column numbers, and the verdict depends on which; give the "
        "tensor's --count or --shape",
        row->line));
  }
}

}  // namespace

reports::Report check_recipe(const std::string& path, std::string_view recipe,
                             Parameters parameters, const CheckOptions& options) {
  const Clock::time_point start = Clock::now();
  const ArrayFile file(path, reading_for(recipe, parameters, options).expected_count);
  Judgement judged = judge_file(file, recipe, parameters, options);
  if (!is_sized(parameters) && !parameters.contains("strides")) {
    require_no_doubt(judged, file, recipe, std::move(parameters), options);
  }
  return report_of(fmt::format("bitwise.{}.n{}", recipe, judged.reader.count()), Layer::recipe,
                   std::move(judged.outcome), judged.reading, options, start);
}

}  // namespace samebits::conformance
