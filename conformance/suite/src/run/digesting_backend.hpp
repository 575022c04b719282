#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "backends/unanswered.hpp"
#include "samebits/conformance/detail/backend.hpp"

namespace samebits::conformance {

/// Passes each request on, and sums the digests of the answers.
class DigestingBackend final : public Backend {
 public:
  explicit DigestingBackend(Backend& backend) : Backend(backend.traits()), backend_(&backend) {}

  /// Unset if there was no answer.
  std::optional<std::uint64_t> sum() const {
    return answered_ ? std::optional(sum_.load()) : std::nullopt;
  }

  /// The last such refusal. It is kept here because a case may catch it, as an audit does.
  const std::optional<Unanswered>& unanswered() const { return unanswered_; }

  std::uint64_t digest(const DigestRequest& request) override;
  std::shared_ptr<const HeldValues> hold(const RecipeRequest& request) override {
    return backend_->hold(request);
  }

 private:
  template <typename Ask>
  auto noting_refusal(Ask ask);
  void respond(const Request& request, std::span<Output> outputs) override;

  Backend* backend_;
  std::atomic<bool> answered_ = false;
  std::atomic<std::uint64_t> sum_ = 0;
  std::mutex mutex_;
  std::optional<Unanswered> unanswered_;
};

}  // namespace samebits::conformance
