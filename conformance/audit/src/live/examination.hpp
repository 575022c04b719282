#pragma once

// What the probes of one dtype and one launch configuration share.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "live/driver.hpp"
#include "live/findings.hpp"

namespace samebits::conformance::live {

/// What audit_sampler() is given.
struct Subject {
  const Sampler& sampler;
  /// In the dtype that is examined.
  const Law& law;
  const SamplerTraits& traits;
  const LiveAuditOptions& options;
};

class Examination {
 public:
  /// Throws Unsupported if the sampler declines a plain call.
  Examination(const Subject& subject, DType dtype, std::string configuration, AuditResult& audit);
  Examination(const Examination&) = delete;
  Examination& operator=(const Examination&) = delete;
  ~Examination() = default;

  const Subject& subject() const { return subject_; }
  const SamplerTraits& traits() const { return subject_.traits; }
  std::int64_t sample_size() const { return subject_.options.sample_size; }
  DType dtype() const { return dtype_; }
  Driver& driver() { return driver_; }
  /// That of Driver::draw_for_tests(). It has few bins, for small samples.
  const NullHypothesis& hypothesis() const { return hypothesis_; }
  const stats::Model& model() const { return hypothesis_.model(); }

  /// With no state, it goes on from the call before it.
  Call call(Dims shape, std::optional<State> state = std::nullopt, Dims strides = {}) const;
  /// One that no probe has had yet, with its 12 lowest bits clear.
  std::uint64_t fresh_seed();

  /// The collision entropy of one value, in bits.
  double entropy() const { return entropy_; }
  /// The p-value of another call's having these very values.
  double log10_chance_of_equal(std::span<const double> values) const;
  /// So many values tell two streams apart.
  std::int64_t telling_count() const { return static_cast<std::int64_t>(64 + 128 / entropy_); }
  /// Whether two of its first values differ.
  bool varies() const { return varies_; }
  /// Whether nearly all values are one and the same at any seed, as in a mask of 1 in 10,000.
  bool is_sparse() const { return is_sparse_; }

  /// Half of this examination's false-alarm budget goes to the main sample.
  double sample_threshold() const { return budget_ / 2; }
  /// The other half is split evenly. Each call takes one share.
  double next_threshold();

  bool found(Cause cause) const { return has_finding(audit_, cause); }
  /// Whether this examination has met one, although another may have reported it.
  bool has_fault() const { return has_fault_; }
  /// Shrinks and records a fault, unless one with this cause is known.
  void report(Cause cause, Counterexample counterexample, const Shows& shows,
              Effort effort = Effort::exact, std::optional<reports::SampleShape> shape = {});
  /// Reports the fault if `calls` show it. Says whether they do.
  bool check(Cause cause, const Script& calls, const Shows& shows, Effort effort = Effort::exact);
  void note(std::string text) { add_note(audit_, std::move(text)); }

  /// Runs `probe`. If the sampler declines one of its calls, notes that `what` went unchecked and
  /// returns the sampler's reason.
  std::optional<std::string> unless_refused(std::string_view what,
                                            const std::function<void()>& probe);

  // What earlier probes tell later ones.
  /// It takes strided outputs, and writes their elements.
  bool takes_strides = true;
  /// It writes every element of a packed output.
  bool writes_all = true;
  /// It is so far from the law that tests which rest on the law mean nothing.
  bool has_wrong_law = false;
  /// Why its main sample could not be judged, if so.
  std::string undecided;

 private:
  Subject subject_;
  DType dtype_;
  std::string configuration_;
  AuditResult& audit_;
  double budget_;
  std::optional<QuantileTransform> quantiles_;
  NullHypothesis hypothesis_;
  Driver driver_;
  std::uint64_t seeds_ = 0;
  int shares_ = 0;
  double entropy_ = 0;
  bool varies_ = false;
  bool is_sparse_ = false;
  bool has_fault_ = false;
};

}  // namespace samebits::conformance::live
