#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace samebits::bench {

enum class Role : std::uint8_t { ours, peer };

/// Tables of times, each with its ratio to that of the fastest peer in its row.
class RatioReporter : public benchmark::BenchmarkReporter {
 public:
  void add_table(std::string title);

  /// Registers the benchmark TITLE/row/form in the last table. A call of `work` does `units` of it.
  void add(const std::string& row, const std::string& form, std::int64_t units,
           std::function<void()> work, Role role = Role::ours);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  /// Prints the tables, with the median of each benchmark's repetitions.
  void Finalize() override;

 private:
  struct Entry {
    std::string row;
    std::string form;
    std::int64_t units;
    Role role;
  };
  struct Table {
    std::string title;
    std::vector<Entry> entries{};

    std::string name_of(const std::string& row, const std::string& form) const;
  };

  void print(const Table& table);

  std::vector<Table> tables_;
  /// Nanoseconds a call, by benchmark.
  std::map<std::string, std::vector<double>> times_;
};

}  // namespace samebits::bench
