#include "samebits/gpu.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "samebits/detail/names.hpp"

namespace samebits {
namespace {

// Threads per SM follow the compute capability, as in PyTorch's torch/headeronly/macros/Macros.h.
constexpr int kTuring = 1024;    // 7.5
constexpr int kGraphics = 1536;  // 8.6, 8.9 and 12.0
constexpr int kCompute = 2048;   // 7.0, 8.0, 9.0 and 10.0

constexpr std::string_view kMeasured = "measured";
constexpr std::string_view kXla = "github.com/openxla/xla, xla/backends/gpu/target_config/specs";
constexpr std::string_view kVllm = "github.com/vllm-project/vllm/pull/53247";
constexpr std::string_view kTorchCodec = "device properties in TorchCodec's CUDA decoding tutorial";
// These give CUDA cores, of which an SM has 64 at capability 7.0 to 8.0 and 128 from 8.6 on.
constexpr std::string_view kGpuSpecs = "github.com/winston-zhang-orz/gpu-specs, specs.md";
constexpr std::string_view kProducts =
    "github.com/stillwater-sc/kpu-sim, docs/design/nvidia-gpu-products.md";
constexpr std::string_view kGeForce =
    "github.com/CYBIRD-D/How-to-Choose-your-LLM-Model-for-translation, Nvidia_GPU_Specification.md";
constexpr std::string_view kD2l =
    "Dive into Deep Learning, as in github.com/d2l-ai/d2l-vi/pull/2151";

constexpr std::array kGpus = std::to_array<NamedGpu>({
    {"v100", {80, kCompute}, kGpuSpecs},
    {"t4", {40, kTuring}, kGpuSpecs},
    {"a100", {108, kCompute}, kGpuSpecs},
    {"a10", {72, kGraphics}, kGpuSpecs},
    {"a10g", {80, kGraphics}, kTorchCodec},
    {"a40", {84, kGraphics}, kProducts},
    {"a6000", {84, kGraphics}, kXla},
    {"l4", {58, kGraphics}, kGpuSpecs},
    {"l40", {142, kGraphics}, kProducts},
    {"l40s", {142, kGraphics}, kGpuSpecs},
    {"h100-sxm", {132, kCompute}, kMeasured},
    {"h100-pcie", {114, kCompute}, kGpuSpecs},
    {"h100-nvl", {132, kCompute}, kVllm},
    {"h20", {78, kCompute}, kVllm},
    {"h200", {132, kCompute}, kMeasured},
    {"b200", {148, kCompute}, kXla},
    {"rtx-pro-6000", {188, kGraphics}, kXla},
    {"rtx2080ti", {68, kTuring}, kD2l},
    {"rtx3060", {28, kGraphics}, kGeForce},
    {"rtx3060ti", {38, kGraphics}, kGeForce},
    {"rtx3070", {46, kGraphics}, kGeForce},
    {"rtx3070ti", {48, kGraphics}, kGeForce},
    {"rtx3080-10gb", {68, kGraphics}, kGeForce},
    {"rtx3080-12gb", {70, kGraphics}, kGeForce},
    {"rtx3080ti", {80, kGraphics}, kGeForce},
    {"rtx3090", {82, kGraphics}, kGeForce},
    {"rtx3090ti", {84, kGraphics}, kGeForce},
    {"rtx4060", {24, kGraphics}, kGeForce},
    {"rtx4060ti", {34, kGraphics}, kGeForce},
    {"rtx4070", {46, kGraphics}, kGeForce},
    {"rtx4070-super", {56, kGraphics}, kGeForce},
    {"rtx4070ti", {60, kGraphics}, kGeForce},
    {"rtx4070ti-super", {66, kGraphics}, kGeForce},
    {"rtx4080", {76, kGraphics}, kGeForce},
    {"rtx4080-super", {80, kGraphics}, kGeForce},
    {"rtx4090", {128, kGraphics}, kGeForce},
    {"rtx4090d", {114, kGraphics}, kGeForce},
    {"rtx5060", {30, kGraphics}, kGeForce},
    {"rtx5060ti", {36, kGraphics}, kGeForce},
    {"rtx5070", {48, kGraphics}, kGeForce},
    {"rtx5070ti", {70, kGraphics}, kGeForce},
    {"rtx5080", {84, kGraphics}, kGeForce},
    {"rtx5090", {170, kGraphics}, kGeForce},
});

struct Alias {
  std::string_view key;
  std::string_view name;
};

/// What the driver, the clouds and people call some of them.
constexpr std::array kAliases = std::to_array<Alias>({
    {"v10016gb", "v100"},
    {"v10032gb", "v100"},
    {"v100sxm2", "v100"},
    {"v100pcie", "v100"},
    {"v100sxm216gb", "v100"},
    {"v100sxm232gb", "v100"},
    {"v100pcie16gb", "v100"},
    {"v100pcie32gb", "v100"},
    {"a10040gb", "a100"},
    {"a10080gb", "a100"},
    {"a100sxm", "a100"},
    {"a100sxm4", "a100"},
    {"a100pcie", "a100"},
    {"a100sxm40gb", "a100"},
    {"a100sxm80gb", "a100"},
    {"a100pcie80gb", "a100"},
    {"a100sxm440gb", "a100"},
    {"a100sxm480gb", "a100"},
    {"a100pcie40gb", "a100"},
    {"a10080gbpcie", "a100"},
    {"h100sxm5", "h100-sxm"},
    {"h100sxm80gb", "h100-sxm"},
    {"h100pcie80gb", "h100-pcie"},
    {"h10080gbhbm3", "h100-sxm"},
    {"h200sxm", "h200"},
    {"rtxa6000", "a6000"},
    {"rtxpro6000blackwellserveredition", "rtx-pro-6000"},
    {"rtxpro6000blackwellworkstationedition", "rtx-pro-6000"},
});

/// The letters, in lower case, and digits of `name`, less the brands in front.
/// A bare number is an RTX card.
std::string key_of(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') {
      key.push_back(static_cast<char>(c - 'A' + 'a'));
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      key.push_back(c);
    }
  }
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (key.starts_with(brand)) {
      key.erase(0, brand.size());
    }
  }
  if (!key.empty() && key.front() >= '0' && key.front() <= '9') {
    key.insert(0, "rtx");
  }
  return key;
}

}  // namespace

std::span<const NamedGpu> gpus() { return kGpus; }

Gpu gpu_named(std::string_view name) {
  const std::string key = key_of(name);
  std::vector<NamedGpu> sizes;
  for (const NamedGpu& row : kGpus) {
    const auto names_row = [&](const Alias& alias) {
      return alias.key == key && alias.name == row.name;
    };
    if (key_of(row.name) == key || std::ranges::any_of(kAliases, names_row)) {
      return row.gpu;
    }
    if (row.name.starts_with(key + "-")) {
      sizes.push_back(row);
    }
  }
  if (sizes.size() > 1) {
    throw std::invalid_argument("gpu " + in_quotes(name) + " comes in several sizes; choose from " +
                                joined(sizes, &NamedGpu::name));
  }
  throw std::invalid_argument("unknown gpu " + in_quotes(name) +
                              "; give sm-count and threads-per-sm, or choose from " +
                              joined(kGpus, &NamedGpu::name));
}

}  // namespace samebits
