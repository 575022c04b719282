#pragma once

// Each command's flags, and the function that carries it out and gives the exit status.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "samebits/conformance/audit.hpp"
#include "samebits/conformance/check.hpp"
#include "samebits/conformance/detail/case.hpp"
#include "samebits/conformance/detail/foreign.hpp"
#include "samebits/execution.hpp"
#include "samebits/recipe.hpp"
#include "samebits/reports/detail/diff.hpp"

namespace samebits::cli {

inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitError = 2;

/// What the commands that make a report have in common.
struct Reporting {
  std::vector<std::string> paths;
  std::optional<std::string> waivers;
  std::string command_line;
  /// Without --report, so that repeating a case keeps the report that led to it.
  std::string repeat_command;
};

struct RunCommand {
  std::vector<std::string> backends;
  std::string device;
  conformance::Selection selection;
  Execution execution;
  std::optional<conformance::Requirement> require;
  double timeout_seconds = conformance::kDefaultTimeoutSeconds;
  bool no_skips = false;
  std::optional<reports::Shard> shard;
  Reporting reporting;
};

struct GenerateCommand {
  std::string recipe;
  Parameters parameters;
  std::optional<std::string> slice;
  Execution execution;
  std::optional<std::string> output;
  bool hex = false;
  bool next_offset = false;
};

struct CheckCommand {
  std::string file;
  /// Or "conj".
  std::string recipe;
  Parameters parameters;
  std::optional<std::string> input;
  std::string input_tensor;
  conformance::CheckOptions options;
  Reporting reporting;
};

struct AuditCommand {
  std::vector<std::string> files;
  conformance::ReadOptions read;
  std::string distribution;
  Parameters parameters;
  conformance::AuditOptions options;
  /// A plug-in, in place of the files.
  std::optional<std::string> backend;
  double timeout_seconds = conformance::kDefaultTimeoutSeconds;
  std::optional<std::int64_t> sample_size;
  Reporting reporting;
};

struct ShowCommand {
  std::string file;
};

struct DiffCommand {
  std::string old_file;
  std::string new_file;
  reports::DiffOptions options;
  bool all = false;
};

struct MergeCommand {
  std::vector<std::string> files;
  std::vector<std::string> outputs;
};

struct ConvertCommand {
  std::string file;
  std::vector<std::string> outputs;
};

struct ListCommand {
  std::string what;
  conformance::Selection selection;
};

struct ExportCommand {
  std::string folder;
  conformance::Selection selection;
};

/// What `run` starts to load a plug-in.
struct WorkerCommand {
  std::string plugin;
};

/// --help or --version.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<RunCommand, GenerateCommand, CheckCommand, AuditCommand, ShowCommand,
                             DiffCommand, MergeCommand, ConvertCommand, ListCommand, ExportCommand,
                             WorkerCommand, PrintCommand>;

/// Throws std::invalid_argument naming the flag that is wrong.
Command parse_flags(const std::vector<std::string>& words);

/// The very program that is running, where the system can tell; otherwise the one on the PATH.
std::string this_program();

int execute(const RunCommand& command);
int execute(const GenerateCommand& command);
int execute(const CheckCommand& command);
int execute(const AuditCommand& command);
int execute(const ShowCommand& command);
int execute(const DiffCommand& command);
int execute(const MergeCommand& command);
int execute(const ConvertCommand& command);
int execute(const ListCommand& command);
int execute(const ExportCommand& command);
int execute(const WorkerCommand& command);
int execute(const PrintCommand& command);

int exit_status(reports::Status verdict);

/// Writes a report to each path, prints it unless one is "-", and gives the exit status.
int deliver(std::span<const std::string> paths, const reports::Report& report);

/// Is shown the report so far.
using Observer = std::function<void(const reports::Report&)>;
using MakeReport = std::function<reports::Report(const Observer&)>;

/// The same for a report yet to be made. An interruption delivers the last one that was observed.
int deliver(const Reporting& reporting, Execution execution, const MakeReport& make);

std::optional<reports::WaiverFile> waivers_of(const Reporting& reporting);
/// Applies the waivers, and gives each case the command that repeats it, as run() does itself.
MakeReport for_check_or_audit(const Reporting& reporting, MakeReport make);

/// Writes all of `text` to standard output, or throws.
void print(std::string_view text);
/// One line on standard error.
void complain(std::string_view message);

}  // namespace samebits::cli
