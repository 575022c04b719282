#pragma once

// An implementation under test, and the plain data that it is asked about.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "samebits/conformance/detail/slice.hpp"
#include "samebits/conformance/output.hpp"
#include "samebits/conformance/requirement.hpp"
#include "samebits/conformance/unsupported.hpp"
#include "samebits/conj.hpp"
#include "samebits/execution.hpp"
#include "samebits/gpu.hpp"
#include "samebits/philox.hpp"
#include "samebits/primitive.hpp"
#include "samebits/recipe.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// As samebits::evaluate, with one output for each result.
struct PrimitiveRequest {
  std::string name;
  std::vector<ConstView> operands;
  int rounds = kDefaultRounds;
};

/// A primitive's results for the `count` indices of its sweep from `first` on, as one digest.
struct DigestRequest {
  Primitive primitive;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// As samebits::fill_slice from an index, or as samebits::fill_shard from an origin.
struct RecipeRequest {
  Recipe recipe;
  Start start = 0;
  /// Only the distribution is judged, so the values may come from any generator.
  bool any_stream = false;
};

/// As samebits::conj. With `imag`, `input` holds the real parts.
struct ConjRequest {
  ConstView input;
  std::optional<ConstView> imag{};
  Conjugate conjugate = Conjugate::yes;
};

/// All that a backend can be asked. A primitive has an output for each result, and the others one.
using Request = std::variant<PrimitiveRequest, RecipeRequest, ConjRequest>;

/// Thrown by a backend for a fault that its answer cannot show, such as a kernel that does not
/// compile. The case then fails with that cause.
class BackendFailure : public std::runtime_error {
 public:
  BackendFailure(std::string cause, const std::string& reason)
      : std::runtime_error(reason), cause_(std::move(cause)) {}

  const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

/// What is true of a backend whatever it is asked.
struct BackendTraits {
  /// For the report, and for waivers to match.
  reports::BackendDescription description;
  /// Why it cannot run on this machine; empty if it can.
  std::string unavailable_reason{};
  /// What it is held to unless the user says otherwise: `exact` on an NVIDIA GPU.
  Requirement requirement = Requirement::exact;
  /// Whether it owes NVIDIA's error bounds, not the wider ones of other vendors.
  bool runs_on_nvidia = false;
  /// Set if it is the reference itself, on that target, so that a sweep computes each chunk once.
  std::optional<Target> reference_target{};
  /// The version of the Triton that it is. The cases of other releases are then skipped.
  std::string triton{};
  /// Set if it can draw only as a GPU of this size does. The cases then name that one.
  std::optional<Gpu> gpu{};
  /// What a command that repeats one of its cases needs besides --backend.
  std::vector<std::string> flags{};
  /// Set if it is, or follows, this release of PyTorch. The cases then name that one.
  std::string torch{};
  /// Sentences that qualify any verdict on it.
  std::vector<std::string> notes{};
  /// What --backend takes for it, if not its name.
  std::string argument{};
};

class HeldValues;

/// Any other exception makes the case an error. The cases call a backend from several threads.
class Backend {
 public:
  explicit Backend(BackendTraits traits) : traits_(std::move(traits)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  const BackendTraits& traits() const { return traits_; }
  const std::string& name() const { return traits_.description.name; }

  void answer(const Request& request, std::span<Output> outputs) { respond(request, outputs); }
  void answer(const Request& request, Output& out) { respond(request, {&out, 1}); }
  /// Goes through PrimitiveRequest, unless a backend can do without the copies.
  virtual std::uint64_t digest(const DigestRequest& request);
  /// Leaves the answer on the backend's device, to be counted there. Null if it cannot.
  virtual std::shared_ptr<const HeldValues> hold(const RecipeRequest& /*request*/) { return {}; }

 private:
  virtual void respond(const Request& request, std::span<Output> outputs) = 0;

  BackendTraits traits_;
};

struct BackendInfo {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Backend> (*make)(Execution execution);
};

std::span<const BackendInfo> backends();

/// Throws std::invalid_argument, listing the names, if `name` is none of them.
std::unique_ptr<Backend> make_backend(std::string_view name, Execution execution = {});

}  // namespace samebits::conformance
