#pragma once

// Holding a user's values to a recipe that is named by its flags, whether they are in a file or in
// memory.

#include <functional>
#include <optional>
#include <string_view>

#include "diagnosis/any_launch.hpp"
#include "samebits/conformance/check.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits::conformance {

/// The stream that the values are said to be.
struct Claim {
  /// As the user gave them.
  Parameters flags;
  /// Has some block size, GPU or release where the flags leave that open.
  Recipe recipe;
  Launches launches = Launches::own;
  /// Set if the values may be those of any of its releases.
  const detail::Setting* open_release = nullptr;
};

/// A setting that a check can search over may be "any", or be left out if it has no default. Throws
/// as Recipe does.
Claim claim_of(std::string_view recipe, Parameters flags);

/// Throws std::invalid_argument unless the inputs suit the recipe.
Claim claim_of(std::string_view recipe, Parameters flags, const Inputs& inputs);

/// Nothing if the recipe refuses the changed flags.
std::optional<Claim> with_flags(const Claim& claim, const Parameters& changes);

/// Nothing if the recipe has no stream of values of this type.
std::optional<Claim> with_dtype(const Claim& claim, DType dtype, Parameters changes = {});

/// Values, and the part of a stream that they are said to be.
struct Sample {
  Claim claim;
  Slice slice;
  Data data;
};

bool is_sized(const Parameters& parameters);

Slice slice_of(const Recipe& recipe, const CheckOptions& options);

/// Whether values of `held` can stand for the recipe's once they are rounded.
bool can_round(DType held, const Recipe& recipe);

/// The nearest values of another float type.
Data rounded(const Data& data, DType dtype);

/// Reads a file again as --dtype would have it read. Nothing if it cannot be.
using Reopen = std::function<std::optional<Sample>(DType)>;

/// The dtype is the data's unless the flags name one. Nothing if the data's cannot stand for the
/// recipe's. An array in memory has no `reopen`.
std::optional<reports::Outcome> judge_in_any_dtype(const Sample& sample,
                                                   const JudgeOptions& options,
                                                   const Reopen& reopen = {});

}  // namespace samebits::conformance
