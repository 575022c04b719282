#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "commands.hpp"
#include "interruption.hpp"
#include "samebits/reports/detail/output_file.hpp"
#include "samebits/reports/detail/text.hpp"

namespace samebits::cli {

void print(std::string_view text) {
  reports::OutputFile out("-");
  out.write(text);
  out.commit();
}

void complain(std::string_view message) {
  std::fprintf(stderr, "samebits: %s\n", reports::printable(message).c_str());
}

int execute(const PrintCommand& command) {
  print(command.text);
  return kExitPass;
}

}  // namespace samebits::cli

int main(int argc, char** argv) {
  namespace cli = samebits::cli;
  // A closed pipe or a file at its size limit is then a write that fails, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  cli::exit_on_interruption();
  try {
    return std::visit([](const auto& command) { return cli::execute(command); },
                      cli::parse_flags({argv + 1, argv + argc}));
  } catch (const std::bad_alloc&) {
    std::fputs("samebits: out of memory\n", stderr);
  } catch (const std::exception& error) {
    cli::complain(error.what());
  }
  return cli::kExitError;
}
