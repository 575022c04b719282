#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>

#include "backends/unanswered.hpp"
#include "digest.hpp"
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

  std::uint64_t digest(const DigestRequest& request) override {
    return noting_refusal([&] { return backend_->digest(request); });
  }
  std::shared_ptr<const HeldValues> hold(const RecipeRequest& request) override {
    return backend_->hold(request);
  }

 private:
  template <typename Ask>
  std::invoke_result_t<Ask> noting_refusal(Ask ask) {
    try {
      return ask();
    } catch (const Unanswered& refusal) {
      const std::scoped_lock lock(mutex_);
      unanswered_ = refusal;
      throw;
    }
  }

  void respond(const Request& request, std::span<Output> outputs) override {
    noting_refusal([&] { backend_->answer(request, outputs); });
    // A slice is digested at its own indices, so that the slices of a tensor sum to the whole.
    const auto* const fill = std::get_if<RecipeRequest>(&request);
    const auto* const start = fill != nullptr ? std::get_if<std::int64_t>(&fill->start) : nullptr;
    std::uint64_t first = start != nullptr ? *start : 0;
    for (Output& out : outputs) {
      sum_ += digest_of(out.packed(), first);
      first += out.view().count();
    }
    answered_ = true;
  }

  Backend* backend_;
  std::atomic<bool> answered_ = false;
  std::atomic<std::uint64_t> sum_ = 0;
  std::mutex mutex_;
  std::optional<Unanswered> unanswered_;
};

}  // namespace samebits::conformance
