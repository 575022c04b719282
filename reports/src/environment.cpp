#include "samebits/reports/detail/environment.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <thread>

#include "samebits/version.hpp"

namespace samebits::reports {
namespace {

/// The rest of the first line of a file that starts with `key`, after its colon.
std::string field_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    if (line.starts_with(key) && colon != std::string::npos) {
      return line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()));
    }
  }
  return {};
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &utc))};
}

}  // namespace

Environment describe_host(Execution execution, std::string command_line) {
  utsname system{};
  ::uname(&system);
  const std::string model = field_of("/proc/cpuinfo", "model name");
  return {std::string(version()),
          std::move(command_line),
          utc_now(),
          fmt::format("{} {}", system.sysname, system.machine),
          model.empty() ? system.machine : model,
          std::string(name_of(resolve(execution.target))),
          execution.threads > 0 ? execution.threads : std::thread::hardware_concurrency(),
          SAMEBITS_COMPILER};
}

}  // namespace samebits::reports
