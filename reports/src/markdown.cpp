// Every list and every text here is cut short, which keeps a page far below GitHub's 1 MiB.

#include <fmt/format.h>

#include <algorithm>

#include "account.hpp"
#include "markup.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/text.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::reports {
namespace {

constexpr std::size_t kItemsShown = 16;
constexpr std::size_t kMismatchesInSummary = 3;
constexpr std::size_t kLongestLine = 1000;

template <typename Item>
std::span<const Item> first_few(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), kItemsShown));
}

std::string rest_of(std::size_t count, std::string_view what) {
  return count > kItemsShown ? fmt::format("\nThe JSON and HTML reports have {} more {}.\n",
                                           count - kItemsShown, what)
                             : "";
}

/// Indented, so that no line can end it. A line is whole or absent, since it may be a command.
std::string code_block(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : first_few(lines)) {
    const std::string shown = printable(line);
    text += fmt::format("    {}\n", shown.size() > kLongestLine ? "# too long to show" : shown);
  }
  return text.empty() ? "" : fmt::format("\n{}", text);
}

std::string bullets(std::string_view label, const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : first_few(sentences)) {
    text += fmt::format("- {}: {}\n", label, markdown_escaped(sentence));
  }
  return text.empty() ? "" : fmt::format("\n{}{}", text, rest_of(sentences.size(), "of these"));
}

/// The reason of a check says how its file was read. A failure shows its own.
std::vector<std::string> checks_of_files(const Report& report) {
  std::vector<std::string> reasons;
  for (const CaseResult* result : cases_with(report, {Status::pass, Status::waived})) {
    if (result->backend == "file" && result->outcome.comparison) {
      reasons.push_back(result->outcome.reason);
    }
  }
  return reasons;
}

std::string markdown_table(const Report& report) {
  const Matrix matrix(report);
  std::string text = "\n| Layer |";
  std::string rule = "\n|---|";
  for (const std::string& backend : first_few(matrix.backends)) {
    text += fmt::format(" {} |", markdown_escaped(backend));
    rule += "---|";
  }
  text += rule;
  for (const std::string& layer : first_few(matrix.layers)) {
    text += fmt::format("\n| {} |", markdown_escaped(layer));
    for (const std::string& backend : first_few(matrix.backends)) {
      const Tally tally = tally_of(matrix.cases_at(layer, backend));
      const bool is_bad = tally[Status::fail] + tally[Status::error] > 0;
      text += fmt::format(" {0}{1}{0} |", is_bad ? "**" : "", counted(tally));
    }
  }
  return matrix.layers.empty()
             ? ""
             : fmt::format("{}\n{}{}", text, rest_of(matrix.backends.size(), "backends"),
                           rest_of(matrix.layers.size(), "layers"));
}

std::string markdown_fault(const Cases& cases) {
  const CaseResult& first = *cases.front();
  const Outcome& outcome = first.outcome;
  const Gloss gloss = gloss_of(outcome);
  std::string text = fmt::format(
      "\n### {}{}\n\n{} **To do:** {}\n\n{} {} on {}: {}\n{}", gloss.title,
      outcome.cause.empty() ? "" : fmt::format(" ({})", markdown_escaped(outcome.cause)),
      gloss.meaning, gloss.advice, capitals_of(outcome.status), markdown_escaped(first.id),
      markdown_escaped(first.backend), markdown_escaped(outcome.reason),
      code_block(evidence_of(outcome, kMismatchesInSummary)));
  if (!first.command.empty()) {
    text += fmt::format("\nTo repeat it:\n{}", code_block({first.command}));
  }
  if (const Cases rest(cases.begin() + 1, cases.end()); !rest.empty()) {
    text += fmt::format("\nAnd {} more on {}: {}\n", rest.size(),
                        markdown_escaped(listed(distinct(rest, &CaseResult::backend), 3)),
                        markdown_escaped(families_of(rest)));
  }
  return text;
}

std::string waiver_text(const Cases& cases) {
  const Outcome& outcome = cases.front()->outcome;
  const AppliedWaiver waiver =
      outcome.waivers.empty() ? AppliedWaiver{"", outcome.reason} : outcome.waivers[0];
  const bool is_link = is_web_address(waiver.link) && waiver.link.size() <= kLongestLine;
  return fmt::format("- Waived, {}: {}. {}\n", markdown_escaped(outcome.cause),
                     markdown_escaped(families_of(cases)),
                     is_link
                         ? fmt::format("{} (<{}>)", markdown_escaped(waiver.reason), waiver.link)
                         : markdown_escaped(reason_and_link(waiver)));
}

std::string skip_text(const Cases& cases) {
  return fmt::format("- Skipped, {} on {}: {}\n", cases.size(),
                     markdown_escaped(cases.front()->backend),
                     markdown_escaped(cases.front()->outcome.reason));
}

std::string each_of(const std::vector<Cases>& groups, std::string (*text_of)(const Cases&),
                    std::string_view what) {
  return joined(first_few(groups), text_of, "") + rest_of(groups.size(), what);
}

std::string folded(std::string_view summary, const std::string& content) {
  return content.empty() ? ""
                         : fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n",
                                       summary, content);
}

std::string circumstances_text(const Report& report) {
  const std::vector<Fact> facts = circumstances_of(report);
  std::string text = "| | |\n|---|---|\n";
  for (std::size_t n = 0; n < std::min(facts.size(), 2 * kItemsShown); ++n) {
    text += fmt::format("| {} | {} |\n", markdown_escaped(facts[n].label),
                        markdown_escaped(facts[n].value));
  }
  return text;
}

}  // namespace

std::string markdown_text(const Report& report) {
  return fmt::format("## samebits {}: {}\n\n{}.\n{}{}{}{}{}{}{}{}", capitals_of(verdict_of(report)),
                     headline_of(report), markdown_escaped(totals_of(report)),
                     bullets("**Problem**", problems_of(report)),
                     bullets("Compared", checks_of_files(report)),
                     bullets("Note", notes_of(report)), markdown_table(report),
                     each_of(faults_of(report), markdown_fault, "causes"),
                     folded("Waived cases", each_of(waivers_of(report), waiver_text, "waivers")),
                     folded("Skipped cases", each_of(skips_of(report), skip_text, "reasons")),
                     folded("About this run", circumstances_text(report)));
}

}  // namespace samebits::reports
