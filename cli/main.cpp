#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <new>

#include "commands.hpp"
#include "interruption.hpp"
#include "samebits/reports/detail/output_file.hpp"
#include "samebits/reports/detail/text.hpp"
#include "samebits/version.hpp"
#include "stale_reports.hpp"

namespace samebits::cli {
namespace {

constexpr const char* kFooter = R"(Exit status:
  0                           Nothing went wrong
  1                           A case failed
  2                           Bad usage or input, an error, or an interruption

Environment:
  SAMEBITS_PYTHON             The Python of the backends triton and torch (default: python3)
  TMPDIR                      Where inputs such as pipes and text are copied (default: /tmp)
  NO_COLOR                    Unless it is empty, no colour on a terminal)";

/// The next file to be opened would take the number of a closed stream, and so get its text.
/// Reading such an input or writing such an output still fails, and messages are dropped.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) {
      ::open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
    }
  }
}

int run_program(Words words) {
  const Parser program("samebits", "The bits of GPU random kernels, on any CPU.",
                       std::string("samebits ").append(version()));
  add_run(program, words);
  add_generate(program);
  add_check(program, words);
  add_identify(program, words);
  add_audit(program, words);
  add_report(program, words);
  add_attention(program);
  add_list(program);
  add_export(program);
  add_worker(program);
  program.footer(kFooter);

  try {
    const Action action = program.parse(words);
    if (!program.was_given("--report")) {
      admit_interruptions();
    }
    return action();
  } catch (const std::exception&) {
    withdraw_stale_reports(words);  // A command that has written its reports throws nothing.
    throw;
  }
}

}  // namespace

std::string this_program() {
  std::error_code unknown;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", unknown);
  return unknown ? "samebits" : path;
}

void print(std::string_view text) {
  reports::OutputFile out("-");
  out.write(text);
  out.commit();
}

void complain(std::string_view message) {
  std::fprintf(stderr, "samebits: %s\n", reports::printable(message).c_str());
}

void complain_of_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    std::fputs("samebits: out of memory\n", stderr);
  } catch (const std::exception& error) {
    complain(error.what());
  }
}

}  // namespace samebits::cli

int main(int argc, char** argv) {
  namespace cli = samebits::cli;
  cli::hold_interruptions();
  // A closed pipe or a file at its size limit is then a write that fails, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  cli::occupy_closed_streams();
  // A destructor can run out of memory too, as that of a JSON document does.
  std::set_terminate([] {
    if (std::current_exception()) {
      cli::complain_of_exception();
      std::_Exit(cli::kExitError);
    }
    std::abort();
  });
  try {
    return cli::run_program(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception&) {
    cli::complain_of_exception();
  }
  return cli::kExitError;
}
