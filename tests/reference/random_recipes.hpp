// Any row of recipes() with awkward parameters, and awkward parts of its tensor.

#pragma once

#include <cfloat>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "reference/random_arrays.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/gpu.hpp"
#include "samebits/recipe.hpp"

namespace samebits {

inline std::uint64_t draw_seed(Random& random) {
  const std::uint64_t any = random.word();
  return random.pick<std::uint64_t>({any, any, any >> 32, any << 32, any % 100, 0, UINT32_MAX,
                                     std::uint64_t{1} << 63, UINT64_MAX});
}

/// Mostly just below a place where some recipe's counter carries or wraps. A counter serves one
/// offset in Triton, 4 in PyTorch and 2^18 in cuRAND.
inline Value draw_offset(Random& random) {
  const std::uint64_t any = random.word();
  constexpr std::uint64_t kOne = 1;
  auto offset = random.pick<std::uint64_t>({0, 0, kOne << 31, kOne << 32, kOne << 32, kOne << 34,
                                            kOne << 50, any << 18, any << 34, any});
  offset = random.one_in(8) ? random.below(9) : offset - random.of_up_to(11);
  offset -= random.one_in(2) ? offset % 4 : 0;
  return random.one_in(2) ? Value(offset) : Value(static_cast<std::int64_t>(offset));
}

/// Near the limits of the integer types.
inline std::int64_t draw_integer(Random& random) {
  const std::int64_t limit = INT64_MAX >> (63 - random.pick({2, 7, 7, 8, 15, 16, 28, 31, 32, 63}));
  const std::int64_t size = random.one_in(2) ? limit - random.below(2) : random.below(limit);
  return random.one_in(3) ? -size - 1 : size + (size < INT64_MAX ? 1 : 0);
}

/// Ordinary, or such that values underflow or overflow in some float type.
inline double draw_real(Random& random) {
  const double fraction = std::ldexp(static_cast<double>(random.word() >> 11), -53);
  const int exponent = random.pick({0, 0, 0, 0, 3, 7, 16, 127, 1023, -14, -30, -126, -140, -1040});
  const double size = random.one_in(4) ? random.pick<double>({0, 1, 0.5, 65504, FLT_MAX, DBL_MAX})
                                       : std::ldexp(fraction, exponent);
  return random.one_in(3) ? -size : size;
}

/// A value that may be within the limits of `parameter`.
inline Value draw_value(Random& random, const ParameterInfo& parameter, const Dims& shape) {
  const std::string_view name = parameter.name;
  if (!parameter.choices.empty()) {
    return random.pick(parameter.choices);
  }
  static const std::map<std::string_view, std::vector<std::string>> kTexts{
      {"triton", {"1.1", "1.1-dev", "1.1.1", "2.0", "2.2", "3.3", "3.4"}},
      {"torch", {"2.1", "2.6", "2.9", "2.11", "2.12", "2.16", "2.16"}},
      {"flaggems", {"5.0.2", "5.3.1", "5.3.4", "5.3.4"}},
      {"capability", {"7.5", "8.0", "9.0", "9.0"}},
      {"backend", {"auto", "math", "flash,math", "efficient,math"}}};
  if (const auto texts = kTexts.find(name); texts != kTexts.end()) {
    return random.pick(texts->second);
  }
  if (name == "offset-bits") {
    return 64;
  }
  if (name == "rounds") {
    return random.below(15);
  }
  if (name == "lanes") {
    return 1 + random.of_up_to(20);
  }
  if (name == "run") {
    return 1 + random.below(5);
  }
  if (name == "after") {
    return random.pick<std::string>({"bits:", "uniform.float64:", "normal:2,normal.float64:"}) +
           std::to_string(2 * random.of_up_to(14));
  }
  if (name == "categories") {
    return 1 + random.of_up_to(8);
  }
  if (name == "op" || name == "storage-offset") {
    return random.below(9);
  }
  if (name == "block") {
    return 1 << random.below(random.one_in(4) ? 21 : 9);
  }
  if (name == "strides") {
    return draw_forward_strides(random, shape);
  }
  if (name == "gpu") {
    return random.pick(gpus()).name;
  }
  if (name == "head-size" || name == "value-head-size") {
    return random.pick({20, 64, 64, 256});
  }
  if (name == "key-heads" || name == "mask-rank" || parameter.limits == "an integer from 0 to 1") {
    return random.below(2);
  }
  if (name == "sm-count") {
    return 1 + random.below(random.one_in(4) ? 200 : 3);
  }
  if (name == "threads-per-sm") {
    return random.pick({256, 256, 300, 1024, 1536, 2048});
  }
  return parameter.limits.starts_with("an integer") ? Value(draw_integer(random))
                                                    : Value(draw_real(random));
}

/// A shape of at least `count` elements, and at most a few times as many.
inline Dims draw_shape(Random& random, std::int64_t count) {
  Dims shape(random.pick({0, 0, 1, 1, 2, 3}));
  for (std::int64_t& extent : shape) {
    extent = 1 + random.of_up_to(7) % count;
    count = (count + extent - 1) / extent;
  }
  // PyTorch's dropout lays its values out by how often 2 divides the count.
  const std::int64_t multiple = random.pick({1, 1, 1, 2, 4, 8});
  shape.push_back((count + multiple - 1) / multiple * multiple);
  random.shuffle(shape);
  return shape;
}

/// With inputs of the row's examples, in any layout, broadcast along the long dimensions and some
/// others.
inline Recipe draw_inputs(Random& random, const RecipeInfo& row, const Recipe& recipe) {
  const auto arrays = std::make_shared<std::vector<Operand>>();
  arrays->reserve(row.inputs.size());
  Inputs inputs;
  for (const InputInfo& input : row.inputs) {
    Dims shape = recipe.shape();
    if (!input.columns.empty()) {
      shape.resize(std::max<std::size_t>(shape.size(), 1));
      shape.back() = std::stoll(recipe.parameters().at(std::string(input.columns)).text());
    }
    std::int64_t room = 1 << 16;
    for (std::int64_t& extent : shape) {
      extent = extent > room || random.one_in(4) ? 1 : extent;
      room /= extent;
    }
    Operand& array = arrays->emplace_back(DType::float64, shape, draw_strides(random, shape));
    for (std::int64_t i = 0; i < element_count(shape); ++i) {
      double element = random.pick(input.examples);
      // A row of weights must not be all 0.
      if (!input.columns.empty() && i % shape.back() == 0) {
        element = std::ranges::max(input.examples);
      }
      std::memcpy(&array.bytes[array.position_of(i)], &element, sizeof element);
    }
    inputs.emplace(input.name, array.view());
  }
  return detail::with_inputs(recipe, inputs, arrays);
}

/// Draws parameters until the recipe takes them, and throws if it never does.
inline Recipe draw_recipe(Random& random, const RecipeInfo& row, DType dtype, Dims shape) {
  std::string refusal;
  for (int attempt = 0; attempt < 5000; ++attempt) {
    // Long rows of samples need replacement, which some dtypes lack.
    if (attempt == 2500 && !row.inputs.empty() && !row.inputs.front().columns.empty()) {
      shape.push_back(1);
    }
    Parameters given{{"seed", draw_seed(random)},
                     {"offset", draw_offset(random)},
                     {"dtype", dtype},
                     {"shape", shape}};
    const bool gpu_by_size = !random.one_in(4);
    for (const ParameterInfo& parameter : row.parameters) {
      const bool is_size = parameter.name == "sm-count" || parameter.name == "threads-per-sm";
      if (is_size ? gpu_by_size : random.one_in(2) && !(gpu_by_size && parameter.name == "gpu")) {
        given.emplace(parameter.name, draw_value(random, parameter, shape));
      }
    }
    try {
      const Recipe recipe(row.name, given);
      if (detail::has_whole_plan(recipe)) {
        static_cast<void>(recipe.next_offset());  // trunc_normal may give up only as it draws.
      }
      return draw_inputs(random, row, recipe);
    } catch (const std::invalid_argument& error) {
      refusal = error.what();
    }
  }
  throw std::runtime_error(
      std::string(row.name).append(" is never reached in ").append(name_of(dtype)) + ": " +
      refusal);
}

/// Where `length` of `extent` elements start: at an end, anywhere, or across a likely seam.
inline std::int64_t draw_start(Random& random, std::int64_t extent, std::int64_t length) {
  const std::int64_t any = random.below(extent + 1);
  const std::int64_t bits = random.pick({10, 18, 20, 32, 34});
  const auto seam =
      random.pick<std::int64_t>({0, 0, extent, any, any >> bits << bits, extent / 2, extent / 4});
  return std::clamp<std::int64_t>(seam - random.below(length + 1), 0, extent - length);
}

/// A shard. With one dimension it can also be a slice, whatever the tensor's rank.
struct Box {
  Dims origin;
  Dims shape;
};

inline Box draw_slice(Random& random, const Recipe& recipe, std::int64_t most) {
  const std::int64_t length = std::min(recipe.count(), most);
  return {{draw_start(random, recipe.count(), length)}, {length}};
}

/// Cuts the tensor down, one side at a time, to at most `most` elements.
inline Box draw_shard(Random& random, const Recipe& recipe, std::int64_t most) {
  Box box{{}, recipe.shape()};
  for (std::int64_t& extent : box.shape) {
    extent = std::min(extent, most);
  }
  while (element_count(box.shape) > most) {
    std::int64_t& extent = box.shape[random.below(box.shape.size())];
    extent -= extent / (2 + random.below(3));
  }
  for (std::size_t dim = 0; dim < box.shape.size(); ++dim) {
    box.origin.push_back(draw_start(random, recipe.shape()[dim], box.shape[dim]));
  }
  return box;
}

/// Boxes that make up `box`. Some are empty.
inline std::vector<Box> draw_split(Random& random, const Box& box) {
  std::vector<Box> parts{box};
  for (std::int64_t cuts = 1 + random.below(8); cuts > 0; --cuts) {
    Box& near = parts[random.below(parts.size())];
    Box far = near;
    const std::int64_t dim = random.below(box.shape.size());
    const std::int64_t cut =
        random.one_in(3) ? random.below(10) : random.below(near.shape[dim] + 1);
    near.shape[dim] = std::min(cut, near.shape[dim]);
    far.origin[dim] += near.shape[dim];
    far.shape[dim] -= near.shape[dim];
    parts.push_back(far);
  }
  return parts;
}

}  // namespace samebits
