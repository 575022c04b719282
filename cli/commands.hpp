#pragma once

// Each command's flags, and the function that carries it out and gives the exit status.

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "samebits/conformance/audit.hpp"
#include "samebits/conformance/case.hpp"
#include "samebits/conformance/check.hpp"
#include "samebits/conformance/foreign.hpp"
#include "samebits/execution.hpp"
#include "samebits/recipe.hpp"

namespace samebits::cli {

inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitError = 2;

struct RunCommand {
  std::vector<std::string> backends;
  std::string device;
  conformance::Selection selection;
  Execution execution;
  std::optional<conformance::Requirement> require;
  double timeout_seconds = conformance::kDefaultTimeoutSeconds;
  bool no_skips = false;
  std::optional<std::string> report;
  std::string command_line;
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
  std::optional<std::string> report;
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
  std::optional<std::string> report;
  std::string command_line;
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

using Command = std::variant<RunCommand, GenerateCommand, CheckCommand, AuditCommand, ListCommand,
                             ExportCommand, WorkerCommand, PrintCommand>;

/// Throws std::invalid_argument naming the flag that is wrong.
Command parse_flags(const std::vector<std::string>& words);

/// The very program that is running, where the system can tell; otherwise the one on the PATH.
std::string this_program();

int execute(const RunCommand& command);
int execute(const GenerateCommand& command);
int execute(const CheckCommand& command);
int execute(const AuditCommand& command);
int execute(const ListCommand& command);
int execute(const ExportCommand& command);
int execute(const WorkerCommand& command);
int execute(const PrintCommand& command);

using TerminalWriter = std::string (*)(const reports::Report&, bool colour);

/// Makes a report, prints it, writes it to `path` if there is one, and gives the exit status.
int deliver(const std::optional<std::string>& path, TerminalWriter text_of,
            const std::function<reports::Report()>& make);

/// Writes all of `text` to standard output, or throws.
void print(std::string_view text);
/// One line on standard error.
void complain(std::string_view message);

}  // namespace samebits::cli
