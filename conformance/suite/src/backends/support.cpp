#include "backends/support.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "samebits/conformance/audit.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/triton_release.hpp"
#include "samebits/detail/value.hpp"
#include "samebits/plugin.h"
#include "samebits/primitive.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kLargestWholeTensor = std::int64_t{1} << 24;

/// The parameters of `name` that a line may list, with their defaults; empty text for none.
Parameters optional_parameters(const std::string& name, std::string_view triton) {
  if (name == "conj") {
    return {{"conjugate", 1}, {"planar", 0}};
  }
  for (const RecipeInfo& recipe : recipes()) {
    if (recipe.name == name) {
      Parameters defaults;
      for (const ParameterInfo& each : recipe.parameters) {
        defaults.emplace(each.name, each.default_value);
      }
      if (recipe.traits.system == System::triton) {
        defaults["triton"] = triton;
      }
      defaults.erase("gpu");
      return defaults;
    }
  }
  const std::size_t dot = name.find('.');
  if (const std::string kind = name.substr(0, dot);
      kind == "sample" ||
      std::ranges::find(kTransformKinds, kind, &TransformKind::name) != kTransformKinds.end()) {
    const std::vector<Distribution> laws = distributions();
    return row_named(laws, name.substr(dot + 1), "distribution").parameters;
  }
  const std::vector<Primitive> known = primitives();
  if (std::ranges::find(known, name, &Primitive::name) == known.end()) {
    throw std::invalid_argument(in_quotes(name) + " is not a recipe, a primitive or conj");
  }
  return name.starts_with("philox") ? Parameters{{"rounds", kDefaultRounds}} : Parameters{};
}

bool same_value(const Value& a, const Value& b) {
  const std::optional<double> number = detail::as_real(a);
  return a.text() == b.text() || (number && number == detail::as_real(b));
}

std::optional<DType> find_dtype(std::string_view word) {
  try {
    return dtype_named(word);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace

nlohmann::json json_of(const Declaration& declaration) {
  nlohmann::json json{{"flags", declaration.flags},
                      {"supports", declaration.supports},
                      {"triton", declaration.triton},
                      {"configurations", declaration.configurations},
                      {"device", declaration.device},
                      {"versions", declaration.versions},
                      {"device_flag", declaration.device_flag},
                      {"torch", declaration.torch}};
  if (declaration.gpu) {
    json["gpu"] = {declaration.gpu->sm_count, declaration.gpu->threads_per_sm};
  }
  return json;
}

Declaration declaration_from(const nlohmann::json& json) {
  Declaration declaration{json.at("flags"),          json.at("supports"), json.at("triton"),
                          json.at("configurations"), json.at("device"),   json.at("versions"),
                          json.at("device_flag")};
  declaration.torch = json.value("torch", "");
  if (json.contains("gpu")) {
    declaration.gpu = Gpu{json.at("gpu").at(0), json.at("gpu").at(1)};
  }
  return declaration;
}

void require_layout(std::uint32_t flags, const Question& question,
                    std::span<const Output> outputs) {
  if (question.start) {
    const bool shard = std::holds_alternative<Dims>(*question.start);
    if ((flags & (shard ? SAMEBITS_PLUGIN_SHARDS : SAMEBITS_PLUGIN_SLICES)) == 0) {
      throw Unsupported("it fills only whole tensors");
    }
  }
  if ((flags & SAMEBITS_PLUGIN_SLICES) == 0 && outputs[0].view().count() > kLargestWholeTensor) {
    throw Unsupported("it fills only whole tensors, and this one is too large");
  }
  if ((flags & SAMEBITS_PLUGIN_STRIDES) == 0 &&
      !(std::ranges::all_of(question.inputs, &ConstView::is_packed) &&
        std::ranges::all_of(outputs, &View::is_packed, &Output::view))) {
    throw Unsupported("it takes only packed arrays");
  }
}

Support::Support(const Declaration& declaration)
    : flags_(declaration.flags), configurations_(declaration.configurations) {
  const std::string_view triton = detail::triton_is_too_new(declaration.triton)
                                      ? detail::triton_releases().back().first
                                      : detail::triton_release(declaration.triton).first;
  for (const std::string& text : declaration.supports) {
    lines_.push_back(read_line(text, triton));
  }
}

Support::Line Support::read_line(const std::string& text, std::string_view triton) {
  std::istringstream words(text);
  Line line;
  words >> line.name;
  line.fixed = optional_parameters(line.name, triton);
  const std::vector<ParameterInfo> common = common_parameters();
  for (std::string word; words >> word;) {
    if (const std::optional<DType> dtype = find_dtype(word)) {
      line.dtypes.push_back(*dtype);
    } else if (line.fixed.erase(word) == 0 &&
               std::ranges::find(common, word, &ParameterInfo::name) == common.end()) {
      throw std::invalid_argument(
          fmt::format("'{}' is neither a dtype nor a parameter of {}", word, line.name));
    }
  }
  return line;
}

void Support::require(const Question& question, std::span<const Output> outputs) const {
  const DType dtype = question.operation == Operation::evaluate ? question.inputs[0].dtype()
                                                                : outputs[0].view().dtype();
  // The reasons name no recipe, so that the summary has one line for each.
  std::string missing = "it does not declare this recipe or function";
  for (const Line& line : lines_) {
    if (line.name != question.name) {
      continue;
    }
    const auto moved = std::ranges::find_if(line.fixed, [&](const auto& entry) {
      const auto given = question.parameters.find(entry.first);
      return given != question.parameters.end() && !same_value(given->second, entry.second);
    });
    if (!line.dtypes.empty() && std::ranges::find(line.dtypes, dtype) == line.dtypes.end()) {
      missing = "it does not declare this dtype";
    } else if (moved != line.fixed.end()) {
      missing = "it does not declare the parameter " + moved->first;
    } else {
      require_layout(flags_, question, outputs);
      return;
    }
  }
  throw Unsupported(missing);
}

bool Support::declares(std::string_view name) const {
  return std::ranges::count(lines_, name, &Line::name) > 0;
}

bool Support::covers(const Question& question, DType dtype) const {
  const Output out(dtype, {1});
  try {
    require(question, {&out, 1});
    return true;
  } catch (const Unsupported&) {
    return false;
  }
}

}  // namespace samebits::conformance
