#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace samebits::bench {

/// Tables of times, in which each row has its ratio to that of one column.
class RatioReporter : public benchmark::BenchmarkReporter {
 public:
  /// Starts a table. Times are divided into that of the form `baseline`, if a row has it.
  void add_table(std::string title, std::string baseline);

  /// Registers the benchmark TITLE/row/form in the last table. A call of `work` does `units` of it.
  void add(const std::string& row, const std::string& form, std::int64_t units,
           std::function<void()> work);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  /// Prints the tables, with the median of each benchmark's repetitions.
  void Finalize() override;

 private:
  struct Entry {
    std::string row;
    std::string form;
    std::int64_t units;
  };
  struct Table {
    std::string title;
    std::string baseline;
    std::vector<Entry> entries{};

    std::string name_of(const std::string& row, const std::string& form) const;
  };

  void print(const Table& table);

  std::vector<Table> tables_;
  /// Nanoseconds a call, by benchmark.
  std::map<std::string, std::vector<double>> times_;
};

}  // namespace samebits::bench
