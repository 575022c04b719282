// Format 1 of a report, which schema/report.schema.json describes. Fields may only be added.

#include <algorithm>
#include <bit>
#include <cmath>

#include "account.hpp"
#include "json/archive.hpp"

namespace samebits::reports {
namespace {

using Json = Archive::Json;

/// To the millisecond.
struct Seconds {
  double& value;

  Json encoded() const {
    constexpr double kLongest = 1e12;  // A report that was read may have any time.
    return std::round(std::clamp(value, 0.0, kLongest) * 1000) / 1000;
  }
  void decode(const JsonField& json) const { value = json.number(0); }
};

struct StatusName {
  Status& value;

  Json encoded() const { return name_of(value); }
  void decode(const JsonField& json) const {
    const auto* const status =
        std::ranges::find(kStatuses, json.text(), [](Status each) { return name_of(each); });
    if (status == kStatuses.end()) {
      json.refuse("must be pass, fail, skipped, waived or error");
    }
    value = *status;
  }
};

/// By the ranges "0", "1", "2", "3-4", "5-8" and so on, without the empty ones.
struct UlpHistogram {
  std::vector<std::uint64_t>& counts;
  std::uint64_t equal;

  Json encoded() const {
    Json json{{"0", equal}};
    for (std::size_t k = 0; k < counts.size(); ++k) {
      if (const std::uint64_t most = std::uint64_t{1} << k; counts[k] > 0) {
        json[k < 2 ? std::to_string(most) : fmt::format("{}-{}", most / 2 + 1, most)] = counts[k];
      }
    }
    return json;
  }

