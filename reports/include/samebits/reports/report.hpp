#pragma once

// What a run found. schema/report.schema.json describes each field.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "samebits/reports/pictures.hpp"

namespace samebits::reports {

inline constexpr int kFormatVersion = 1;

enum class Status : std::uint8_t { pass, fail, skipped, waived, error };
inline constexpr std::array kStatuses{Status::pass, Status::fail, Status::skipped, Status::waived,
                                      Status::error};
std::string_view name_of(Status status);

/// One element, both ways.
struct Element {
  std::string hex;
  std::string decimal;
};

struct Mismatch {
  std::uint64_t index = 0;
  Element expected;
  Element actual;
  /// A primitive's operands at this index.
  std::vector<Element> operands{};
};

struct Comparison {
  std::uint64_t compared = 0;
  std::uint64_t mismatches = 0;
  /// The first few mismatches: those beyond their bounds, if any are.
  std::vector<Mismatch> first_mismatches{};
  /// How many of the mismatches lie within their bounds.
  std::uint64_t within_bounds = 0;
  /// Entry k counts the floats that are more than 2^(k-1) and at most 2^k ULPs from the reference.
  std::vector<std::uint64_t> ulp_histogram{};
  /// The precision of decimal text that does not give every bit, such as "4 decimal places".
  std::string precision{};

  /// The level reached: `exact`, `printed`, `bounded` or `none`.
  std::string_view level() const;
};

struct AuditFigures {
  std::uint64_t count = 0;
  /// The size of the deviation seen: a mass, a number of values or a correlation.
  double statistic = 0;
  /// About the smallest size that would have failed.
  double detectable = 0;
  double p_value = 1;
  double log10_p = 0;
  /// The case fails below this p-value: its share of the audit's false-alarm budget.
  double threshold = 0;
};

struct KsFigures {
  std::uint64_t count = 0;
  std::uint64_t nan_count = 0;
  double statistic = 0;
  double p_value = 1;
  double log10_p = 0;
  /// The case fails below this p-value: its share of the run's false-alarm budget.
  double threshold = 0;
};

/// How far a sweep's results lie from true maths.
struct SweepAccuracy {
  /// In `unit`, which is that of the bound.
  double largest_error = 0;
  std::string unit;
  /// Where the largest error first occurs.
  std::vector<Element> operands;
  /// The largest distance from the true value in units in the last place, whatever `unit` is.
  double largest_ulps = 0;
  std::string bound;
  std::uint64_t beyond_bound = 0;
};

/// What a transform or a uniform conversion makes of the words.
struct SweepValues {
  Element lowest;
  Element highest;
  /// The ideal distribution and the exact Kolmogorov distance from it, if all words were swept.
  std::string ideal{};
  std::optional<double> distance{};
};

struct SweepFigures {
  std::uint64_t chunks = 0;
  /// The chunks of the whole sweep; more than `chunks` for a sample.
  std::uint64_t all_chunks = 0;
  std::uint64_t mismatches = 0;
  std::optional<SweepAccuracy> accuracy{};
  std::optional<SweepValues> values{};
};

/// What testing explanations against the data has shown. Any field may be empty.
struct Diagnosis {
  /// The layer in which the cause lies, which may be below the case's.
  std::string layer;
  /// Such as the block size, the offset or the GPU.
  std::map<std::string, std::string> particulars;
  /// The flags of `check` to change for the data to pass.
  std::string passes_with;
  /// Less specific causes that also account for all the data.
  std::vector<std::string> also_fits;
  /// How far offsets were searched, either way.
  std::int64_t offset_reach = 0;
  /// The values of `passes_with`, by parameter.
  std::map<std::string, std::string> passing_parameters{};
  /// Set where the data is another recipe's, or none was named. `passes_with` then begins with it,
  /// and has all its flags.
  std::string passing_recipe{};
  /// The command that draws a stream that was identified.
  std::string generated_by{};
  /// Sentences on what was seen, where that names no cause.
  std::vector<std::string> observations{};
};

/// A further fault of a case that has several, as an audit may.
struct Fault {
  std::string cause;
  std::string reason;
};

/// Why a fault with this cause does not fail its case.
struct AppliedWaiver {
  std::string cause;
  std::string reason;
  /// May be empty in a built-in waiver.
  std::string link{};
};

/// The chunks of a case that one shard has run.
struct Part {
  std::uint64_t first_chunk = 0;
  std::uint64_t chunks = 0;
  /// What a merge needs, as JSON text that only the same version understands.
  std::string state{};
};

/// What a case makes of one backend.
struct Outcome {
  Status status = Status::pass;
  /// The cause of a failure; `unknown` when there is none.
  std::string cause{};
  /// A sentence: why the case failed, was skipped or could not be run.
  std::string reason{};
  std::optional<Comparison> comparison{};
  std::optional<AuditFigures> audit{};
  std::optional<KsFigures> ks{};
  std::optional<SweepFigures> sweep{};
  Diagnosis diagnosis{};
  /// Besides `cause`. A case is waived only if all its faults are.
  std::vector<Fault> other_faults{};
  /// One for each fault that a waiver covers. `reason` still says what was seen.
  std::vector<AppliedWaiver> waivers{};
  /// The digest of every bit that the backend gave. Unset if it gave none.
  std::optional<std::uint64_t> digest{};
  /// Set if the figures are those of some chunks only.
  std::optional<Part> part{};
  Pictures pictures{};
};

struct CaseResult {
  std::string id;
  std::string backend;
  std::string layer;
  Outcome outcome;
  /// Repeats this one case.
  std::string command;
  double seconds = 0;
};

struct GpuInfo {
  std::string name;
  std::string compute_capability;
  int sm_count = 0;
  std::string driver;
  std::string cuda;
};

/// An implementation under test.
struct BackendDescription {
  std::string name;
  /// What computes its answers, such as "NVIDIA H100 80GB HBM3". Empty if that is not known.
  std::string device{};
  /// The versions of the software that decides its bits, by lower-case name: "triton", "torch",
  /// "driver".
  std::map<std::string, std::string> versions{};

