#include "samebits/conformance/transform_audit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "elements.hpp"
#include "live/findings.hpp"
#include "sample/null_hypothesis.hpp"
#include "sample/tests.hpp"
#include "transform/word_search.hpp"

namespace samebits::conformance {
namespace live {
namespace {

/// A sound transform may lose a word's sign bit, and then its outermost two words.
constexpr double kWordsOfResolution = 4;
/// A transform that scrambles its words has its extremes where no search can find them. An extreme
/// is trusted if this many words one bit from it give values in a tail of kTailMass as well.
constexpr int kFlipsInTail = 6;
constexpr double kTailMass = 0x1p-8;
/// With no more bias than this, a value's chance is as exact as a float32 uniform could make it.
constexpr long double kNegligibleBias = 0x1p-24L;

void check(const WordTransform& transform) {
  if (transform.word != DType::uint32 && transform.word != DType::uint64) {
    throw std::invalid_argument(fmt::format("a transform's words must be uint32 or uint64, not {}",
                                            name_of(transform.word)));
  }
  if (transform.words_per_value != 1 && transform.words_per_value != 2) {
    throw std::invalid_argument(
        fmt::format("a transform takes 1 or 2 words a value, not {}", transform.words_per_value));
  }
  if (parts_of(transform.dtype) != 1) {
    throw std::invalid_argument("a transform's values must be real: audit one part");
  }
}

class TransformExamination {
 public:
  TransformExamination(const WordTransform& transform, const Distribution& distribution,
                       const LiveAuditOptions& options)
      : transform_(transform),
        options_(options),
        bits_(static_cast<int>(8 * size_of(transform.word))),
        hypothesis_(checked_law(distribution, transform.dtype, options), transform.dtype,
                    precision_of(transform.dtype, options.format), options.closed, 1,
                    std::ldexp(1.0, -bits_ * static_cast<int>(transform.words_per_value))),
        exact_(stats::is_discrete(law().distribution)
                   ? hypothesis_.ideal()
                   : stats::Model(law().distribution, stats::Format::float64, {}, 1)),
        search_(transform, [this](const Point& point) { check_range(point); }) {}

  TransformAudit run() && {
    if (law().each) {
      throw std::invalid_argument("a transform has one law for all its values");
    }
    const std::vector<Point> edges = search_.evaluate(search_.edges());
    const std::vector<Words> words = search_.random(options_.seed, options_.sample_size);
    const std::vector<Point> sample = search_.evaluate(words);
    const auto extreme = [&](double sign) {
      return search_.extreme({search_.extreme(edges, sign), search_.extreme(sample, sign)}, sign);
    };
    const Point least = extreme(-1);
    const Point greatest = extreme(1);
    judge_sample(search_.values(words));
    judge_modulus();
    if (!std::isnan(least.value)) {
      audit_.least = judge_end(least, -1);
      audit_.greatest = judge_end(greatest, 1);
      report_cuts();
    }
    require_verdict(audit_);
    return std::move(audit_);
  }

 private:
  const Law& law() const { return hypothesis_.law(); }

  void add(Cause cause, std::string reason) {
    add_finding(audit_, options_, {failure(cause, std::move(reason))});
  }

  std::vector<std::uint64_t> words_of(const Point& point) const {
    return {point.words.begin(), point.words.begin() + transform_.words_per_value};
  }

  /// Such as "5.677692, from the words 00000000, 00000000".
  std::string shown(const Point& point) const {
    const int digits = size_of(transform_.dtype) == 8 ? 17 : 8;
    return fmt::format(
        "{:.{}g}, from the word{} {:0{}X}", point.value, is_integer(transform_.dtype) ? 20 : digits,
        transform_.words_per_value == 1 ? "" : "s", fmt::join(words_of(point), ", "), bits_ / 4);
  }

  void check_range(const Point& point) {
    const std::optional<Stray> stray = hypothesis_.objection_to(point.value);
    if (stray && !has_finding(audit_, Cause::out_of_range)) {
      add(Cause::out_of_range, fmt::format("{}, is {}", shown(point), describe(*stray)));
    }
  }

  /// Tails are left to the search, which knows them better.
  void judge_sample(const Output& values) {
    const CallOutput call(values.view());
    const AuditResult result =
        audit_law({&call, 1}, law(), for_sample(options_, options_.false_alarms / 2));
    audit_.undecided = result.undecided;
    for (const AuditFinding& outcome : result.findings) {
      if (outcome.status == reports::Status::fail && outcome.cause != Cause::truncated_tail) {
        add(reports::cause_named(outcome.cause),
            fmt::format("on random words, {}", outcome.reason));
      }
    }
  }

