#pragma once

// The parameters that say where a call ran, and are no argument of it: the GPU, Triton's BLOCK and
// the releases. A check may search over them, and a backend may have its own.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "samebits/detail/wording.hpp"
#include "samebits/recipe.hpp"

namespace samebits::detail {

/// How a check finds a setting that was left open.
enum class Search : std::uint8_t {
  /// It does not: the row has a default.
  none,
  /// Among all sizes, if it is "any" or the values depend on it.
  launches,
  /// Among the candidates, unless one is named.
  releases,
};

struct Setting {
  /// The parameter's.
  std::string_view name;
  /// As in a sentence.
  std::string_view title;
  Search search;
  /// The parameters that may be given together in its place.
  std::span<const std::string_view> figures;
  /// The values that have a name, releases oldest first.
  std::vector<Value> (*candidates)();
  /// One spelling for all the values that mean the same, which needs no table to be read.
  Parameters (*spelled_out)(const Value& value);
  /// What the suite's cases have, unless they are about it. Empty leaves the default.
  Parameters (*example)();
  /// The newest release that a candidate stands for.
  Value (*last_like)(const Value& candidate) = [](const Value& only) { return only; };

  bool is_given(const Parameters& parameters) const;
};

extern const Setting kGpuSetting;
extern const Setting kBlockSetting;
extern const Setting kTritonSetting;
extern const Setting kTorchSetting;

/// Those among the recipe's parameters.
std::vector<const Setting*> settings_of(std::string_view recipe);

/// `parameters` with `changes`. A setting among the changes replaces it in any spelling.
Parameters changed(Parameters parameters, const Parameters& changes);

/// The recipe's parameters, with each setting spelled out.
Parameters spelled_out(const Recipe& recipe);

/// A setting was not given, and its candidates disagree on what was asked for.
class SettingNeeded : public ParameterError {
 public:
  SettingNeeded(const Setting& setting, const Wording& message)
      : ParameterError(message), setting_(&setting) {}

  const Setting& setting() const { return *setting_; }

 private:
  const Setting* setting_;
};

/// The recipe's next offset, or `otherwise` where it has none or that needs a setting.
std::uint64_t next_offset_or(const Recipe& recipe, std::uint64_t otherwise);

/// Whether two recipes come down to one plan, and so give the same values for the same inputs.
bool same_values(const Recipe& a, const Recipe& b);

}  // namespace samebits::detail
