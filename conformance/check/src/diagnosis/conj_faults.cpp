#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "diagnosis/conj.hpp"
#include "elements.hpp"

namespace samebits::conformance {
namespace {

/// The most numbers of an input that are held at once to follow strides that jump about.
constexpr std::int64_t kMostNumbersHeld = std::int64_t{1} << 23;
constexpr std::byte kSignBit{0x80};

/// Calls `change` with the bytes of each imaginary part, lowest first.
template <typename Change>
void for_each_imaginary(const View& out, Change change) {
  const std::size_t size = part_size(out.dtype());
  auto* const bytes = static_cast<std::byte*>(out.data());
  const std::int64_t count = out.count();
  for (std::int64_t i = 0; i < count; ++i) {
    change(std::span(bytes + (2 * i + 1) * size, size));
  }
}

template <typename Change>
Prediction changed(const Prediction& prediction, Change change) {
  return {[=](std::int64_t first, const View& out) {
    prediction.fill(first, out);
    for_each_imaginary(out, change);
  }};
}

Prediction negated(const Prediction& prediction) {
  return changed(prediction, [](std::span<std::byte> imag) { imag.back() ^= kSignBit; });
}

/// An imaginary part that is a NaN may be any NaN.
Prediction with_any_nan(const Prediction& conjugate) {
  Prediction prediction = conjugate;
  prediction.clear_allowed = [conjugate](std::int64_t first, const ArrayChunk& chunk,
                                         std::vector<std::int64_t>& suspects) {
    const Stretch both = stretch_of(conjugate, first, chunk);
    const std::size_t size = part_size(chunk.dtype);
    std::erase_if(suspects, [&](std::int64_t i) {
      return std::memcmp(&chunk.bytes[2 * i * size], &both.expected.bytes[2 * i * size], size) ==
                 0 &&
             std::isnan(part_at(chunk.view(), 2 * i + 1)) &&
             std::isnan(part_at(both.expected.view(), 2 * i + 1));
    });
  };
  return prediction;
}

/// 0 - x is never -0.
Prediction subtracted(const Prediction& conjugate) {
  return with_any_nan(changed(conjugate, [](std::span<std::byte> imag) {
    if (imag.back() == kSignBit && std::ranges::count(imag, std::byte{0}) + 1 == std::ssize(imag)) {
      imag.back() = std::byte{0};
    }
  }));
}

/// The positions in memory of elements `first` to `first + count - 1`.
std::vector<std::int64_t> positions_of(const PartArray& array, const Dims& shape,
                                       std::int64_t first, std::int64_t count) {
  const Start origin = Dims(shape.size());
  std::vector<std::int64_t> positions(count);
  for (std::int64_t i = 0; i < count; ++i) {
    positions[i] = array.first + tensor_index(origin, shape, array.strides, first + i);
  }
  return positions;
}

Prediction copy_of(const ConjInput& input, const Dims& shape) {
  return {[=](std::int64_t first, const View& out) {
    const std::size_t size = part_size(out.dtype());
    for (std::size_t part = 0; part < input.size(); ++part) {
      const std::vector<std::int64_t> positions =
          positions_of(input[part], shape, first, out.count());
      const auto [low, high] = std::ranges::minmax(positions);
      const ArrayChunk held = input[part].memory.read(low, high - low + 1);
      std::byte* to = static_cast<std::byte*>(out.data()) + part * size;
      for (const std::int64_t position : positions) {
        std::memcpy(to, &held.bytes[(position - low) * size], size);
        to += input.size() * size;
      }
    }
  }};
}

Dims scaled(Dims strides, std::int64_t times, std::int64_t over = 1) {
  for (std::int64_t& stride : strides) {
    stride = stride * times / over;
  }
  return strides;
}

bool can_be_read(const PartArray& array, const Dims& shape) {
  std::int64_t low = array.first;
  std::int64_t high = array.first;
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    (array.strides[dim] < 0 ? low : high) += (shape[dim] - 1) * array.strides[dim];
  }
  const Dims packed = row_major_strides(shape);
  const bool in_order = array.strides == packed || array.strides == scaled(packed, 2);
  return low >= 0 && high < array.memory.count && (in_order || high - low < kMostNumbersHeld);
}

/// The strides that take each array to the data's next element along each dimension.
std::optional<ConjInput> inferred(ConjInput input, const ConjProblem& problem, const Data& data) {
  const Dims packed = row_major_strides(problem.shape);
  const auto size = static_cast<std::ptrdiff_t>(part_size(data.dtype));
  for (std::size_t part = 0; part < input.size(); ++part) {
    PartArray& array = input[part];
    const ArrayChunk held =
        array.memory.read(0, std::min(array.memory.count, kMostNumbersHeld / 4));
    for (std::size_t dim = 0; dim < packed.size(); ++dim) {
      if (problem.shape[dim] == 1) {
        continue;
      }
      ArrayChunk next = data.read(packed[dim], 1);
      if (part == 1 && problem.conjugate == Conjugate::yes) {
        next.bytes.back() ^= kSignBit;
      }
      std::int64_t at = 0;
      while (std::memcmp(&held.bytes[at * size], &next.bytes[part * size], size) != 0) {
        if (++at * size == std::ssize(held.bytes)) {
          return std::nullopt;
        }
      }
      array.strides[dim] = at - array.first;
    }
  }
  return input;
}

std::vector<std::pair<std::string_view, ConjInput>> misreadings(const ConjInput& input,
                                                                const ConjProblem& problem,
                                                                const Data& data) {
  const auto with = [&](auto strides_of) {
    ConjInput misread = input;
    for (PartArray& array : misread) {
      array.strides = strides_of(array.strides);
    }
    return misread;
  };
  const Dims packed = row_major_strides(problem.shape);
  const ConjInput as_packed = with([&](const Dims&) { return Dims(packed); });
  ConjInput planar = as_packed;
  planar.back().first = planar.front().first + data.count;
  std::vector<std::pair<std::string_view, ConjInput>> found{
      {"the parts are read as if each were a packed array", as_packed},
      {"the input is read as if it were packed",
       with([&](const Dims&) { return scaled(packed, 2); })},
      {"strides that count elements are applied to real numbers",
       with([](const Dims& own) { return scaled(own, 1, 2); })},
      {"strides that count real numbers are applied to elements",
       with([](const Dims& own) { return scaled(own, 2); })},
      {"both parts are read with the real part's strides",
       with([&](const Dims&) { return input.front().strides; })},
      {"the imaginary parts are read as if they followed all the real ones", planar}};
  // Each stride is taken from an element, so it takes more elements than that to test them.
  if (data.count > std::ssize(packed) + 1) {
    if (std::optional<ConjInput> fitted = inferred(input, problem, data)) {
      found.emplace_back("the input is read with other strides", *std::move(fitted));
    }
  }
  return found;
}

void add_misreadings(std::vector<Hypothesis>& hypotheses, const ConjInput& input,
                     const ConjProblem& problem, const Data& data) {
  for (const auto& [sentence, misread] : misreadings(input, problem, data)) {
    if (!std::ranges::all_of(
            misread, [&](const PartArray& array) { return can_be_read(array, problem.shape); })) {
      continue;
    }
    const std::string strides = Value(misread.front().strides).text();
    Explanation explanation{Cause::wrong_stride,
                            fmt::format("{}: the strides are ({}) real numbers, not ({})", sentence,
                                        strides, Value(input.front().strides).text()),
                            {{"strides", strides}}};
    const Prediction copy = copy_of(misread, problem.shape);
    if (input.size() == 1 || problem.conjugate == Conjugate::no) {
      hypotheses.push_back({explanation, copy});
      continue;
    }
    hypotheses.push_back({explanation, negated(copy)});
    // FlagGems has both faults.
    explanation.sentence += "; and negation is done as 0 - x";
    hypotheses.push_back({explanation, subtracted(negated(copy))});
  }
}

/// Each part stored as a packed array from its own real number on, in the given order. The numbers
/// that neither reaches hold what the data's last one does.
Prediction stored_packed(const Prediction& prediction, const Data& data,
                         std::int64_t imaginary_start, std::array<std::int64_t, 2> order) {
  return {[=, total = data.count, last = data.read(data.count - 1, 1)](std::int64_t first,
                                                                       const View& out) {
    const std::size_t size = part_size(out.dtype());
    auto* const to = static_cast<std::byte*>(out.data());
    const std::int64_t numbers = 2 * out.count();
    for (std::int64_t i = 0; i < numbers; ++i) {
      std::memcpy(to + i * size, &last.bytes[size], size);
    }
    for (const std::int64_t part : order) {
      const std::int64_t start = part * imaginary_start - 2 * first;
      const std::int64_t low = std::max<std::int64_t>(start, 0);
      const std::int64_t count = std::min(start + total, numbers) - low;
      if (count <= 0) {
        continue;
      }
      std::vector<std::byte> right(2 * count * size);
      prediction.fill(low - start, View(right.data(), out.dtype(), {count}));
      for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(to + (low + i) * size, &right[(2 * i + part) * size], size);
      }
    }
  }};
}

