#pragma once

// A base for backends that are broken on purpose, and a short way to run cases on one.

#include <array>
#include <string>
#include <vector>

#include "samebits/conformance/detail/run.hpp"

namespace samebits::conformance {

/// Answers as `cpu` does. A test overrides the answer that it wants wrong.
class WrappedBackend : public Backend {
 public:
  explicit WrappedBackend(BackendTraits traits) : Backend(std::move(traits)) {}
  WrappedBackend() : Backend({.description = {"broken"}}) {}

  virtual void answer(const PrimitiveRequest& request, std::span<Output> results) {
    sound_->answer(request, results);
  }
  virtual void answer(const RecipeRequest& request, Output& out) { sound_->answer(request, out); }
  virtual void answer(const ConjRequest& request, Output& out) { sound_->answer(request, out); }

 private:
  void respond(const Request& request, std::span<Output> outputs) final {
    if (const auto* const primitive = std::get_if<PrimitiveRequest>(&request)) {
      answer(*primitive, outputs);
    } else if (const auto* const recipe = std::get_if<RecipeRequest>(&request)) {
      answer(*recipe, outputs[0]);
    } else {
      answer(std::get<ConjRequest>(request), outputs[0]);
    }
  }

  std::unique_ptr<Backend> sound_ = make_backend("cpu");
};

inline reports::Report run_matching(Backend& backend, std::vector<std::string> filters,
                                    const RunOptions& options = {}, Level level = Level::quick) {
  return run(select_cases({level, std::move(filters)}), std::array{&backend}, options);
}

/// The ids of the cases that ended with `status`.
inline std::vector<std::string> ids_with(reports::Status status, const reports::Report& report) {
  std::vector<std::string> ids;
  for (const reports::CaseResult& result : report.cases) {
    if (result.outcome.status == status) {
      ids.push_back(result.id);
    }
  }
  return ids;
}

}  // namespace samebits::conformance
