#include <fmt/format.h>

#include <algorithm>

#include "html/assets.hpp"
#include "html/cases.hpp"
#include "markup.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/coverage.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::reports {
namespace html {
namespace {

constexpr std::size_t kNotesShown = 4;
constexpr std::size_t kBackendsNamed = 5;
/// The worst first.
constexpr std::array kBySeverity{Status::fail, Status::error, Status::pass, Status::waived,
                                 Status::skipped};

constexpr std::string_view kSigns = R"(<svg class="symbols" aria-hidden="true">
<symbol id="pass" viewBox="0 0 16 16"><circle cx="8" cy="8" r="8"/><path d="m4.6 8.3 2.3 2.3 4.5-5"/></symbol>
<symbol id="fail" viewBox="0 0 16 16"><rect width="16" height="16" rx="3"/><path d="m5 5 6 6m0-6-6 6"/></symbol>
<symbol id="error" viewBox="0 0 16 16"><polygon points="8,0 16,15 0,15"/><path d="M8 5.5v4m0 3v.1"/></symbol>
<symbol id="waived" viewBox="0 0 16 16"><polygon points="8,0 16,8 8,16 0,8"/><path d="M5.5 8h5"/></symbol>
<symbol id="skipped" viewBox="0 0 16 16"><circle cx="8" cy="8" r="8"/><path d="M4.5 8h.1M8 8h.1m3.4 0h.1"/></symbol>
</svg>)";

constexpr std::string_view kFilter =
    R"(<search hidden><label for="filter">Filter</label><input id="filter" type="search" )"
    R"(placeholder="case, backend, layer, cause or status" autocomplete="off" spellcheck="false">)"
    R"(<output for="filter" aria-live="polite"></output></search>)";

std::string section(std::string_view style, std::string_view heading, const std::string& content) {
  return content.empty() ? ""
                         : fmt::format("<section class=\"{}\"><h2>{}</h2>\n{}</section>\n", style,
                                       heading, content);
}

/// Saved arrays go by their paths, which are their backend's device.
std::string backends_named(const Report& report, const Cases& cases, bool with_devices) {
  const std::vector<BackendDescription>& backends = report.environment.backends;
  std::vector<std::string> names;
  for (const std::string& name : distinct(cases, &CaseResult::backend)) {
    const auto backend = std::ranges::find(backends, name, &BackendDescription::name);
    const std::string device = backend == backends.end() ? "" : escaped(backend->device);
    const bool is_saved = name == "file" && !device.empty();
    names.push_back(fmt::format("<b>{}</b>", is_saved ? device : escaped(name)));
    if (with_devices && !is_saved && !device.empty()) {
      names.back() += fmt::format(" ({})", device);
    }
  }
  return listed(names, kBackendsNamed);
}

std::string subject_of(const Report& report) {
  const Cases tried =
      cases_with(report, {Status::pass, Status::fail, Status::waived, Status::error});
  if (tried.empty()) {
    return "Nothing was tested.";
  }
  const std::string coverage = coverage_of(report);
  return fmt::format(
      "Tested {}{}{}{}.", backends_named(report, tried, true),
      report.settings ? fmt::format(", at level {}", escaped(report.settings->level)) : "",
      report.shard ? fmt::format(", in shard {} of {}", report.shard->index, report.shard->count)
                   : "",
      coverage.empty() ? "" : fmt::format(": {}", escaped(coverage)));
}

std::string counts_of(const Tally& tally) {
  std::string markup;
  for (const Status status : kBySeverity) {
    if (tally[status] > 0) {
      markup += fmt::format(R"(<span class="count">{}{} {}</span> )", sign_of(status),
                            grouped(tally[status]), participle_of(status));
    }
  }
  return markup;
}

/// What the passes amount to.
std::string assurances_of(const Report& report) {
  std::uint64_t exact = 0;
  std::uint64_t printed = 0;
  std::uint64_t bounded = 0;
  std::uint64_t samples = 0;
  for (const CaseResult* result : cases_with(report, {Status::pass})) {
    const Outcome& outcome = result->outcome;
    if (const std::optional<Comparison>& comparison = outcome.comparison) {
      (comparison->precision.empty() ? exact : printed) +=
          comparison->compared - comparison->mismatches;
      bounded += comparison->mismatches;
    }
    samples += outcome.pictures.shape || outcome.ks ? 1 : 0;
  }
  std::string items;
  const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view rest) {
    if (count > 0) {
      items += fmt::format("<li>{}<div><b>{}</b> {}</div></li>\n", sign_of(Status::pass),
                           amount(count, noun), rest);
    }
  };
  add(exact, "value", "matched the reference, bit for bit");
  add(printed, "value", "matched the reference as far as the digits were printed");
  add(bounded, "value", "differed from it, within the error bounds");
  add(samples, "sample", "passed a test of the distribution");
  return items;
}