void add_miswritings(std::vector<Hypothesis>& hypotheses, const Prediction& right,
                     const Data& data) {
  const Explanation planar{Cause::wrong_stride,
                           "the imaginary parts are written after all the real ones",
                           {{"output", "planar"}}};
  const Explanation packed{Cause::wrong_stride,
                           "the parts are written as if each were a packed array, so they overlap",
                           {{"output", "packed"}}};
  hypotheses.push_back({planar, stored_packed(right, data, data.count, {0, 1})});
  hypotheses.push_back({packed, stored_packed(right, data, 1, {0, 1})});
  hypotheses.push_back({packed, stored_packed(right, data, 1, {1, 0})});
}

}  // namespace

ConjInput parts_in(const Data& memory, std::int64_t first, DType dtype, const Dims& strides) {
  ConjInput parts;
  for (std::int64_t part = 0; part < parts_of(dtype); ++part) {
    parts.push_back({memory, first + part, scaled(strides, parts_of(dtype))});
  }
  return parts;
}

ConjInput parts_in(std::span<const std::byte> memory, const ConstView& view) {
  const auto size = static_cast<std::int64_t>(part_size(view.dtype()));
  const ConstView numbers(memory.data(), part_dtype(view.dtype()), {std::ssize(memory) / size});
  const std::int64_t first = (static_cast<const std::byte*>(view.data()) - memory.data()) / size;
  return parts_in(data_of(numbers), first, view.dtype(), view.strides());
}

std::vector<Hypothesis> hypotheses_of(const ConjProblem& problem, const Data& data) {
  std::vector<Hypothesis> hypotheses;
  if (parts_of(data.dtype) == 2) {
    const bool wanted = problem.conjugate == Conjugate::yes;
    if (wanted) {
      hypotheses.push_back({{Cause::nan_bits, "negation does not keep a NaN's bits"},
                            with_any_nan(problem.expected)});
      hypotheses.push_back(
          {{Cause::signed_zero,
            "negation is done as 0 - x, which leaves +0 as it is and does not keep a NaN's bits"},
           subtracted(problem.expected)});
    }
    hypotheses.push_back(
        {{Cause::not_conjugated,
          wanted ? "this is the input: its imaginary parts are not negated, or are negated twice"
                 : "the imaginary parts are negated although the conjugate flag is off"},
         negated(problem.expected)});
  }
  for (const ConjInput& input : problem.inputs) {
    add_misreadings(hypotheses, input, problem, data);
  }
  if (parts_of(data.dtype) == 2 && data.count > 2) {
    add_miswritings(hypotheses, problem.expected, data);
  }
  return hypotheses;
}

}  // namespace samebits::conformance
