#include <fmt/format.h>

#include <map>

#include "account.hpp"
#include "markup.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::reports {
namespace {

constexpr std::size_t kMismatchesInXml = 8;

/// Jenkins' xUnit schema allows no other count on the root.
std::string count_attributes(const Tally& tally) {
  std::size_t total = 0;
  for (const Status status : kStatuses) {
    total += tally[status];
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}")", total, tally[Status::fail],
                     tally[Status::error]);
}

/// Some readers show only an element's text, and others only its message.
std::string story_of(const CaseResult& result) {
  const Outcome& outcome = result.outcome;
  const Gloss gloss = gloss_of(outcome);
  std::vector<std::string> lines = evidence_of(outcome, kMismatchesInXml);
  lines.insert(lines.begin(), {fmt::format("{}. {}", gloss.title, gloss.meaning), outcome.reason});
  lines.push_back(fmt::format("to do: {}", gloss.advice));
  if (!result.command.empty()) {
    lines.push_back(fmt::format("repeat: {}", result.command));
  }
  return joined(lines, escaped, "\n") + '\n';
}

std::string verdict_element(const CaseResult& result) {
  const Outcome& outcome = result.outcome;
  const std::string cause = escaped(outcome.cause);
  const std::string reason = escaped(outcome.reason);
  switch (outcome.status) {
    case Status::pass:
      return {};
    case Status::skipped:
      return fmt::format(R"(<skipped message="{0}">{0}</skipped>)", reason);
    case Status::waived:
      return fmt::format(
          R"(<skipped message="waived, {}: {}">{}</skipped>)", cause,
          outcome.waivers.empty() ? reason : escaped(reason_and_link(outcome.waivers.front())),
          story_of(result));
    case Status::fail:
      return fmt::format(R"(<failure type="{0}" message="{0}: {1}">{2}</failure>)", cause, reason,
                         story_of(result));
    default:
      return fmt::format(R"(<error type="error" message="{}">{}</error>)", reason,
                         story_of(result));
  }
}

std::string output_element(const Outcome& outcome) {
  const bool is_explained_pass =
      outcome.status == Status::pass && outcome.comparison && !outcome.reason.empty();
  std::string text = escaped(is_explained_pass ? outcome.reason : measures_of(outcome));
  if (outcome.digest) {
    text += fmt::format("{}digest {}", text.empty() ? "" : "\n", digest_of(outcome));
  }
  return text.empty() ? "" : fmt::format("<system-out>{}</system-out>", text);
}

class Writer {
 public:
  explicit Writer(const Report& report) : report_(report) {
    for (const auto& [label, value] : circumstances_of(report)) {
      properties_ +=
          fmt::format("<property name=\"{}\" value=\"{}\"/>\n", escaped(label), escaped(value));
    }
  }

  std::string text() {
    const Cases all = cases_with(
        report_, {Status::pass, Status::fail, Status::skipped, Status::waived, Status::error});
    for (const Cases& cases :
         grouped_by(all, [](const CaseResult& result) { return result.backend; })) {
      add_backend(cases);
    }
    add_problems();
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuites name=\"samebits\" {} time=\"{:.3f}\">\n{}</testsuites>\n",
        count_attributes(all_), rounded_seconds(report_.seconds), suites_);
  }

 private:
  void add_backend(const Cases& cases) {
    for (const CaseResult* result : cases) {
      const Outcome& outcome = result->outcome;
      const std::string part =
          outcome.part ? fmt::format(" (from chunk {})", outcome.part->first_chunk) : "";
      add_case(fmt::format("{}.{}", result->backend, result->layer), result->id + part,
               outcome.status, result->seconds, verdict_element(*result) + output_element(outcome));
    }
    close_suite(cases.front()->backend);
  }

  /// As errors of their own, since a reader looks only at cases.
  void add_problems() {
    for (const std::string& problem : problems_of(report_)) {
      add_case("samebits.run", "problem", Status::error, 0,
               fmt::format(R"(<error type="problem" message="{0}">{0}</error>)", escaped(problem)));
    }
    if (!cases_.empty()) {
      close_suite("run");
    }
  }

  void add_case(const std::string& group, const std::string& name, Status status, double seconds,
                const std::string& content) {
    std::string attributes =
        fmt::format(R"(classname="{}" name="{})", escaped(group), escaped(name));
    // A reader that keeps one case of each name could lose a failure.
    if (const int uses = ++uses_[attributes]; uses > 1) {
      attributes += fmt::format(" ({})", uses);
    }
    cases_ += fmt::format("<testcase {}\" time=\"{:.3f}\">{}</testcase>\n", attributes,
                          rounded_seconds(seconds), content);
    seconds_ += rounded_seconds(seconds);
    tally_.add(status);
    all_.add(status);
  }

  void close_suite(const std::string& name) {
    std::string_view started = report_.environment.started;
    // The schema's timestamp has no zone.
    started.remove_suffix(started.ends_with('Z') ? 1 : 0);
    suites_ += fmt::format(
        "<testsuite name=\"{}\" {} skipped=\"{}\" time=\"{:.3f}\" timestamp=\"{}\">\n"
        "<properties>\n{}</properties>\n{}</testsuite>\n",
        escaped(name), count_attributes(tally_), tally_[Status::skipped] + tally_[Status::waived],
        seconds_, escaped(started), properties_, cases_);
    cases_.clear();
    tally_ = {};
    seconds_ = 0;
  }

  const Report& report_;
  std::string properties_;
  std::string suites_;
  std::map<std::string, int> uses_;
  Tally all_;
  /// These three are of the open suite.
  std::string cases_;
  Tally tally_;
  double seconds_ = 0;
};

}  // namespace

std::string junit_text(const Report& report) { return Writer(report).text(); }

}  // namespace samebits::reports
