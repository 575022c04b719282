#include "html/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "html/figures.hpp"
#include "markup.hpp"
#include "samebits/detail/names.hpp"

namespace samebits::reports::html {
namespace {

// Limits on what a card shows, since it may have thousands of cases.
constexpr std::size_t kUnfolded = 5;
constexpr std::size_t kInFull = 24;
constexpr std::size_t kMismatchesOnPage = 4;

template <typename Picture>
std::string drawn(const std::optional<Picture>& picture, std::string_view source = {}) {
  const auto markup = [&](const Figure& figure) { return markup_of(figure, source); };
  return picture ? joined(figures_of(*picture), markup, "") : "";
}

std::string drawn(const Pictures& pictures) {
  return drawn(pictures.map) + drawn(pictures.shape) + drawn(pictures.errors);
}

std::string element_cell(const Element& element) {
  return fmt::format("<td>{}<small>{}</small></td>", escaped(element.decimal),
                     escaped(element.hex));
}

std::string mismatches_of(const Outcome& outcome, std::size_t most) {
  if (!outcome.comparison || outcome.comparison->first_mismatches.empty()) {
    return {};
  }
  const std::span all = outcome.comparison->first_mismatches;
  std::string rows;
  for (const Mismatch& mismatch : all.first(std::min(all.size(), most))) {
    rows += fmt::format("<tr><td>{}</td>{}{}{}</tr>", grouped(mismatch.index),
                        joined(mismatch.operands, element_cell, ""),
                        element_cell(mismatch.expected), element_cell(mismatch.actual));
  }
  const std::size_t operands = all.front().operands.size();
  return fmt::format(
      R"(<div class="mismatches scroll" tabindex="0"><table><caption>First mismatches</caption>)"
      "<tr><th>Index</th>{}<th>Expected</th><th>Got</th></tr>{}</table></div>",
      operands > 0 ? fmt::format(R"(<th colspan="{}">Operands</th>)", operands) : "", rows);
}

std::string excuse_of(const AppliedWaiver& waiver) {
  const std::string link = escaped(waiver.link);
  return fmt::format(R"(<p class="excuse"><b>Waived, {}.</b> {} {}</p>)", escaped(waiver.cause),
                     sentence(waiver.reason),
                     is_web_address(waiver.link)
                         ? fmt::format(R"(<a href="{0}" rel="noreferrer">{0}</a>)", link)
                         : link);
}

std::string name_of(const CaseResult& result) {
  return fmt::format(R"(<code>{}</code> <span class="on">on {}</span>)", escaped(result.id),
                     escaped(result.backend));
}

/// `place` is among those of its card.
std::string fault_of(const Report& report, const CaseResult& result, std::size_t place,
                     bool is_open) {
  const Outcome& outcome = result.outcome;
  std::vector<Fact> facts = findings_of(outcome);
  // The reason has a plain comparison's figures.
  facts.push_back({"measured", outcome.comparison && !outcome.sweep ? "" : measures_of(outcome)});
  facts.push_back({"digest", digest_of(outcome)});
  const bool in_full = place < kInFull;
  const std::string evidence = (in_full ? drawn(outcome.pictures) : "") +
                               mismatches_of(outcome, in_full ? kMismatchesOnPage : 1) +
                               definitions_of(facts);
  return fmt::format(
      R"(<details class="case" data-tags="{}"{}><summary>{}</summary><div class="body"{}>)"
      R"(<p class="reason">{}</p>{}{}{}</div></details>)"
      "\n",
      escaped(result.layer), is_open ? " open" : "", name_of(result),
      place > 0 ? fmt::format(R"( id="{}")", anchor_of(report, result)) : "",
      sentence(outcome.reason), joined(outcome.waivers, excuse_of, ""),
      evidence.empty() ? "" : fmt::format(R"(<div class="figures">{}</div>)", evidence),
      result.command.empty()
          ? ""
          : fmt::format(R"(<div class="repeat"><b>Repeat it</b><pre>{}</pre></div>)",
                        escaped(result.command)));
}

std::string advice_of(const Cases& cases) {
  std::vector<std::string> reasons;
  for (const CaseResult* result : cases) {
    for (const AppliedWaiver& waiver : result->outcome.waivers) {
      if (result->outcome.status == Status::waived && waiver.cause == result->outcome.cause &&
          reasons.size() < kUnfolded && std::ranges::count(reasons, sentence(waiver.reason)) == 0) {
        reasons.push_back(sentence(waiver.reason));
      }
    }
  }
  return reasons.empty()
             ? fmt::format("<b>What to do</b>{}", gloss_of(cases.front()->outcome).advice)
             : fmt::format("<b>Why it is accepted</b>{}", fmt::join(reasons, "<br>"));
}

std::string row_of(const CaseResult& result) {
  const Outcome& outcome = result.outcome;
  const bool is_skipped = outcome.status == Status::skipped;
  const std::string digest = digest_of(outcome);
  const std::string head = fmt::format(
      "<code>{}</code> <span>{}{}</span>{}", escaped(result.id), is_skipped ? "skipped: " : "",
      escaped(outcome.reason.empty() ? measures_of(outcome) : outcome.reason),
      digest.empty() ? "" : fmt::format(" <samp>{}</samp>", digest));
  const std::string figures = drawn(outcome.pictures);
  if (figures.empty()) {
    return fmt::format("<div class=\"case row\" data-tags=\"{}\">{}</div>\n",
                       participle_of(outcome.status), head);
  }
  return fmt::format(R"(<details class="case" data-tags="{}"><summary class="row">{}</summary>)"
                     "<div class=\"figures\">{}</div></details>\n",
                     participle_of(outcome.status), head, figures);
}

/// The case that `merit` puts highest, and of equals the one on the last backend. Null if the
/// merit of every case starts with false.
template <typename Merit>
const CaseResult* best_of(const Cases& cases, const Merit& merit) {
  const CaseResult* best = nullptr;
  for (const CaseResult* result : cases) {
    if (std::get<0>(merit(*result)) && (best == nullptr || merit(*result) >= merit(*best))) {
      best = result;
    }
  }
  return best;
}

/// Among the laws whose tails matter most, the plainest case of the largest order of size.
const CaseResult* best_shape(const Cases& cases, std::string_view other_law) {
  return best_of(cases, [&](const CaseResult& result) {
    const std::optional<SampleShape>& shape = result.outcome.pictures.shape;
    const std::string_view law = shape ? std::string_view(shape->law) : other_law;
    return std::tuple(law != other_law, law == "cauchy", law == "normal",
                      shape ? std::to_string(shape->count).size() : 0, -std::ssize(result.id));
  });
}

/// The one with the most to see.
const CaseResult* best_profile(const Cases& cases, bool of_operand) {
  return best_of(cases, [&](const CaseResult& result) {
    const std::optional<ErrorProfile>& profile = result.outcome.pictures.errors;
    std::set<double> sizes;
    if (profile && (profile->axis == ErrorProfile::Axis::operand) == of_operand) {
      for (const auto& [byte, ulps] : profile->largest) {
        sizes.insert(ulps);
      }
    }
    return std::tuple(sizes.size() > 1, profile && profile->bound, sizes.size());
  });
}

}  // namespace

std::string sentence(std::string_view text) {
  std::string result(text);
  // A first word with other signs in it is a name, or a call such as float32[5].
  const std::size_t end = result.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (end > 0 && end != std::string::npos && result[end] == ' ') {
    result[0] = static_cast<char>(result[0] - 'a' + 'A');
  }
  return escaped(result.empty() || result.ends_with('.') ? result : result + '.');
}

std::string sign_of(Status status) {
  return fmt::format(R"(<svg class="sign {0}" aria-hidden="true"><use href="#{0}"/></svg>)",
                     reports::name_of(status));
}

std::string definitions_of(const std::vector<Fact>& facts) {
  std::string markup;
  for (const auto& [label, value] : facts) {
    markup +=
        value.empty() ? "" : fmt::format("<dt>{}</dt><dd>{}</dd>", escaped(label), escaped(value));
  }
  return markup.empty() ? "" : fmt::format("<dl>{}</dl>", markup);
}

std::string anchor_of(const Report& report, const CaseResult& result) {
  return fmt::format("case-{}", &result - report.cases.data());
}

std::string card_of(const Report& report, const Cases& cases) {
  const Outcome& first = cases.front()->outcome;
  const Gloss gloss = gloss_of(first);
  const std::span unfolded = std::span(cases).first(std::min(cases.size(), kUnfolded));
  const CaseResult* const telling = std::ranges::min(
      unfolded, {}, [](const CaseResult* result) { return result->outcome.pictures.empty(); });
  std::string list;
  for (std::size_t n = 0; n < cases.size(); ++n) {
    if (n == kUnfolded) {
      list += fmt::format(R"(<details class="group more"><summary>{} more</summary>)",
                          grouped(cases.size() - n));
    }
    list += fault_of(report, *cases[n], n, cases[n] == telling && first.status != Status::waived);
  }
  return fmt::format(
      R"(<article class="group card {0}" id="{1}" data-tags="{2} {3} {4}">)"
      R"(<header><h3>{5}{4}</h3><p class="tags">{6}{7} {2}</p></header>)"
      R"(<div class="gloss"><p><b>What it means</b>{8}</p><p>{9}</p></div>)"
      "\n{10}{11}</article>\n",
      reports::name_of(first.status), anchor_of(report, *cases.front()),
      participle_of(first.status), escaped(first.cause), gloss.title, sign_of(first.status),
      first.cause.empty() ? "" : fmt::format("<code>{}</code> ", escaped(first.cause)),
      amount(cases.size(), "case"), gloss.meaning, advice_of(cases), list,
      cases.size() > kUnfolded ? "</details>" : "");
}

std::string list_of(const Report& report, const Cases& cases) {
  const CaseResult& first = *cases.front();
  const std::string rows = joined(cases, [](const CaseResult* each) { return row_of(*each); }, "");
  return fmt::format(
      R"(<details class="group list" data-tags="{0} {1}"><summary class="row"><b>{0} )"
      R"(<span class="on">on {1}</span></b> <span>{2}</span></summary><div id="{3}">)"
      "\n{4}</div></details>\n",
      escaped(first.layer), escaped(first.backend), counted(tally_of(cases)),
      anchor_of(report, first), rows);
}

std::string gallery_of(const Report& report) {
  const Cases passed = cases_with(report, {Status::pass});
  const auto source = [](const CaseResult& result) {
    return fmt::format("{} on {}", result.id, result.backend);
  };
  std::string markup;
  std::string law;
  for (const bool of_operand : {false, true}) {
    if (const CaseResult* result = best_shape(passed, law)) {
      const std::optional<SampleShape>& shape = result->outcome.pictures.shape;
      markup += drawn(shape, source(*result));
      law = shape ? shape->law : "";
    }
    if (const CaseResult* result = best_profile(passed, of_operand)) {
      markup += drawn(result->outcome.pictures.errors, source(*result));
    }
  }
  return markup;
}

}  // namespace samebits::reports::html
