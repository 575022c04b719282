#include "sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "elements.hpp"
#include "sweep/findings.hpp"
#include "sweep/inputs.hpp"
#include "sweep/tasks.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;

/// The reference's operands and results stay in the second-level cache.
constexpr std::uint64_t kPieceSize = std::uint64_t{1} << 14;
/// Less than a chunk, so that a sample of a few chunks keeps many cores busy.
constexpr std::uint64_t kTaskSize = std::uint64_t{1} << 21;

// Nanoseconds of one core for each index, roughly.
constexpr double kDigestCost = 2;
constexpr double kDrawCost = 4;
constexpr double kAccuracyCost = 8;
constexpr double kDistanceCost = 6;
/// A GPU's fifth of a millisecond for a chunk, during which some 16 cores wait.
constexpr double kBackendCost = 0.2;

/// The reference's operands and results for `size` indices at a time.
class ReferencePiece {
 public:
  ReferencePiece(const Primitive& primitive, std::uint64_t size, Target target)
      : operands_(primitive.operands, primitive.operand_dtype, static_cast<std::int64_t>(size)),
        results_(1, primitive.result_dtype, static_cast<std::int64_t>(size)),
        request_{std::string(primitive.name), operands_.const_views()},
        target_(target) {}

  void move_to(std::uint64_t first) {
    sweep_operands(request_.name, first, operands_.views());
    evaluate(request_.name, request_.operands, results_.views(), {1, target_});
  }

  const PrimitiveRequest& request() const { return request_; }
  ConstView results() const { return results_.views()[0]; }

 private:
  Columns operands_;
  Columns results_;
  PrimitiveRequest request_;
  Target target_;
};

/// Reports a step's progress as the part from `from` to `to` of a whole's.
auto part_of(const std::function<void(double)>& whole, double from, double to) {
  return [&whole, from, to](double done) { whole(from + done * (to - from)); };
}

reports::Element element_of(float value) { return element_at(ConstView(&value, Dims{1}), 0); }

}  // namespace

Sweep::Sweep(SweepRecording recording, std::vector<std::uint64_t> chunks)
    : recording_(std::move(recording)),
      chunks_(std::move(chunks)),
      chunk_size_(std::min(kChunkSize, sweep_size(recording_.primitive.operand_dtype,
                                                  recording_.primitive.operands))),
      bound_(find_error_bound(recording_.primitive.name, recording_.primitive.operand_dtype)),
      ideal_(ideal_of(recording_.primitive.name)) {}

double Sweep::cost() const {
  return kBackendCost * static_cast<double>(chunks_.size() * chunk_size_);
}

double Sweep::shared_cost() const {
  const Primitive& primitive = recording_.primitive;
  const bool drawn = draw_of(primitive) != Draw::digits;
  const double each = kDigestCost + (drawn ? kDrawCost : 0) +
                      (bound_ != nullptr ? kAccuracyCost : 0) +
                      (has_distance() ? kDistanceCost : 0);
  return each * static_cast<double>(chunks_.size() * chunk_size_);
}

std::uint64_t Sweep::divisible_chunks() const { return has_distance() ? 1 : chunks_.size(); }

Sweep Sweep::part(std::uint64_t first, std::uint64_t count) const {
  const std::span chunks = std::span(chunks_).subspan(first, count);
  Sweep sweep(recording_, {chunks.begin(), chunks.end()});
  sweep.is_part_ = true;
  return sweep;
}

DigestRequest Sweep::request_for(std::size_t n) const {
  return {recording_.primitive, chunks_[n] * chunk_size_, chunk_size_};
}

/// Only all 2^32 words are the distribution itself.
bool Sweep::has_distance() const {
  return ideal_ != nullptr && recording_.primitive.operand_dtype == DType::uint32 &&
         chunks_.size() == recording_.digests.size();
}

Sweep::Survey Sweep::survey_range(std::uint64_t begin, std::uint64_t count, Target target) const {
  const std::uint64_t size = std::min(kPieceSize, count);
  ReferencePiece piece(recording_.primitive, size, target);
  Survey survey;
  for (std::uint64_t first = begin; first < begin + count; first += size) {
    piece.move_to(first);
    survey.digest += digest_of(piece.results(), first);
    if (bound_ != nullptr) {
      survey.accuracy = measure_accuracy(*bound_, Vendor::nvidia, piece.request().operands,
                                         piece.results(), first, survey.accuracy);
    }
    if (ideal_ != nullptr) {
      survey.ranges.emplace_back(piece.results());
    }
  }
  return survey;
}

void Sweep::survey(Target target, unsigned threads, const Progress& progress) {
  const double for_distance =
      has_distance() ? kDistanceCost * static_cast<double>(chunks_.size() * chunk_size_) : 0;
  const double split = 1 - for_distance / shared_cost();
  const std::uint64_t size = std::min(kTaskSize, chunk_size_);
  const std::size_t per_chunk = chunk_size_ / size;
  std::vector<Survey> parts(chunks_.size() * per_chunk);
  const auto survey_part = [&](std::size_t n) {
    parts[n] = survey_range(request_for(n / per_chunk).first + n % per_chunk * size, size, target);
  };
  run_tasks(parts.size(), threads, survey_part, part_of(progress, 0, split));
  std::vector<Survey> surveys(chunks_.size());
  for (std::size_t n = 0; n < parts.size(); ++n) {
    Survey& whole = surveys[n / per_chunk];
    whole.digest += parts[n].digest;
    whole.accuracy.merge(parts[n].accuracy);
    whole.ranges.insert(whole.ranges.end(), parts[n].ranges.begin(), parts[n].ranges.end());
  }
  if (has_distance()) {
    distance_ = measure_distance(surveys, target, threads, part_of(progress, split, 1));
  }
  surveys_ = std::move(surveys);
  surveyed_on_ = target;
}

