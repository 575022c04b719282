#include "run/digesting_backend.hpp"

#include "digest.hpp"

namespace samebits::conformance {

template <typename Ask>
auto DigestingBackend::noting_refusal(Ask ask) {
  try {
    return ask();
  } catch (const Unanswered& refusal) {
    const std::scoped_lock lock(mutex_);
    unanswered_ = refusal;
    throw;
  }
}

std::uint64_t DigestingBackend::digest(const DigestRequest& request) {
  return noting_refusal([&] { return backend_->digest(request); });
}

void DigestingBackend::respond(const Request& request, std::span<Output> outputs) {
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

}  // namespace samebits::conformance
