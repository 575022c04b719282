#include "diagnosis/fit.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

#include "bounds/bound_for.hpp"
#include "bounds/intervals.hpp"
#include "elements.hpp"
#include "samebits/conj.hpp"
#include "samebits/detail/interruption.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/fill.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kProbeElements = 64;
constexpr std::int64_t kFirstChunkElements = std::int64_t{1} << 14;

/// 16 MiB at most, with a decimal's interval counted.
std::int64_t largest_chunk(const Data& data) {
  const std::size_t size = data.printed ? 16 * parts_of(data.dtype) : size_of(data.dtype);
  return (std::int64_t{1} << 24) / std::max<std::int64_t>(static_cast<std::int64_t>(size), 4);
}

/// As next_chunk, from anywhere: a shard is first taken to the end of the rows that it has begun.
Slice next_box(const Slice& slice, std::int64_t done, std::int64_t limit) {
  if (std::holds_alternative<Dims>(slice.start)) {
    for (const std::int64_t stride : row_major_strides(slice.shape)) {
      limit = done % stride == 0 ? limit : std::min(limit, stride - done % stride);
    }
  }
  return next_chunk(slice, done, limit);
}

ArrayChunk read_packed(const ConstView& values, std::int64_t first, std::int64_t count) {
  const std::size_t size = size_of(values.dtype());
  const auto* const from = static_cast<const std::byte*>(values.data()) + first * size;
  return {values.dtype(), {from, from + count * size}, {}};
}

ArrayChunk read_strided(const ConstView& values, std::int64_t first, std::int64_t count) {
  const DType dtype = values.dtype();
  const auto size = static_cast<std::int64_t>(size_of(dtype));
  const Slice all{Dims(values.shape().size()), values.shape()};
  ArrayChunk chunk{dtype, std::vector<std::byte>(count * size), {}};
  for (std::int64_t done = 0; done < count;) {
    const Slice box = next_box(all, first + done, count - done);
    const std::int64_t at = tensor_index(box.start, box.shape, values.strides(), 0);
    const auto* const from = static_cast<const std::byte*>(values.data()) + at * size;
    conj(ConstView(from, dtype, box.shape, values.strides()),
         View(&chunk.bytes[done * size], dtype, box.shape), Conjugate::no);
    done += element_count(box.shape);
  }
  return chunk;
}

}  // namespace

Data data_of(const ConstView& values) {
  return {values.dtype(), values.count(),
          std::bind_front(values.is_packed() ? read_packed : read_strided, values)};
}

Data data_of(const ArrayReader& reader) {
  return {reader.dtype(), reader.count(),
          [reader](std::int64_t first, std::int64_t count) { return reader.read(first, count); },
          reader.precision().has_value()};
}

Numbering numbering_of(const Slice& slice) {
  const auto* first = std::get_if<std::int64_t>(&slice.start);
  return {first != nullptr ? *first : 0, slice.place_of};
}

Prediction prediction_of(const Data& expected) {
  return {[expected](std::int64_t first, const View& out) {
    std::ranges::copy(expected.read(first, out.count()).bytes, static_cast<std::byte*>(out.data()));
  }};
}

Prediction prediction_of(const Recipe& recipe, const Slice& slice, Execution execution) {
  // A whole plan keeps its tensor. That of a copy goes with the prediction, and is not held for as
  // long as a list of candidates is.
  return prediction_sharing(
      detail::has_whole_plan(recipe) ? detail::with_plan(recipe, detail::plan_of(recipe)) : recipe,
      slice, execution);
}

Prediction prediction_sharing(const Recipe& recipe, const Slice& slice, Execution execution) {
  Prediction prediction{[=](std::int64_t first, const View& out) {
    for (std::int64_t done = 0; done < out.count();) {
      const Slice box = slice.place_of ? next_box(slice, slice.place_of(first + done), 1)
                                       : next_box(slice, first + done, out.count() - done);
      const View part(static_cast<std::byte*>(out.data()) + done * size_of(out.dtype()),
                      out.dtype(), box.shape);
      fill_from(part, recipe, box.start, execution);
      done += part.count();
    }
  }};
  if (has_bound(recipe)) {
    prediction.clear_allowed = [=](std::int64_t first, const ArrayChunk& chunk,
                                   std::vector<std::int64_t>& suspects) {
      clear_within_bounds(recipe, slice, first, chunk.view(), chunk.intervals, execution.threads,
                          suspects);
    };
  }
  return prediction;
}