double Sweep::measure_distance(const std::vector<Survey>& surveys, Target target, unsigned threads,
                               const Progress& progress) const {
  std::vector<Range> ranges;
  for (const Survey& survey : surveys) {
    ranges.insert(ranges.end(), survey.ranges.begin(), survey.ranges.end());
  }
  const auto compute = [&](std::size_t piece, std::span<float> values) {
    // The values take the place of their words.
    const View words(values.data(), DType::uint32, Dims{std::ssize(values)});
    sweep_operands(recording_.primitive.name, piece * kPieceSize, {&words, 1});
    evaluate(recording_.primitive.name, {words}, {values}, {1, target});
  };
  return kolmogorov_distance({ranges, kPieceSize, compute}, *ideal_, threads, progress);
}

void Sweep::judge_chunk(std::size_t n, Backend& backend, SweepFindings& findings) const {
  const DigestRequest chunk = request_for(n);
  const Survey& survey = surveys_[n];
  auto& [judge, range, digest, unlike_recording] = findings;
  if (survey.digest != recording_.digests.at(chunks_[n])) {
    unlike_recording.push_back(chunks_[n]);
  }
  digest =
      backend.traits().reference_target == surveyed_on_ ? survey.digest : backend.digest(chunk);
  if (digest == survey.digest) {
    judge.add_equal(chunk.count, survey.accuracy);
    for (const Range& piece : survey.ranges) {
      range.merge(piece);
    }
    return;
  }
  // A digest cannot say where an answer is wrong, or how often.
  const std::uint64_t size = std::min(kRequestSize, chunk.count);
  ReferencePiece piece(chunk.primitive, size, surveyed_on_);
  std::uint64_t digest_again = 0;
  for (std::uint64_t first = chunk.first; first < chunk.first + chunk.count; first += size) {
    piece.move_to(first);
    const Columns answer = judge.ask(piece.request(), std::array{piece.results()}, first);
    digest_again += digest_of(answer.views()[0], first);
    if (ideal_ != nullptr) {
      range.merge(Range(answer.views()[0]));
    }
  }
  // Other bits may be within their bounds, but they must be the bits that were digested.
  if (digest_again != digest) {
    judge.add_wrong_digest();
  }
}

reports::SweepAccuracy Sweep::describe_accuracy(const Accuracy& accuracy) const {
  ReferencePiece worst(recording_.primitive, 1, surveyed_on_);
  worst.move_to(accuracy.largest.index);
  std::vector<reports::Element> operands;
  for (const ConstView& operand : worst.request().operands) {
    operands.push_back(element_at(operand, 0));
  }
  return {.largest_error = accuracy.largest.error,
          .unit = std::string(name_of(bound_->nvidia.measure)),
          .operands = operands,
          .largest_ulps = accuracy.largest_ulps.error,
          .bound = describe(bound_->nvidia),
          .beyond_bound = accuracy.violations};
}

reports::SweepValues Sweep::describe_values(const Range& range, bool equals_reference) const {
  reports::SweepValues values{element_of(range.lowest()), element_of(range.highest())};
  if (equals_reference && distance_) {
    values.ideal = ideal_->name;
    values.distance = distance_;
  }
  return values;
}

Outcome Sweep::outcome_of(const SweepFindings& findings) const {
  const auto& [judge, range, digest, unlike_recording] = findings;
  Outcome outcome = judge.verdict();
  if (!unlike_recording.empty()) {
    outcome.status = reports::Status::fail;
    outcome.cause = name_of(Cause::unknown);
    outcome.reason = fmt::format(
        "the reference itself differs from the digests recorded from Triton in {} of {} chunks, "
        "first in chunk {}",
        unlike_recording.size(), chunks_.size(), unlike_recording.front());
  }
  reports::SweepFigures figures{chunks_.size(), recording_.digests.size(), judge.mismatches()};
  if (bound_ != nullptr) {
    figures.accuracy = describe_accuracy(judge.accuracy());
  }
  if (ideal_ != nullptr) {
    figures.values = describe_values(range, figures.mismatches == 0);
  }
  outcome.sweep = figures;
  outcome.digest = digest;
  return outcome;
}

Outcome Sweep::run(const Trial& trial) {
  Backend& backend = trial.backend;
  // A backend that lacks the primitive says so before the reference has worked for minutes.
  backend.digest({recording_.primitive, 0, 1});
  double split = 0;
  if (surveys_.empty()) {
    split = shared_cost() / (shared_cost() + cost());
    survey(backend.traits().reference_target.value_or(resolve(Target::best)), trial.threads,
           part_of(trial.progress, 0, split));
  }

  SweepFindings all{PrimitiveJudge(recording_.primitive, trial)};
  std::vector<SweepFindings> findings(chunks_.size(), all);
  run_tasks(
      chunks_.size(), trial.threads,
      [&](std::size_t n) {
        judge_chunk(n, backend, findings[n]);
        findings[n].judge.add_profile_of_chunk(chunks_[n]);
      },
      part_of(trial.progress, split, 1));
  for (const SweepFindings& each : findings) {
    all.merge(each);
  }
  Outcome outcome = outcome_of(all);
  if (is_part_) {
    outcome.part = reports::Part{.state = all.saved()};
  }
  return outcome;
}

Outcome Sweep::join(std::span<const reports::Part> parts) const {
  SweepFindings all = SweepFindings::restored(recording_.primitive, parts.front().state);
  for (const reports::Part& later : parts.subspan(1)) {
    all.merge(SweepFindings::restored(recording_.primitive, later.state));
  }
  return outcome_of(all);
}

}  // namespace samebits::conformance
