// How and where a report was made, as named facts that can be compared.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/diff.hpp"

namespace samebits::reports {
namespace {

using Of = FactChange::Of;

struct ComparedFact {
  Of of;
  std::string name;
  std::string value;
};

using Facts = std::vector<ComparedFact>;

void add_settings(const Settings& settings, Facts& facts) {
  const std::set filters(settings.filters.begin(), settings.filters.end());
  facts.insert(facts.end(), {{Of::run, "--level", settings.level},
                             {Of::run, "--filter", fmt::to_string(fmt::join(filters, " "))},
                             {Of::run, "--triton", settings.triton},
                             {Of::run, "--require", settings.require},
                             {Of::run, "--no-skips", settings.no_skips ? "given" : ""},
                             {Of::run, "--backend", settings.backends_were_named ? "given" : ""}});
}

void add_backends(const std::vector<BackendDescription>& backends, Facts& facts) {
  facts.push_back({Of::run, "the list of backends", joined(backends, &BackendDescription::name)});
  for (const BackendDescription& backend : backends) {
    facts.push_back({Of::run, fmt::format("the device of {}", backend.name), backend.device});
    for (const auto& [name, version] : backend.versions) {
      facts.push_back({Of::run, fmt::format("the {} version of {}", name, backend.name), version});
    }
  }
}

Facts facts_of(const Report& report) {
  const Environment& environment = report.environment;
  const GpuInfo gpu = environment.gpu.value_or(GpuInfo{});
  Facts facts{{Of::run, "the version of samebits", environment.version},
              {Of::run, "the compiler", environment.compiler},
              {Of::host, "the system", environment.system},
              {Of::host, "the CPU", environment.cpu},
              {Of::host, "the vector target", environment.vector_target},
              {Of::gpu, "the GPU", gpu.name},
              {Of::gpu, "the GPU's driver", gpu.driver},
              {Of::gpu, "CUDA", gpu.cuda}};
  add_backends(environment.backends, facts);
  if (report.settings) {
    add_settings(*report.settings, facts);
  }
  return facts;
}

/// The first waiver that differs stands for them all. The file's path makes no difference.
void compare_waivers(const Report& before, const Report& after, std::vector<FactChange>& changes) {
  const std::vector<Waiver> old_ones = before.waiver_file.value_or(WaiverFile{}).waivers;
  const std::vector<Waiver> new_ones = after.waiver_file.value_or(WaiverFile{}).waivers;
  if (old_ones == new_ones) {
    return;
  }
  const auto n =
      static_cast<std::size_t>(std::ranges::mismatch(old_ones, new_ones).in1 - old_ones.begin());
  const auto described = [&](const std::vector<Waiver>& waivers) {
    return n < waivers.size() ? fmt::format("of '{}'", fmt::join(waivers[n].cases, "', '"))
                              : "none";
  };
  const bool look_alike = described(old_ones) == described(new_ones);
  changes.push_back({Of::run, fmt::format("waiver {}", n + 1), described(old_ones),
                     look_alike ? "on other terms" : described(new_ones)});
}

}  // namespace

std::vector<FactChange> changed_facts(const Report& before, const Report& after) {
  std::vector<FactChange> changes;
  const auto enter = [&](const Report& report, std::string FactChange::* side) {
    for (const ComparedFact& fact : facts_of(report)) {
      auto change = std::ranges::find(changes, fact.name, &FactChange::name);
      if (change == changes.end()) {
        change = changes.insert(change, {fact.of, fact.name, "none", "none"});
      }
      (*change).*side = fact.value.empty() ? "none" : fact.value;
    }
  };
  enter(before, &FactChange::before);
  enter(after, &FactChange::after);
  std::erase_if(changes, [](const FactChange& change) { return change.before == change.after; });
  compare_waivers(before, after, changes);
  return changes;
}

}  // namespace samebits::reports
