#include "inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "samebits/detail/names.hpp"

namespace samebits::cli {

void protect_inputs(const Reporting& reporting, std::vector<std::string> inputs) {
  inputs.push_back(reporting.waivers.value_or(""));
  for (const std::string& path : reporting.paths) {
    std::error_code missing;
    const auto is_same = [&](const std::string& input) {
      return std::filesystem::equivalent(path, input, missing);
    };
    // In `audit --report *.npy`, the first array is no input at all.
    const bool is_array = path.ends_with(".npy") || path.ends_with(".safetensors");
    if (std::filesystem::is_regular_file(path, missing) &&
        (is_array || std::ranges::any_of(inputs, is_same))) {
      throw std::invalid_argument(std::string("--report would overwrite ")
                                      .append(in_quotes(path))
                                      .append("; name another file, such as report.json"));
    }
  }
}

}  // namespace samebits::cli
