#include "backends/followed.hpp"

#include <fmt/format.h>

#include "samebits/detail/torch_release.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits::conformance {
namespace {

std::string held_to(std::string_view newest, std::string_view system, std::string_view version,
                    BackendTraits& traits) {
  traits.notes.push_back(
      fmt::format("{0} {1} is newer than samebits knows, so backend {2} was held to {0} {3}",
                  system, version, traits.description.name, newest));
  return std::string(newest);
}

}  // namespace

std::string followed_triton(std::string_view version, BackendTraits& traits) {
  if (detail::triton_is_too_new(version)) {
    return held_to(detail::kNewestTriton, "Triton", version, traits);
  }
  detail::triton_release(version);
  return std::string(version);
}

std::string followed_torch(std::string_view version, BackendTraits& traits) {
  return detail::torch_is_too_new(version)
             ? held_to(detail::kTorchReleases.back(), "PyTorch", version, traits)
             : std::string(detail::torch_release(version));
}

}  // namespace samebits::conformance
