// The commands that serve other people's implementations.

#include "samebits/conformance/detail/foreign.hpp"

#include <fmt/core.h>

#include "commands.hpp"

namespace samebits::cli {

int execute(const ExportCommand& command) {
  const std::vector<conformance::Case> cases = conformance::select_cases(command.selection);
  const conformance::Exported exported = conformance::export_requests(cases, command.folder);
  print(
      fmt::format("{} requests for {} cases, with {:.1f} MB of inputs; {} cases need strides or "
                  "are too large\n",
                  exported.requests, exported.cases,
                  static_cast<double>(exported.input_bytes) / 1e6, cases.size() - exported.cases));
  return kExitPass;
}

int execute(const WorkerCommand& command) {
  conformance::serve_plugin(command.plugin);
  return kExitPass;
}

}  // namespace samebits::cli
