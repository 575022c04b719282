// audit_soak [COUNT [FIRST]]: default live audits of sound samplers, each with a seed of its own.
// It prints every alarm, and fails if there is one.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <span>
#include <string>

#include "sound_samplers.hpp"

namespace samebits::conformance {
namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

int soak(std::size_t count, std::size_t first) {
  const std::vector<SoundSampler> samplers = sound_samplers();
  std::size_t alarms = 0;
  std::pair<double, std::string> slowest;
  for (std::size_t seed = first; seed < first + count; ++seed) {
    const SoundSampler& sound = samplers[seed % samplers.size()];
    const std::string name = fmt::format("{} in {}", sound.name, name_of(sound.dtype));
    const double start = cpu_seconds();
    const AuditResult audit =
        audit_sampler(sound.sampler, sound.law, {.dtypes = {sound.dtype}}, {.seed = seed});
    slowest = std::max(slowest, {cpu_seconds() - start, name});
    for (const AuditFinding& finding : audit.findings) {
      fmt::print("audit {}, {}: {}: {}\n", seed, name, finding.cause, finding.reason);
      ++alarms;
    }
  }
  fmt::print("{} audits of {} samplers, {} alarms, {:.0f} CPU-seconds; the slowest {:.2f} s, {}\n",
             count, std::min(count, samplers.size()), alarms, cpu_seconds(), slowest.first,
             slowest.second);
  return alarms == 0 ? 0 : 1;
}

}  // namespace
}  // namespace samebits::conformance

int main(int argc, char** argv) try {
  const std::span arguments(argv, argc);
  return samebits::conformance::soak(argc > 1 ? std::stoul(arguments[1]) : 1000,
                                     argc > 2 ? std::stoul(arguments[2]) : 0);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
