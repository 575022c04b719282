#include "backends/question.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "diagnosis/fit.hpp"
#include "elements.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/detail/torch_release.hpp"

namespace samebits::conformance {
namespace {

struct OperationRow {
  std::string_view name;
  Operation operation;
};

constexpr std::array kOperations =
    std::to_array<OperationRow>({{"fill", Operation::fill},
                                 {"evaluate", Operation::evaluate},
                                 {"conjugate", Operation::conjugate},
                                 {"sample", Operation::sample},
                                 {"transform", Operation::transform}});

/// Where only a part is wanted, the tensor may be too large to spell out what is broadcast.
ConstView without_repeats(const ConstView& input) {
  Dims shape = input.shape();
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    shape[dim] = input.strides()[dim] == 0 ? 1 : shape[dim];
  }
  return {input.data(), input.dtype(), shape, input.strides()};
}

Question spelled_out(const PrimitiveRequest& request, const View& /*out*/) {
  Question question{Operation::evaluate, request.name, {}, std::nullopt, request.operands};
  if (request.name.starts_with("philox")) {
    question.parameters["rounds"] = std::to_string(request.rounds);
  }
  return question;
}

Question spelled_out(const RecipeRequest& request, const View& out) {
  const Recipe& recipe = request.recipe;
  Question question{Operation::fill, std::string(recipe.name()), {}};
  for (const auto& [name, value] : detail::spelled_out(recipe)) {
    question.parameters[name] = value.text();
  }
  question.parameters["count"] = std::to_string(recipe.count());
  question.parameters["shape"] = Value(recipe.shape()).text();
  if (out.count() != recipe.count()) {
    question.start = request.start;
  }
  const Inputs held = detail::inputs_of(recipe);
  if (!held.empty()) {
    const auto elements = std::make_shared<std::vector<std::vector<double>>>();
    question.owner = elements;
    for (const InputInfo& info : recipe_info(recipe.name()).inputs) {
      const ConstView& whole = held.find(info.name)->second;
      const ConstView input = question.start ? without_repeats(whole) : whole;
      elements->push_back(widened(data_of(input).read(0, input.count()).view()));
      question.inputs.emplace_back(elements->back().data(), input.shape());
    }
  }
  return question;
}

Question spelled_out(const ConjRequest& request, const View& /*out*/) {
  Question question{Operation::conjugate,
                    "conj",
                    {{"conjugate", request.conjugate == Conjugate::yes ? "1" : "0"},
                     {"planar", request.imag ? "1" : "0"}},
                    std::nullopt,
                    {request.input}};
  if (request.imag) {
    question.inputs.push_back(*request.imag);
  }
  return question;
}

/// Whether the recipe names a release of PyTorch, and `release` gives the same answer.
bool is_same_in(const Recipe& recipe, std::string_view release) {
  const std::string name(detail::kTorchSetting.name);
  if (!recipe.parameters().contains(name)) {
    return false;
  }
  try {
    const Recipe there(recipe.name(), detail::changed(recipe.parameters(), {{name, release}}));
    return detail::same_values(there, recipe) && there.next_offset() == recipe.next_offset();
  } catch (const std::invalid_argument&) {
    return false;  // That release does not take the call.
  }
}

}  // namespace

std::string_view name_of(Operation operation) {
  return kOperations.at(static_cast<std::size_t>(operation)).name;
}

nlohmann::json json_of(const Question& question) {
  nlohmann::json json{{"operation", name_of(question.operation)},
                      {"name", question.name},
                      {"parameters", question.parameters}};
  if (question.start) {
    if (const auto* origin = std::get_if<Dims>(&*question.start)) {
      json["origin"] = *origin;
    } else {
      json["first"] = std::get<std::int64_t>(*question.start);
    }
  }
  return json;
}

Question question_from(const nlohmann::json& json) {
  const std::string operation = json.at("operation");
  Question question{row_named(kOperations, operation, "operation").operation, json.at("name"), {}};
  json.at("parameters").get_to(question.parameters);
  if (json.contains("origin")) {
    question.start = json.at("origin").get<Dims>();
  } else if (json.contains("first")) {
    question.start = json.at("first").get<std::int64_t>();
  }
  return question;
}

Question question_of(const Request& request, std::span<const Output> outputs,
                     const BackendTraits& backend) {
  Question question =
      std::visit([&](const auto& kind) { return spelled_out(kind, outputs[0].view()); }, request);
  const auto* const fill = std::get_if<RecipeRequest>(&request);
  if (fill != nullptr &&
      is_same_in(fill->recipe, backend.torch.empty() ? detail::kBaselineTorch : backend.torch)) {
    question.parameters.erase(std::string(detail::kTorchSetting.name));
  }
  return question;
}

}  // namespace samebits::conformance
