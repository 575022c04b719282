#include "recordings/recordings.hpp"

#include "recordings/vectors.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/detail/torch_release.hpp"
#include "samebits/detail/value.hpp"
#include "samebits/reports/detail/json_text.hpp"

namespace samebits::conformance {
namespace {

std::string text_of(const nlohmann::json& value) {
  return value.is_string() ? value.get<std::string>() : reports::dump_json(value);
}

Recording recording_of(const nlohmann::json& entry) {
  Recording recording{
      entry.at("recipe"), {}, entry.at("params").value("slice", ""), entry.at("type"),
      entry.at("sha256"), {}};
  for (const auto& [name, value] : entry.at("params").items()) {
    if (name != "slice") {
      recording.parameters.emplace(name, text_of(value));
    }
  }
  if (entry.contains("next_offset")) {
    recording.next_offset = std::stoull(text_of(entry.at("next_offset")));
  }
  for (const auto& [name, list] : entry.value("inputs", nlohmann::json::object_t{})) {
    for (const nlohmann::json& element : list) {  // JSON has an infinity or a NaN only as text.
      recording.inputs[name].push_back(detail::as_real(text_of(element)).value());
    }
  }
  return recording;
}

}  // namespace

Recipe call_of(const Recording& recording) {
  Parameters parameters = recording.parameters;
  if (takes(recipe_info(recording.recipe), detail::kTorchSetting.name)) {
    parameters.emplace(detail::kTorchSetting.name, detail::kBaselineTorch);
  }
  return {recording.recipe, parameters};
}

Recipe recipe_of(const Recording& recording) {
  return detail::with_repeated_inputs(call_of(recording),
                                      {recording.inputs.begin(), recording.inputs.end()});
}

std::vector<Recording> recordings() {
  std::vector<Recording> all;
  for (const VectorFile& file : vector_files()) {
    // The files of primitives and sweeps name no recipe.
    if (file.json.find("\"recipe\"") != std::string_view::npos) {
      const nlohmann::json document = reports::parse_json(file.json);
      for (const nlohmann::json& entry : document.at("cases")) {
        all.push_back(recording_of(entry));
      }
    }
  }
  return all;
}

}  // namespace samebits::conformance
