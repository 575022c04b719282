#include "inference/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "elements.hpp"
#include "files/formats.hpp"
#include "samebits/detail/parallel_for.hpp"

namespace samebits::conformance::inference {
namespace {

constexpr std::int64_t kVerifiedAtOnce = 1024;
constexpr std::size_t kMostCounterexamples = 8;

std::vector<double> exact_variates(const Recipe& stream, const Slice& slice, std::int64_t first,
                                   std::int64_t count) {
  const Recipe variates = model_of(stream).variates;
  const Output values(variates.dtype(), {count}, {1}, 0, 0);
  prediction_sharing(variates, slice, {1}).fill(first, values.view());
  return widened(values.view());
}

}  // namespace

Draw WordSource::draw(PhiloxCall call) const {
  for (const PhiloxMistake& mistake : mistakes) {
    mistake.make(call);
  }
  return draw_of(call);
}

std::vector<Explanation> WordSource::explanations() const {
  std::vector<Explanation> all;
  if (placement) {
    all.push_back(*placement);
  }
  std::ranges::transform(mistakes, std::back_inserter(all), &PhiloxMistake::explanation);
  return all;
}

bool fit_all(const Observations& observations, const Formula& formula) {
  return std::ranges::all_of(observations, [&](const auto& each) { return each.fits(formula); });
}

Observations Specimen::observe(const Kernel& kernel, std::int64_t first, std::int64_t count) const {
  count = std::min(count, data.count - first);
  const Recipe& stream = kernel.words.stream;
  const bool is_opaque = kernel.formula.variate.shape == Shape::opaque;
  const ArrayChunk chunk = data.read(first, count);
  const std::vector<double> values = widened(chunk.view());
  const std::vector<double> exact = is_opaque || kernel.formula.is_exact
                                        ? exact_variates(stream, slice, first, count)
                                        : std::vector<double>(values.size());
  const Dims strides = row_major_strides(stream.shape());
  const Numbering place_of{0, slice.place_of};
  const std::int64_t parts = parts_of(data.dtype);
  Observations observations(values.size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    Observation& each = observations[i];
    each.index = first + i / parts;
    each.element = tensor_index(slice.start, slice.shape, strides, place_of(each.index));
    each.part = static_cast<int>(i % parts);
    each.value = chunk.intervals.empty()
                     ? Interval{values[i], values[i]}
                     : Interval{chunk.intervals[i].low, chunk.intervals[i].high};
    each.exact = exact[i];
    if (!is_opaque) {
      each.draw = kernel.words.draw(call_of(stream, each.element, each.part));
    }
  }
  return observations;
}

Observations Specimen::counterexamples(const Kernel& kernel) const {
  const auto wrong_among = [&](std::int64_t first, std::int64_t count) {
    Observations wrong = observe(kernel, first, count);
    std::erase_if(wrong, [&](const Observation& each) { return each.fits(kernel.formula); });
    wrong.resize(std::min(wrong.size(), kMostCounterexamples));
    return wrong;
  };
  const std::int64_t stretches = (data.count - 1) / kVerifiedAtOnce + 1;
  const std::int64_t chosen = std::min(stretches, kMostVerified / kVerifiedAtOnce);
  // Most kernels fail early, so the batches start small.
  for (std::int64_t done = 0, batch = 1; done < chosen; done += batch, batch *= 4) {
    std::vector<Observations> wrong(std::min(batch, chosen - done));
    detail::parallel_for(wrong.size(), execution.threads, [&](std::uint64_t n) {
      const std::int64_t stretch = (done + static_cast<std::int64_t>(n)) * (stretches - 1) /
                                   std::max<std::int64_t>(chosen - 1, 1);
      wrong[n] = wrong_among(stretch * kVerifiedAtOnce, kVerifiedAtOnce);
    });
    if (const auto first = std::ranges::find(wrong, false, &Observations::empty);
        first != wrong.end()) {
      return *first;
    }
  }
  for (const std::int64_t index : wrong_elements) {
    if (Observations wrong = wrong_among(index, 1); !wrong.empty()) {
      return wrong;
    }
  }
  return {};
}

Prediction Specimen::prediction_of(const Kernel& kernel) const {
  const auto fill = [=, *this](std::int64_t first, const View& out) {
    const DType dtype = part_dtype(out.dtype());
    auto* next = static_cast<std::byte*>(out.data());
    for (const Observation& each : observe(kernel, first, out.count())) {
      const double value =
          each.fits(kernel.formula) ? each.value.low : each.predicted(kernel.formula).low;
      const std::uint64_t bits =
          is_integer(dtype) ? std::llround(value) : nearest_bits(value, dtype);
      std::memcpy(next, &bits, size_of(dtype));
      next += size_of(dtype);
    }
  };
  return {fill};
}

}  // namespace samebits::conformance::inference