  bool operator==(const BackendDescription&) const = default;
};

struct Environment {
  std::string version;
  std::string command_line;
  /// UTC, as in ISO 8601.
  std::string started;
  std::string system;
  std::string cpu;
  std::string vector_target;
  unsigned threads = 0;
  std::string compiler;
  std::optional<GpuInfo> gpu{};
  std::vector<BackendDescription> backends{};
};

/// The flags of `run` that decide which cases run and how they are judged.
struct Settings {
  std::string level;
  std::vector<std::string> filters{};
  /// These two are empty unless they were given.
  std::string triton{};
  std::string require{};
  bool no_skips = false;
  bool backends_were_named = false;
  /// Repeats the whole run: the command line without --report and --shard. May be empty.
  std::string command{};
};

/// Number `index` of `count`, from 1.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;
};

/// Failures that are known and accepted. All but the reason and the link are shell patterns, and
/// an empty one matches anything.
struct Waiver {
  std::vector<std::string> cases;
  std::string backend{};
  std::string device{};
  /// By the names of a BackendDescription's.
  std::map<std::string, std::string> versions{};
  std::string cause{};
  std::string reason{};
  std::string link{};

  bool operator==(const Waiver&) const = default;
};

struct WaiverFile {
  std::string path{};
  std::vector<Waiver> waivers{};
};

struct Report {
  Environment environment;
  std::vector<CaseResult> cases;
  /// What is wrong with the run itself, such as a backend that was named and ran no case.
  std::vector<std::string> problems{};
  double seconds = 0;
  /// Sentences that qualify the verdict, such as what a sample was too small to show.
  std::vector<std::string> notes{};
  /// False after an interruption: the cases are those that had finished.
  bool complete = true;
  /// Set in a report from `run`.
  std::optional<Settings> settings{};
  std::optional<Shard> shard{};
  /// The user's, without the built-in ones.
  std::optional<WaiverFile> waiver_file{};
};

class Tally {
 public:
  void add(Status status) { ++counts_.at(static_cast<std::size_t>(status)); }
  std::size_t operator[](Status status) const {
    return counts_.at(static_cast<std::size_t>(status));
  }

 private:
  std::array<std::size_t, kStatuses.size()> counts_{};
};

Tally tally_of(const Report& report);

/// How many cases passed within bounds, but not bit for bit.
std::size_t bounded_passes(const Report& report);

/// `fail` if any case failed; otherwise `error` after any error, problem or interruption;
/// otherwise `pass`.
Status verdict_of(const Report& report);

}  // namespace samebits::reports
