#include "ratio_reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

namespace samebits::bench {
namespace {

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

}  // namespace

std::string RatioReporter::Table::name_of(const std::string& row, const std::string& form) const {
  return fmt::format("{}/{}/{}", title, row, form);
}

void RatioReporter::add_table(std::string title) { tables_.push_back({std::move(title)}); }

void RatioReporter::add(const std::string& row, const std::string& form, std::int64_t units,
                        std::function<void()> work, Role role) {
  Table& table = tables_.back();
  table.entries.push_back({row, form, units, role});
  const auto run = [work = std::move(work)](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
      work();
      benchmark::ClobberMemory();
    }
  };
  benchmark::RegisterBenchmark(table.name_of(row, form).c_str(), run)->UseRealTime();
}

bool RatioReporter::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void RatioReporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type == Run::RT_Iteration) {
      times_[run.run_name.function_name].push_back(run.GetAdjustedRealTime());
    }
  }
}

void RatioReporter::Finalize() {
  for (const Table& table : tables_) {
    print(table);
  }
}

void RatioReporter::print(const Table& table) {
  std::map<std::string, std::set<std::pair<double, std::string>>> peers;
  std::vector<std::pair<const Entry*, double>> ours;
  for (const Entry& entry : table.entries) {
    if (const auto times = times_.find(table.name_of(entry.row, entry.form));
        times != times_.end()) {
      const double time = median_of(times->second) / static_cast<double>(entry.units);
      if (entry.role == Role::peer) {
        peers[entry.row].emplace(time, entry.form);
      } else {
        ours.emplace_back(&entry, time);
      }
    }
  }
  if (!ours.empty()) {
    GetOutputStream() << fmt::format("\n{:40}{:>10}{:>12}\n", table.title, "samebits", "peer");
  }
  for (const auto& [entry, time] : ours) {
    GetOutputStream() << fmt::format("{:26}{:14}{:10.3f}", entry->row, entry->form, time);
    if (peers.contains(entry->row)) {
      const auto& [theirs, name] = *peers[entry->row].begin();
      GetOutputStream() << fmt::format("{:12.3f}{:8.2f}x  {}", theirs, theirs / time, name);
    }
    GetOutputStream() << '\n';
  }
}

}  // namespace samebits::bench
