#include <unistd.h>

#include <cstdlib>

#include "commands.hpp"
#include "samebits/reports/output_file.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::cli {
namespace {

bool wants_colour() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  return ::isatty(STDOUT_FILENO) == 1 && std::getenv("NO_COLOR") == nullptr;
}

int exit_status(reports::Status verdict) {
  if (verdict == reports::Status::pass) {
    return kExitPass;
  }
  return verdict == reports::Status::fail ? kExitFail : kExitError;
}

}  // namespace

int deliver(const std::optional<std::string>& path, TerminalWriter text_of,
            const std::function<reports::Report()>& make) {
  // Opened first, so that a bad path does not cost a long run.
  std::optional<reports::OutputFile> file;
  if (path) {
    file.emplace(*path);
  }

  const reports::Report report = make();
  if (file) {
    file->write(reports::text_for_path(report, *path));
    file->commit();
  }
  if (path != "-") {
    print(text_of(report, wants_colour()));
  }
  for (const std::string& problem : report.problems) {
    complain(problem);
  }
  return exit_status(verdict_of(report));
}

}  // namespace samebits::cli
