#pragma once

// A request as plain data, which can go to another process or into a file.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "samebits/conformance/detail/backend.hpp"

namespace samebits::conformance {

enum class Operation : std::uint8_t { fill, evaluate, conjugate, sample, transform };

std::string_view name_of(Operation operation);

struct Question {
  Operation operation;
  /// A recipe's, a primitive's, "conj", or one such as "sample.normal". A sampler has a second
  /// output, for the seed and the offset of its generator and then of its default one.
  std::string name;
  /// As the command line takes them, with the defaults filled in and with nothing left that needs
  /// a table: a GPU is its two figures, and a Triton version is the first that has its stream.
  /// PyTorch's release is left out where the backend's own draws the same.
  std::map<std::string, std::string, std::less<>> parameters;
  /// Unset unless only a part of a recipe's tensor is wanted.
  std::optional<Start> start{};
  std::vector<ConstView> inputs{};
  /// Keeps alive the inputs that were converted for it.
  std::shared_ptr<const void> owner{};
};

Question question_of(const Request& request, std::span<const Output> outputs,
                     const BackendTraits& backend);

/// Up to `start`: the form of the rest depends on the way it travels.
nlohmann::json json_of(const Question& question);
Question question_from(const nlohmann::json& json);

}  // namespace samebits::conformance
