#pragma once

// The table of recipes. The command line, the C API, the listing and the cases all follow it.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "recipes/parameter.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/recipe.hpp"

namespace samebits {

/// A recipe's parameters once each has been read, checked alone, and defaulted.
struct Arguments {
  /// A list, which is quicker than a map for so few. Each name is that of a Parameter.
  using Values = std::vector<std::pair<std::string_view, Value>>;

  Values values;
  Dims shape;
  std::uint64_t count = 0;
  /// The one asked for, or else the row's first.
  DType dtype = DType::float32;

  bool has(std::string_view name) const { return find(name) != nullptr; }
  const Value& value(std::string_view name) const;
  void set(std::string_view name, Value value);
  void erase(std::string_view name);
  Parameters parameters() const { return {values.begin(), values.end()}; }
  /// Two's complement.
  std::uint64_t word(std::string_view name) const;
  std::int64_t integer(std::string_view name) const { return get<std::int64_t>(name); }
  double real(std::string_view name) const { return get<double>(name); }
  /// Rounded to float32, and refused if that overflows.
  float real32(std::string_view name) const;
  const std::string& text(std::string_view name) const { return get<std::string>(name); }
  const Dims& dims(std::string_view name) const { return get<Dims>(name); }

  /// For a limit that depends on other parameters.
  [[noreturn]] void reject(std::string_view name, const detail::Wording& limits) const {
    samebits::reject(name, limits, value(name));
  }

 private:
  const Value* find(std::string_view name) const;

  template <typename T>
  const T& get(std::string_view name) const {
    return std::get<T>(value(name).variant());
  }
};

/// What a row makes of its arguments.
struct Planned {
  Planned() = default;
  // No aggregate, since GCC 12 may destroy an aggregate's members twice if a later one throws.
  Planned(detail::Plan values, Distribution law, std::optional<std::uint64_t> next = std::nullopt)
      : plan(std::move(values)), distribution(std::move(law)), next_offset(next) {}

  /// `steps` may be left empty, for a tensor that is filled in the order of its memory.
  detail::Plan plan;
  Distribution distribution;
  std::optional<std::uint64_t> next_offset;
  /// The GPUs agree on the values but not on the offset after them, and none was named.
  bool next_offset_needs_gpu = false;
  /// With no release named, those that changed the offset after the values, in words.
  std::string next_offset_changed_in;
  /// In place of `next_offset`, where the number of draws depends on what they are.
  std::uint64_t (*next_offset_of)(const detail::Plan&) = nullptr;
};

struct InputRow {
  /// The input's name, and the limits on each element.
  Parameter element;
  /// Elements that between them take every path of the sampler. The first is an ordinary one.
  std::span<const double> examples;
  /// The parameter that gives the length of its rows. Empty if it has the tensor's shape.
  std::string_view columns{};
};

struct RecipeRow {
  std::string_view name;
  std::string_view summary;
  /// Beyond those that every recipe takes.
  std::span<const Parameter> parameters;
  std::span<const InputRow> inputs;
  /// The default first.
  std::span<const DType> dtypes;
  Planned (*plan)(const Arguments&);
  RecipeTraits traits;
};

struct detail::RecipeState {
  RecipeRow row;
  Arguments arguments;
  Planned planned;
  detail::Memo<Parameters> parameters{};
};

/// Byte offsets into the largest tensor of the widest type still fit a std::int64_t.
inline constexpr std::int64_t kMaxCount = std::int64_t{1} << 58;

/// A `max_count` that is the same in every dtype.
template <std::int64_t kCount = kMaxCount>
constexpr std::int64_t at_most(DType /*dtype*/) {
  return kCount;
}

/// Throws std::invalid_argument, listing the choices, if there is none.
const RecipeRow& recipe_row(std::string_view name);

/// Reads and checks each parameter by itself.
Arguments arguments_for(const RecipeRow& row, const Parameters& parameters);

/// The row's parameters, and those of its system.
std::span<const Parameter> own_parameters(const RecipeRow& row);

/// For the rows whose upstream fills a tensor in the order of its memory.
inline constexpr Parameter kStrides{"strides", "the strides of the tensor on the GPU, in elements",
                                    Kind::dims};

/// The dimensions from the innermost in memory to the outermost.
std::vector<std::size_t> memory_order(const Arguments& arguments);

std::span<const RecipeRow> triton_rows();
std::span<const RecipeRow> flaggems_rows();
std::span<const RecipeRow> flaggems_operator_rows();
std::span<const RecipeRow> torch_rows();
std::span<const RecipeRow> torch_random_rows();
std::span<const RecipeRow> torch_dropout_rows();
std::span<const RecipeRow> torch_operator_rows();
std::span<const RecipeRow> torch_trunc_normal_rows();
std::span<const RecipeRow> torch_count_rows();
std::span<const RecipeRow> torch_categorical_rows();
std::span<const RecipeRow> torch_attention_rows();
std::span<const RecipeRow> torch_compile_rows();
std::span<const RecipeRow> torch_stateless_rows();
std::span<const RecipeRow> curand_rows();

}  // namespace samebits
