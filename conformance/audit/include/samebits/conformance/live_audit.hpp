#pragma once

// An audit that makes the sampler's calls itself. docs/audit.md says what it tries.
//
//     const AuditResult audit = audit_sampler(
//         [](const View& out, Generator& generator) { generator.fill(out, "samebits.cauchy"); },
//         {"cauchy", {}});

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "samebits/conformance/audit.hpp"
#include "samebits/conformance/output.hpp"
#include "samebits/conformance/unsupported.hpp"
#include "samebits/generator.hpp"

namespace samebits::conformance {

/// Fills `out`, which gives the dtype, the shape and the strides, and moves `generator` past what
/// it used. It declines a call by throwing Unsupported or std::invalid_argument; any other
/// exception ends the audit. It is called from one thread.
class Sampler {
 public:
  template <std::invocable<const View&, Generator&> Function>
  Sampler(Function function)
      : draw_([function = std::move(function)](Output& out, Generator& generator,
                                               std::string_view) mutable {
          function(out.view(), generator);
        }) {}

  /// With the name of a launch configuration.
  template <std::invocable<const View&, Generator&, std::string_view> Function>
  Sampler(Function function)
      : draw_([function = std::move(function)](Output& out, Generator& generator,
                                               std::string_view configuration) mutable {
          function(out.view(), generator, configuration);
        }) {}

  /// For a device with memory of its own, which should copy out.storage() there and back.
  template <std::invocable<Output&, Generator&, std::string_view> Function>
  Sampler(Function function) : draw_(std::move(function)) {}

  void operator()(Output& out, Generator& generator, std::string_view configuration) const {
    draw_(out, generator, configuration);
  }

 private:
  std::function<void(Output&, Generator&, std::string_view)> draw_;
};

/// What the audits of a sampler and of a transform have in common.
struct LiveAuditOptions {
  /// At most this is the chance that the whole audit finds fault with a sound sampler.
  double false_alarms = 1e-6;
  /// Findings with these causes are waived.
  std::vector<std::string> waive{};
  /// A uniform may return `high`, as cuRAND's does.
  bool closed = false;
  /// About the number of values in the largest sample, from 2^12 to 2^28. The other sizes, and
  /// the time, follow it.
  std::int64_t sample_size = std::int64_t{1} << 20;
  /// Picks the audit's own seeds.
  std::uint64_t seed = 0;
  /// As in AuditOptions.
  std::vector<double> forbid{};
  std::string format{};
};

struct SamplerTraits {
  /// Those that it declines are noted and passed over.
  std::vector<DType> dtypes{DType::float32};
  /// Ways to launch it, such as block sizes, which must all give the same values.
  std::vector<std::string> configurations{};
  /// The state of the generator that it would use if it were given none. It must not move.
  std::function<Generator::State()> default_generator{};
  /// No larger offset is set: for a sampler that takes long to skip ahead.
  std::uint64_t largest_offset = UINT64_MAX;
  /// Its state is Philox's, so the audit can steer it to rare values and need not wait for them.
  bool uses_philox = false;
};

/// If the distribution has tensors, element i of every call, in row-major order, has their elements
/// i modulo their size. A call of permutations holds one after another, and the last may be cut.
///
/// Throws std::invalid_argument for a bad distribution or option, and Unsupported if the audit is
/// undecided and has no finding to fail with.
AuditResult audit_sampler(const Sampler& sampler, const Distribution& distribution,
                          const SamplerTraits& traits = {}, const LiveAuditOptions& options = {});

/// Makes only `calls`, such as those of a finding, and puts them to every test that suits them.
/// They have one dtype, and the first has a state. It throws as audit_sampler() does.
AuditResult audit_calls(const Sampler& sampler, const Distribution& distribution,
                        const std::vector<Call>& calls, const SamplerTraits& traits = {},
                        const LiveAuditOptions& options = {});

}  // namespace samebits::conformance
