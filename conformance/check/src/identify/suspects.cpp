#include "identify/suspects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "diagnosis/rarity.hpp"
#include "elements.hpp"
#include "identify/sieve.hpp"
#include "inference/parameter_fit.hpp"
#include "inference/streams.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/reports/detail/waive.hpp"

namespace samebits::conformance::inference {
namespace {

/// Whether the stream gives whole numbers, masks or neither just as the data has them.
bool is_of_the_kind(const Recipe& stream, std::span<const double> head) {
  const Formula formula = model_of(stream).formula;
  const bool is_mask = std::ranges::all_of(head, [](double x) { return x == 0 || x == 1; });
  if (is_threshold(formula.outer)) {
    return is_mask;
  }
  const bool gives_whole =
      formula.variate.shape == Shape::integer || formula.outer >= Outer::ceil ||
      (formula.variate.shape == Shape::opaque && are_whole(widened(values_like(stream).view())));
  return gives_whole ? are_whole(head) : !is_mask;
}

/// Whether the recipe is among those named, and takes each parameter that is known. A GPU or a
/// release is where a call ran, and rules out none.
bool is_chosen(const RecipeInfo& info, const IdentifyOptions& options) {
  const std::vector<ParameterInfo> common = common_parameters();
  const auto is_taken = [&](const auto& entry) {
    return takes(info, entry.first) ||
           std::ranges::count(common, entry.first, &ParameterInfo::name) > 0 ||
           detail::kGpuSetting.is_given({entry}) || detail::kTorchSetting.is_given({entry});
  };
  const auto is_named_by = [&](const std::string& pattern) {
    return reports::matches(pattern, std::string(info.name));
  };
  return info.inputs.empty() && std::ranges::all_of(options.known, is_taken) &&
         (options.recipes.empty() || std::ranges::any_of(options.recipes, is_named_by));
}

std::vector<Recipe> chosen_streams(DType dtype, const Dims& shape, const IdentifyOptions& options) {
  std::vector<RecipeInfo> chosen = recipes();
  std::erase_if(chosen, [&](const RecipeInfo& info) { return !is_chosen(info, options); });
  if (chosen.empty()) {
    throw std::invalid_argument(
        "no recipe without inputs has such a name and takes all the parameters given; 'samebits "
        "list recipes' has them");
  }
  Parameters given = options.known;
  given.erase("count");
  given["shape"] = shape;
  given.try_emplace("seed", 0);
  std::vector<Recipe> streams = streams_for(dtype, given, chosen);
  if (streams.empty()) {
    // If it is a parameter that is wrong, the recipe says why.
    const Recipe first(chosen.front().name, parameters_for(chosen.front(), given));
    throw std::invalid_argument(
        fmt::format("no recipe that was chosen gives {} values", name_of(dtype)));
  }
  return streams;
}

/// A recipe of integers in the range that the values span, and in the next round one.
std::vector<Recipe> in_likely_ranges(const Recipe& stream, std::span<const double> head,
                                     const Parameters& known) {
  const auto [least, greatest] = std::ranges::minmax(head);
  const auto is_known = [&](const auto& entry) { return known.contains(entry.first); };
  if (model_of(stream).formula.variate.range == 0 || std::max(-least, greatest) >= 0x1p52 ||
      std::ranges::all_of(stream.distribution().parameters, is_known)) {
    return {stream};
  }
  std::vector<Recipe> streams;
  const double round = std::pow(10, std::ceil(std::log10(std::max(greatest, 1.0) + 1)));
  for (const auto& [low, high] :
       std::set<std::pair<double, double>>{{least, greatest + 1}, {std::min(least, 0.0), round}}) {
    if (const std::optional<Recipe> ranged =
            with_range(stream, std::llround(low), std::llround(high))) {
      streams.push_back(*ranged);
    }
  }
  streams.push_back(stream);
  return streams;
}

}  // namespace

bool are_whole(std::span<const double> values) {
  return std::ranges::all_of(values, [](double x) { return std::trunc(x) == x; });
}

std::vector<Recipe> streams_to_search(DType dtype, const Dims& shape, std::span<const double> head,
                                      const IdentifyOptions& options) {
  std::vector<Recipe> streams;
  for (const Recipe& stream : chosen_streams(dtype, shape, options)) {
    if (is_of_the_kind(stream, head)) {
      std::ranges::move(in_likely_ranges(stream, head, options.known), std::back_inserter(streams));
    }
  }
  // Most tensors are PyTorch's, and the streams that no sieve suits are slow to try.
  std::ranges::stable_partition(
      streams, [](const Recipe& each) { return each.traits().system == System::torch; });
  std::ranges::stable_partition(streams, Sieve::suits);
  return streams;
}

}  // namespace samebits::conformance::inference