  /// However words are mapped to a range that does not divide their number, some values get more.
  void judge_modulus() {
    const int bits = bits_ * static_cast<int>(transform_.words_per_value);
    const long double words = std::ldexp(1.0L, bits);
    const long double range = law().integers.value_or(IntegerRange{}).size();
    if (!law().integers || range > words || std::fmod(words, range) == 0 ||
        has_finding(audit_, Cause::wrong_distribution)) {
      return;
    }
    const long double bias = 1 / std::floor(words / range);
    const std::string sentence = fmt::format(
        "a range of {:.0f} does not divide 2^{}, so some values are likelier by a share of {:.2g}",
        range, bits, bias);
    if (bias > kNegligibleBias) {
      add(Cause::modulo_bias, sentence);
    } else {
      add_note(audit_, sentence + ", which is only the words' resolution");
    }
  }

  double mass_beyond(const stats::Model& model, long double value, double sign) const {
    const auto x = static_cast<double>(value - hypothesis_.origin());
    return (sign < 0 ? model.below(x) : model.above(x)).least;
  }

  /// The mass that the words, or the dtype, cannot resolve.
  double resolution() const {
    const int bits = transform_.dtype == DType::float64 ? std::min(bits_, 50) : 32;
    const bool is_uniform = std::holds_alternative<stats::Uniform>(law().distribution);
    return std::max(std::ldexp(kWordsOfResolution, -bits),
                    is_uniform ? limits_of(hypothesis_.precision().format).epsilon : 0);
  }

  std::string_view what_hides(double mass) const {
    if (mass <= std::ldexp(kWordsOfResolution, -bits_)) {
      return "a word";
    }
    const bool is_widened = transform_.dtype == DType::float64 && mass > resolution();
    return is_widened ? "float32 arithmetic" : name_of(transform_.dtype);
  }

  bool is_trusted(const Point& extreme, double sign, double mass) const {
    if (mass * static_cast<double>(options_.sample_size) > -std::log(options_.false_alarms / 4)) {
      return true;  // The sample alone would have reached beyond.
    }
    const auto is_in_tail = [&](const Point& point) {
      return !std::isnan(point.value) && mass_beyond(exact_, point.value, sign) < kTailMass;
    };
    return std::ranges::count_if(search_.evaluate(search_.flips(extreme.words)), is_in_tail) >=
           kFlipsInTail;
  }

  Extreme judge_end(const Point& extreme, double sign) {
    const double mass = mass_beyond(exact_, extreme.value, sign);
    // This model allows for the rounding of the dtype and of the arithmetic.
    const double unexplained = mass_beyond(hypothesis_.ideal(), extreme.value, sign);
    std::string sentence =
        fmt::format("the {} value is {}", sign < 0 ? "least" : "greatest", shown(extreme));
    if (const auto value = static_cast<double>(extreme.value);
        hypothesis_.is_end(value) && !hypothesis_.objection_to(value)) {
      add_note(audit_,
               note_on_end(value, fmt::format("as the {} value", sign < 0 ? "least" : "greatest")));
    }
    if (mass > 0) {
      sentence += fmt::format(", beyond which the distribution has {:.3g} of its mass", mass);
    }
    if (unexplained <= resolution()) {
      sentence += mass == 0 ? "" : fmt::format(": only the resolution of {}", what_hides(mass));
      add_note(audit_, sentence);
    } else if (is_trusted(extreme, sign, unexplained)) {
      cuts_.push_back(sentence);
    } else {
      add_note(audit_, sentence + "; but the words are scrambled, so there may be values beyond");
    }
    return {static_cast<double>(extreme.value), words_of(extreme), mass};
  }

  void report_cuts() {
    if (cuts_.empty()) {
      return;
    }
    const std::string sentence = fmt::format("{}", fmt::join(cuts_, "; "));
    if (has_finding(audit_, Cause::wrong_distribution)) {
      add_note(audit_, sentence);
    } else {
      add(Cause::truncated_tail, sentence);
    }
  }

  const WordTransform& transform_;
  const LiveAuditOptions& options_;
  int bits_;
  NullHypothesis hypothesis_;
  /// The distribution itself, with no rounding.
  stats::Model exact_;
  WordSearch search_;
  TransformAudit audit_;
  std::vector<std::string> cuts_;
};

}  // namespace
}  // namespace live

TransformAudit audit_transform(const WordTransform& transform, const Distribution& distribution,
                               const LiveAuditOptions& options) {
  live::check(transform);
  return live::TransformExamination(transform, distribution, options).run();
}

}  // namespace samebits::conformance
