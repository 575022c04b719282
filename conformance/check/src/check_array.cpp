#include "samebits/conformance/check_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <stdexcept>

#include "check_data.hpp"
#include "check_support.hpp"
#include "diagnosis/conj.hpp"
#include "diagnosis/expected.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;

constexpr std::int64_t kLongestPart = 64;

/// Judges `count` elements from `first` on, as a flat array by themselves.
using PartJudge = std::function<Outcome(std::int64_t first, std::int64_t count)>;

ArrayCheck misfit(std::string reason) { return {failure(Cause::unknown, std::move(reason))}; }

ArrayCheck wrong_shape(const ConstView& values, const Dims& shape, std::string_view owner) {
  return misfit(fmt::format("the array has shape ({}), but {} has ({})",
                            fmt::join(values.shape(), ", "), owner, fmt::join(shape, ", ")));
}

ArrayCheck wrong_dtype(const ConstView& values, DType dtype, std::string_view owner) {
  return misfit(fmt::format("the array holds {}, but {} has {}", name_of(values.dtype()), owner,
                            name_of(dtype)));
}

/// The shortest failing run among the elements from `begin` to `end` - 1, which hold `first_wrong`.
FailingPart smallest_part(const std::string& cause, std::int64_t begin, std::int64_t first_wrong,
                          std::int64_t end, const PartJudge& judge) {
  for (std::int64_t count = 1; count <= kLongestPart; count += 1 + count / 4) {
    // A stride or an order shows only beside the elements that come before.
    for (const std::int64_t first : {first_wrong, begin}) {
      if (first_wrong < first + count && first + count <= end &&
          judge(first, count).cause == cause) {
        return {.first = first, .count = count, .shows_cause = true};
      }
    }
  }
  return {.first = first_wrong};
}

std::optional<std::int64_t> first_wrong_of(const Outcome& outcome) {
  const std::vector<reports::Mismatch>& wrong = outcome.comparison.value().first_mismatches;
  if (outcome.status != Status::fail || wrong.empty()) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(wrong.front().index);
}

using PairJudge = Outcome (*)(const ConstView& values, const ConstView& other);

ArrayCheck check_pair(const ConstView& values, const ConstView& other, std::string_view owner,
                      PairJudge judge) {
  if (values.dtype() != other.dtype()) {
    return wrong_dtype(values, other.dtype(), owner);
  }
  if (values.shape() != other.shape()) {
    return wrong_shape(values, other.shape(), owner);
  }
  ArrayCheck check{judge(values, other)};
  describe_comparison(check.outcome, std::nullopt);
  if (const std::optional<std::int64_t> first_wrong = first_wrong_of(check.outcome)) {
    check.part = smallest_part(check.outcome.cause, 0, *first_wrong, values.count(),
                               [&](std::int64_t first, std::int64_t count) {
                                 return judge(data_of(values).read(first, count).view(),
                                              data_of(other).read(first, count).view());
                               });
  }
  return check;
}

Outcome judge_conjugate(const ConstView& values, const ConstView& input) {
  const Prediction expected{[elements = data_of(input)](std::int64_t first, const View& out) {
    conj(elements.read(first, out.count()).view(), out);
  }};
  return judge_conj({input.shape(), expected, {parts_in(bytes_of(input), input)}}, data_of(values));
}

}  // namespace

ArrayCheck check_array(const ConstView& values, std::string_view recipe, Parameters parameters,
                       const CheckOptions& options) {
  if (!is_sized(parameters)) {
    if (options.slice) {
      throw std::invalid_argument("a slice needs the whole tensor's count or shape");
    }
    if (values.count() == 0) {
      throw std::invalid_argument("the array is empty; if it should be, give its count or shape");
    }
    parameters["shape"] = values.shape().empty() ? Dims{1} : values.shape();
  }
  const Claim claim = claim_of(recipe, std::move(parameters), options.inputs);
  const Recipe& sized = claim.recipe;
  const Slice slice = slice_of(sized, options);
  if (values.count() != element_count(slice.shape) || contradicts(values.shape(), slice.shape)) {
    return wrong_shape(values, slice.shape, options.slice ? "the slice" : "the recipe");
  }
  const auto judge = [&](const Slice& part, const ConstView& held, int futile_searches) {
    SearchLog searches{.shifts = {}, .futile = futile_searches};
    return judge_in_any_dtype({claim, part, data_of(held)},
                              {options.require, options.execution, &searches});
  };
  std::optional<Outcome> outcome = judge(slice, values, 0);
  if (!outcome) {
    return wrong_dtype(values, sized.dtype(), "the recipe");
  }
  ArrayCheck check{*std::move(outcome)};
  describe_comparison(check.outcome, std::nullopt);
  const std::optional<std::int64_t> reported = first_wrong_of(check.outcome);
  if (!reported) {
    return check;
  }

  // Only the elements of one row of a shard are consecutive in the tensor.
  const auto* const start = std::get_if<std::int64_t>(&slice.start);
  const std::int64_t first_wrong = *reported - (start != nullptr ? *start : 0);
  const std::int64_t row = start != nullptr ? values.count() : slice.shape.back();
  const std::int64_t begin = first_wrong / row * row;
  const auto in_tensor = [&](std::int64_t i) {
    return tensor_index(slice.start, slice.shape, row_major_strides(sized.shape()), i);
  };
  // A long search for a part's offset is worth its time only if it explained the whole.
  const int futile =
      check.outcome.cause == Cause::wrong_offset ? 0 : std::numeric_limits<int>::max() / 2;
  check.part = smallest_part(check.outcome.cause, begin, first_wrong, begin + row,
                             [&](std::int64_t first, std::int64_t count) {
                               return judge({in_tensor(first), {count}},
                                            data_of(values).read(first, count).view(), futile)
                                   .value_or(Outcome{});
                             });
  check.part->tensor_index = in_tensor(check.part->first);
  return check;
}

ArrayCheck check_array(const ConstView& values, const ConstView& expected) {
  return check_pair(values, expected, "the expected one", judge_expected);
}

ArrayCheck check_array_conj(const ConstView& values, const ConstView& input) {
  return check_pair(values, input, "the input", judge_conjugate);
}

}  // namespace samebits::conformance