bool Stretch::is_exact() const {
  return std::memcmp(actual.bytes.data(), expected.bytes.data(), actual.bytes.size()) == 0;
}

std::vector<std::int64_t> Stretch::differences() const {
  return differing(expected.view(), actual.view(), 0, actual.view().count());
}

std::vector<std::int64_t> Stretch::wrong(const Prediction& prediction) const {
  std::vector<std::int64_t> suspects = differences();
  if (prediction.clear_allowed && !suspects.empty()) {
    prediction.clear_allowed(first, actual, suspects);
  }
  return suspects;
}

Stretch stretch_of(const Prediction& prediction, std::int64_t first, ArrayChunk actual) {
  const DType dtype = actual.dtype;
  const std::int64_t count = actual.view().count();
  ArrayChunk expected{dtype, std::vector<std::byte>(actual.bytes.size()), {}};
  prediction.fill(first, View(expected.bytes.data(), dtype, {count}));
  const std::size_t size = size_of(dtype);
  const std::int64_t printed = actual.intervals.empty() ? 0 : count;
  for (const std::int64_t i : differing(expected.view(), actual.view(), 0, printed)) {
    if (actual.agrees(i, &expected.bytes[i * size])) {
      std::memcpy(&actual.bytes[i * size], &expected.bytes[i * size], size);
    }
  }
  return {first, std::move(actual), std::move(expected)};
}

void for_each_chunk(const Data& data, std::int64_t first,
                    const std::function<bool(std::int64_t, ArrayChunk)>& visit) {
  std::int64_t size = std::min(kFirstChunkElements, data.count - first);
  std::future<ArrayChunk> next = std::async(std::launch::deferred, data.read, first, size);
  while (size > 0) {
    detail::interruption_point(size);
    ArrayChunk chunk = next.get();
    const std::int64_t at = std::exchange(first, first + size);
    size = std::min({8 * size, largest_chunk(data), data.count - first});
    if (size > 0) {
      // Deferred when the system has no more threads to give.
      next = std::async(std::launch::async | std::launch::deferred, data.read, first, size);
    }
    if (!visit(at, std::move(chunk))) {
      return;
    }
  }
}

Fit fit_of(const Prediction& prediction, const Stretch& stretch) {
  if (stretch.is_exact()) {
    return Fit::exact;
  }
  return stretch.wrong(prediction).empty() ? Fit::bounded : Fit::none;
}

Screen::Screen(const Data& data) : data_(data) {
  add(0);
  if (data.count > kProbeElements) {
    add(data.count / 3);
    add(data.count / 7 * 5);
    add(data.count - kProbeElements);
  }
}

void Screen::add(std::int64_t first) {
  probes_.emplace_back(first, data_.read(first, std::min(kProbeElements, data_.count - first)));
}

Fit Screen::fit(const Prediction& prediction) const {
  Fit fit = Fit::exact;
  for (auto probe = probes_.rbegin(); probe != probes_.rend() && fit != Fit::none; ++probe) {
    fit = std::min(fit, fit_of(prediction, stretch_of(prediction, probe->first, probe->second)));
  }
  return fit;
}

std::vector<Fit> Screen::verify(std::span<const Prediction> predictions) {
  std::vector<Fit> fits(predictions.size(), Fit::exact);
  std::vector<std::int64_t> failures;
  for_each_chunk(data_, 0, [&](std::int64_t first, ArrayChunk chunk) {
    for (std::size_t n = 0; n < predictions.size(); ++n) {
      if (fits[n] == Fit::none) {
        continue;
      }
      // Copying costs as much as comparing, so the last prediction takes the chunk itself.
      const Stretch stretch =
          stretch_of(predictions[n], first,
                     n + 1 < predictions.size() ? ArrayChunk(chunk) : std::exchange(chunk, {}));
      fits[n] = std::min(fits[n], fit_of(predictions[n], stretch));
      if (fits[n] == Fit::none) {
        failures.push_back(first + stretch.wrong(predictions[n]).front());
      }
    }
    return failures.size() < predictions.size();
  });
  for (const std::int64_t failure : failures) {
    add(failure);
  }
  return fits;
}

}  // namespace samebits::conformance