  void decode(const JsonField& json) const {
    json.at("0").count();
    for (const auto& item : json.json().items()) {
      const nlohmann::json upper_end = item.key().substr(item.key().find('-') + 1);
      if (const auto most = JsonField(upper_end, "a range of ulp_histogram").digits(10); most > 0) {
        const auto entry = static_cast<std::size_t>(std::bit_width(most)) - 1;
        counts.resize(std::max(counts.size(), entry + 1));
        counts[entry] = json.at(item.key()).count();
      }
    }
  }
};

/// The members that have an object of their own in the JSON, and none in the report.
struct LargestError {
  SweepAccuracy& accuracy;
};
struct Summary {
  Report& report;
};

void fields(const Archive& json, LargestError& x) {
  json.required("error", Extended{x.accuracy.largest_error});
  json.required("unit", x.accuracy.unit);
  json.required("bound", x.accuracy.bound);
  json.optional("operands", x.accuracy.operands);
}

void fields(const Archive& json, Summary& x) {
  Report& report = x.report;
  json.derived("verdict", name_of(verdict_of(report)));
  json.defaulted("complete", report.complete);
  json.derived("total", report.cases.size());
  const Tally tally = tally_of(report);
  for (const Status status : kStatuses) {
    json.derived(std::string(name_of(status)).c_str(), tally[status]);
  }
  json.derived("pass_within_bounds", bounded_passes(report));
  if (const std::size_t count = printed_passes(report); count > 0) {
    json.derived("pass_as_printed", count);
  }
  json.defaulted("problems", report.problems);
  json.optional("notes", report.notes);
  json.required("seconds", Seconds{report.seconds});
}

/// What KS and an audit have in common.
template <typename Figures>
void test_fields(const Archive& json, Figures& x) {
  json.required("count", x.count);
  json.required("statistic", x.statistic);
  json.required("p_value", x.p_value);
  json.required("log10_p", Extended{x.log10_p, -std::numeric_limits<double>::infinity()});
  json.required("threshold", x.threshold);
}

}  // namespace

// NOLINTBEGIN(misc-use-anonymous-namespace): Archive finds them by their arguments' namespace.

static void fields(const Archive& json, Element& x) {
  json.required("hex", x.hex);
  json.required("decimal", x.decimal);
}

void fields(const Archive& json, Mismatch& x) {
  json.required("index", Digits{x.index});
  json.optional("operands", x.operands);
  json.required("expected", x.expected);
  json.required("actual", x.actual);
}

void fields(const Archive& json, Comparison& x) {
  json.derived("level", x.level());
  json.optional("precision", x.precision);
  json.required("compared", x.compared);
  json.required("mismatches", x.mismatches);
  if (json.has("ulp_histogram",
               x.within_bounds > 0 || std::ranges::any_of(x.ulp_histogram, std::identity{}))) {
    json.required("within_bounds", x.within_bounds);
    json.required("ulp_histogram", UlpHistogram{x.ulp_histogram, x.compared - x.mismatches});
  }
  json.optional("first_mismatches", x.first_mismatches);
  json.require(x.within_bounds <= x.mismatches && x.mismatches <= x.compared,
               "has counts of elements that contradict one another");
}

static void fields(const Archive& json, SweepFigures& x) {
  json.required("chunks", x.chunks);
  json.required("all_chunks", x.all_chunks);
  json.required("mismatches", x.mismatches);
  if (json.has("largest_error", x.accuracy)) {
    json.required("largest_error", LargestError{*x.accuracy});
    json.required("largest_ulps", Extended{x.accuracy->largest_ulps});
    json.required("beyond_bound", x.accuracy->beyond_bound);
  }
  if (json.has("lowest", x.values)) {
    json.required("lowest", x.values->lowest);
    json.required("highest", x.values->highest);
    if (json.has("kolmogorov_distance", x.values->distance.has_value())) {
      json.defaulted("ideal", x.values->ideal);
      json.defaulted("kolmogorov_distance", x.values->distance);
    }
  }
}

static void fields(const Archive& json, Fault& x) {
  json.required("cause", x.cause);
  json.required("reason", x.reason);
}

static void fields(const Archive& json, AppliedWaiver& x) {
  json.required("cause", x.cause);
  json.required("reason", x.reason);
  json.optional("link", x.link);
}

static void fields(const Archive& json, Diagnosis& x) {
  json.optional("cause_layer", x.layer);
  json.optional("particulars", x.particulars);
  json.optional("passes_with", x.passes_with);
  json.optional("passing_parameters", x.passing_parameters);
  json.optional("passing_recipe", x.passing_recipe);
  json.optional("generated_by", x.generated_by);
  json.optional("observations", x.observations);
  json.optional("also_fits", x.also_fits);
  json.optional("offset_reach", x.offset_reach);
}

static void fields(const Archive& json, Part& x) {
  json.required("first_chunk", x.first_chunk);
  json.required("chunks", x.chunks);
  json.optional("state", x.state);
}

void fields(const Archive& json, CaseResult& x) {
  Outcome& outcome = x.outcome;
  json.required("id", x.id);
  json.required("backend", x.backend);
  json.required("layer", x.layer);
  json.required("status", StatusName{outcome.status});
  json.optional("cause", outcome.cause);
  json.optional("reason", outcome.reason);
  json.optional("other_faults", outcome.other_faults);
  json.optional("waivers", outcome.waivers);
  fields(json, outcome.diagnosis);
  if (json.has("compared", outcome.comparison)) {
    fields(json, *outcome.comparison);
  }
  if (json.has("detectable", outcome.audit)) {
    test_fields(json, *outcome.audit);
    json.required("detectable", Extended{outcome.audit->detectable});
  }
  json.optional("sweep", outcome.sweep);
  if (json.has("nan_count", outcome.ks)) {
    test_fields(json, *outcome.ks);
    json.required("nan_count", outcome.ks->nan_count);
  }
  if (json.has("digest", outcome.digest)) {
    json.required("digest", Digits{*outcome.digest, 16});
  }
  if (json.has("command", outcome.status != Status::pass && outcome.status != Status::skipped)) {
    json.defaulted("command", x.command);
  }
  json.required("seconds", Seconds{x.seconds});
  json.optional("pictures", outcome.pictures);
  json.optional("part", outcome.part);
}

static void fields(const Archive& json, GpuInfo& x) {
  json.required("name", x.name);
  json.required("compute_capability", x.compute_capability);
  json.required("sm_count", x.sm_count);
  json.required("driver", x.driver);
  json.required("cuda", x.cuda);
}

static void fields(const Archive& json, BackendDescription& x) {
  json.required("name", x.name);
  json.optional("device", x.device);
  json.optional("versions", x.versions);
}

static void fields(const Archive& json, Environment& x) {
  json.required("version", x.version);
  json.required("command_line", x.command_line);
  json.required("started", x.started);
  json.required("system", x.system);
  json.required("cpu", x.cpu);
  json.required("vector_target", x.vector_target);
  json.required("threads", x.threads);
  json.required("compiler", x.compiler);
  json.defaulted("gpu", x.gpu);
  json.optional("backends", x.backends);
}

static void fields(const Archive& json, Settings& x) {
  json.required("level", x.level);
  json.optional("filters", x.filters);
  json.optional("triton", x.triton);
  json.optional("require", x.require);
  json.required("no_skips", x.no_skips);
  json.required("backends_were_named", x.backends_were_named);
  json.optional("command", x.command);
}

static void fields(const Archive& json, Shard& x) {
  json.required("index", x.index);
  json.required("count", x.count);
  json.require(1 <= x.index && x.index <= x.count, "must be from 1 to the count", "index");
}

static void fields(const Archive& json, Waiver& x) {
  json.required("cases", x.cases);
  json.optional("backend", x.backend);
  json.optional("device", x.device);
  json.optional("versions", x.versions);
  json.optional("cause", x.cause);
  json.defaulted("reason", x.reason);
  json.defaulted("link", x.link);
}

static void fields(const Archive& json, WaiverFile& x) {
  json.required("path", x.path);
  json.required("waivers", x.waivers);
}

// NOLINTEND(misc-use-anonymous-namespace)

void fields(const Archive& json, Report& x) {
  json.required("environment", x.environment);
  json.optional("settings", x.settings);
  json.optional("shard", x.shard);
  json.optional("waiver_file", x.waiver_file);
  json.required("summary", Summary{x});
}

}  // namespace samebits::reports