/// The cases that were skipped because something that they build on had failed.
std::string blockages_of(const Report& report) {
  std::map<std::string, Cases> blocked;
  for (const CaseResult& result : report.cases) {
    const auto& particulars = result.outcome.diagnosis.particulars;
    if (const auto failed = particulars.find(kFailedPrerequisite); failed != particulars.end()) {
      blocked[failed->second].push_back(&result);
    }
  }
  std::string items;
  for (const auto& [primitive, cases] : blocked) {
    items +=
        fmt::format("<li>{}<div><b>The failure of {} blocked {}</b><p>{}: in {}</p></div></li>\n",
                    sign_of(Status::skipped), escaped(primitive), amount(cases.size(), "case"),
                    backends_named(report, cases, false),
                    escaped(listed(distinct(cases, &CaseResult::layer), 4)));
  }
  return items;
}

std::string causes_section(const Report& report) {
  std::string items = verdict_of(report) == Status::pass ? assurances_of(report) : "";
  for (const std::string& problem : problems_of(report)) {
    items +=
        fmt::format("<li>{}<div><b>{}</b></div></li>\n", sign_of(Status::error), sentence(problem));
  }
  for (const Cases& cases : faults_of(report)) {
    const CaseResult& first = *cases.front();
    const std::string where = backends_named(report, cases, false);
    items += fmt::format(
        "<li>{}<div><a href=\"#{}\">{}</a><p>{}</p></div></li>\n", sign_of(first.outcome.status),
        anchor_of(report, first), gloss_of(first.outcome).title,
        cases.size() == 1 ? fmt::format("{}: {}", where, escaped(first.outcome.reason))
                          : fmt::format("{}: {} in {}", where, amount(cases.size(), "case"),
                                        escaped(listed(distinct(cases, &CaseResult::layer), 4))));
  }
  items += blockages_of(report);
  return items.empty() ? "" : fmt::format("<ul class=\"causes\">\n{}</ul>", items);
}

std::string notes_text(const Report& report) {
  std::vector<std::string> notes;
  if (tally_of(report)[Status::waived] > 0) {
    notes.emplace_back("a waived case shows a fault that is known and accepted");
  }
  if (const std::vector<Cases> skips = skips_of(report); !skips.empty()) {
    const CaseResult& first = *skips.front().front();
    notes.push_back(fmt::format("{} skipped on {}: {}", grouped(skips.front().size()),
                                first.backend, first.outcome.reason));
  }
  std::ranges::move(notes_of(report), std::back_inserter(notes));
  std::string markup;
  for (std::size_t n = 0; n < notes.size(); ++n) {
    markup +=
        fmt::format("{}<p>{}</p>", n == kNotesShown ? "<details><summary>More notes</summary>" : "",
                    sentence(notes[n]));
  }
  return markup.empty() ? ""
                        : fmt::format(R"(<div class="notes">{}{}</div>)", markup,
                                      notes.size() > kNotesShown ? "</details>" : "");
}

std::string verdict_of_page(const Report& report) {
  const Status verdict = verdict_of(report);
  return fmt::format(
      R"(<section class="verdict {}"><h1>{}{}</h1><p class="subject">{}</p>{}</section>)"
      "\n",
      name_of(verdict), sign_of(verdict), headline_of(report), subject_of(report),
      causes_section(report));
}

