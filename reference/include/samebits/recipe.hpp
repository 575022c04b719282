#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "samebits/dtype.hpp"
#include "samebits/view.hpp"

namespace samebits {

class Recipe;

namespace detail {
struct RecipeState;
const RecipeState& state_of(const Recipe& recipe);
Recipe from_state(RecipeState state);
}  // namespace detail

/// A parameter's value. Text is read as on the command line, so "0x2A", "42" and 42 are one seed.
class Value {
 public:
  using Variant = std::variant<std::int64_t, std::uint64_t, double, std::string, Dims>;

  Value() = default;
  template <std::signed_integral T>
  Value(T number) : variant_(std::int64_t{number}) {}
  template <std::unsigned_integral T>
  Value(T number) : variant_(std::uint64_t{number}) {}
  Value(float number);
  Value(double number) : variant_(number) {}
  Value(std::string text) : variant_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(DType dtype) : Value(name_of(dtype)) {}
  Value(Dims dims) : variant_(std::move(dims)) {}

  const Variant& variant() const { return variant_; }
  /// As the command line takes it, with no digit lost.
  std::string text() const;

 private:
  Variant variant_;
};

/// By the names of the command line's flags: {{"seed", 42}, {"count", 1000}, {"sigma", 2.5}}.
using Parameters = std::map<std::string, Value, std::less<>>;

/// The tensors that a recipe reads, by name: {{"p", probabilities}}. Each belongs to the whole
/// tensor, whatever part is filled. It has the tensor's shape, or one that broadcasts to it as in
/// NumPy, or it is packed and one of the two is flat. Its dtype is any real float, which is rounded
/// as the upstream call's argument would be.
using Inputs = std::map<std::string, ConstView, std::less<>>;

/// The law that values follow, such as "cauchy" with "median" and "sigma".
struct Distribution {
  std::string_view name;
  Parameters parameters;
  /// For an audit: the parameters that each element has its own of, and a categorical's table.
  Inputs tensors{};
  /// For an audit: a law of your own, as P(X <= x) for each x. The name is then any, and the
  /// parameters `low` and `high` may bound the values.
  std::function<std::vector<double>(std::span<const double> x)> cdf{};
};

/// A field with no default: an initializer that leaves it out does not compile.
template <typename T>
class Required {
 public:
  constexpr Required(T value) : value_(value) {}
  constexpr operator T() const { return value_; }

 private:
  T value_;
};

/// Whose generator a recipe draws from, which says what its offset counts.
enum class System : std::uint8_t {
  /// Philox's counters. The stream depends on Triton's release and on the offsets' width.
  triton,
  /// Philox's counters, taken from PyTorch's generator.
  flaggems,
  /// Words, four to a counter.
  torch,
  /// Values.
  curand,
  /// Philox's counters. The seed and the offset are a key of PyTorch's stateless API.
  torch_key,
};

/// What it is about a kernel's launch that decides which element gets which value.
enum class Launch : std::uint8_t {
  irrelevant,
  /// The parameter `block`.
  block,
  /// The parameter `block`, which upstream leaves to an autotuner.
  autotuned_block,
  /// The GPU's size: the parameter `gpu`, or `sm-count` and `threads-per-sm`.
  gpu,
};

/// The tensor whose order in memory upstream draws in, and which the parameter `strides` describes.
enum class Order : std::uint8_t {
  of_output,
  /// As in a dropout. The result takes it over, without any gaps.
  of_input,
  /// One that suits both.
  of_both,
};

/// What is true of a recipe whatever its parameters are.
struct RecipeTraits {
  Required<System> system;
  Required<Launch> launch;
  /// Whether its uniform distribution is documented to include the upper bound.
  Required<bool> includes_upper_bound;
  /// Whether `dtype` is that of the call's input, and says nothing of the values, as in a mask.
  Required<bool> dtype_is_of_input;
  /// Whether the audit knows its distribution. If not, it has no `ks.` and no `audit.` cases.
  Required<bool> audited;
  /// The most elements that it gives in a dtype.
  Required<std::int64_t (*)(DType)> max_count;
  /// Whether its last two dimensions are a matrix to upstream, so that a flat tensor is one row.
  Required<bool> of_matrices;
  Required<Order> order;
  /// Whether it only picks another recipe, as upstream picks a backend.
  Required<bool> dispatches;
};

/// A named stream with its parameters: one tensor, as a pure function of the index and of its
/// inputs, if it has any. It is immutable, cheap to copy, and may be shared between threads.
class Recipe {
 public:
  /// Throws std::invalid_argument naming the recipe or parameter that is wrong.
  Recipe(std::string_view name, const Parameters& parameters);

  std::string_view name() const;
  /// Those given, and the defaults of the others.
  const Parameters& parameters() const;
  DType dtype() const;
  /// {count} unless a shape was given.
  const Dims& shape() const;
  std::int64_t count() const;
  /// Where the call leaves its generator, if it has one. Throws if that needs a GPU or a release
  /// of PyTorch to be named.
  std::optional<std::uint64_t> next_offset() const;
  const Distribution& distribution() const;
  const RecipeTraits& traits() const;

 private:
  friend const detail::RecipeState& detail::state_of(const Recipe& recipe);
  friend Recipe detail::from_state(detail::RecipeState state);

  Recipe() = default;

  std::shared_ptr<const detail::RecipeState> state_;
};

struct ParameterInfo {
  std::string_view name;
  std::string_view help;
  /// What it may be, in words.
  std::string limits;
  /// Empty when it has none.
  std::string_view default_value;
  /// An ordinary value of a parameter that must be given. Empty for the others.
  std::string_view example{};
  /// All its values, if it is one of a few words.
  std::span<const std::string_view> choices{};
  /// Stands in for an example that is too large for the dtype bool.
  std::string_view example_in_bool{};
  bool is_text = false;
};

struct InputInfo {
  std::string_view name;
  std::string_view help;
  /// What each element may be, in words.
  std::string limits;
  /// Elements that between them take every path of the sampler. The first is an ordinary one.
  std::span<const double> examples;
  /// The parameter that gives the length of its rows. Empty if it has the tensor's shape.
  std::string_view columns{};
};

struct RecipeInfo {
  std::string_view name;
  std::string_view summary;
  /// Beyond common_parameters().
  std::vector<ParameterInfo> parameters;
  /// The default first.
  std::vector<DType> dtypes;
  /// The tensors that each call of `fill` must be given.
  std::vector<InputInfo> inputs;
  RecipeTraits traits;
};

std::vector<RecipeInfo> recipes();

/// Throws std::invalid_argument, listing the choices, if there is no such recipe.
RecipeInfo recipe_info(std::string_view name);

/// Whether `parameter` is one of the recipe's own.
bool takes(const RecipeInfo& info, std::string_view parameter);

/// Those that every recipe takes: seed, offset, count, shape and dtype.
std::vector<ParameterInfo> common_parameters();

}  // namespace samebits