/// It leads to its worst case.
std::string cell_of(const Report& report, const Cases& cases) {
  if (cases.empty()) {
    return "<td></td>";
  }
  const CaseResult* const worst = std::ranges::min(cases, {}, [](const CaseResult* result) {
    constexpr std::array kRanks{2, 0, 2, 3, 1};  // A pass and a skip are in one list.
    return kRanks.at(static_cast<std::size_t>(result->outcome.status));
  });
  const Tally tally = tally_of(cases);
  const bool is_bad = tally[Status::fail] + tally[Status::error] > 0;
  return fmt::format(R"(<td{}><a href="#{}">{}</a></td>)", is_bad ? R"( class="bad")" : "",
                     anchor_of(report, *worst), counts_of(tally));
}

std::string matrix_of(const Report& report, const Matrix& matrix) {
  std::string rows = R"(<thead><tr><th scope="col">Layer</th>)";
  for (const std::string& backend : matrix.backends) {
    rows += fmt::format(R"(<th scope="col">{}</th>)", escaped(backend));
  }
  rows += "</tr></thead>\n";
  for (const std::string& layer : matrix.layers) {
    rows += fmt::format(R"(<tr><th scope="row">{} <small>{}</small></th>)", escaped(layer),
                        meaning_of_layer(layer));
    for (const std::string& backend : matrix.backends) {
      rows += cell_of(report, matrix.cases_at(layer, backend));
    }
    rows += "</tr>\n";
  }
  return report.cases.size() < 2
             ? notes_text(report)
             : section("overview", "By layer and backend",
                       fmt::format(R"(<p class="total">{}</p><div class="scroll" tabindex="0">)"
                                   R"(<table class="matrix">{}</table></div>{})",
                                   counts_of(tally_of(report)), rows, notes_text(report)));
}

std::string cards_of(const Report& report, const std::vector<Cases>& groups) {
  return joined(groups, [&](const Cases& cases) { return card_of(report, cases); }, "");
}

std::string cases_of(const Report& report) {
  std::string lists;
  for (const Cases& cases :
       grouped_by(cases_with(report, {Status::pass, Status::skipped}),
                  [](const CaseResult& result) { return result.backend + '\n' + result.layer; })) {
    lists += list_of(report, cases);
  }
  const std::vector<Cases> waived = by_cause(report, Status::waived);
  return report.cases.empty()
             ? ""
             : fmt::format("<div id=\"cases\">{}\n{}{}{}</div>\n", kFilter,
                           section("group", "Failures", cards_of(report, faults_of(report))),
                           section("group", "Known faults, waived", cards_of(report, waived)),
                           section("group", "Passed and skipped", lists));
}

std::string body_of(const Report& report) {
  const std::string pictures = gallery_of(report);
  const std::string gallery =
      section("gallery", "Some of the cases that passed",
              pictures.empty() ? "" : fmt::format(R"(<div class="figures">{}</div>)", pictures));
  std::vector<Fact> facts = circumstances_of(report);
  facts.push_back({"took", fmt::format("{:.1f} s", rounded_seconds(report.seconds))});
  return verdict_of_page(report) + matrix_of(report, Matrix(report)) +
         (faults_of(report).empty() ? gallery + cases_of(report) : cases_of(report) + gallery) +
         section("about", "About this run", definitions_of(facts));
}

}  // namespace
}  // namespace html

std::string html_text(const Report& report) {
  const html::Asset style = html::page_css();
  const html::Asset script = html::page_js();
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{} - samebits</title>
<style>{}</style>
</head>
<body>
{}
<header class="masthead"><b>samebits</b> <span>tests whether random-number kernels give the very bits that they should</span></header>
<main>
{}</main>
<script>{}</script>
</body>
</html>
)",
                     style.hash, script.hash, headline_of(report), style.text, html::kSigns,
                     html::body_of(report), script.text);
}

}  // namespace samebits::reports
