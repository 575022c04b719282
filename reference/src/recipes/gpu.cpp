#include "samebits/gpu.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "samebits/detail/gpu_size.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/wording.hpp"

namespace samebits {
namespace {

/// Threads per SM follow the compute capability, as in PyTorch's torch/headeronly/macros/Macros.h.
constexpr NamedGpu card(std::string_view name, int sm_count, int capability,
                        std::string_view source) {
  const bool is_graphics = (capability >= 86 && capability <= 89) || capability == 120;
  const int threads_per_sm = is_graphics ? 1536 : 2048;
  return {name, {sm_count, capability == 75 ? 1024 : threads_per_sm}, source, capability};
}

constexpr std::string_view kMeasured = "measured";

// Listings: what a program printed when it asked the driver about the card.
constexpr std::string_view kXla = "github.com/openxla/xla, xla/backends/gpu/target_config/specs";
constexpr std::string_view kClpeak = "clpeak's logs in github.com/krrishnarraj/clpeak at 063804c";
constexpr std::string_view kIts5q = "hashcat's logs in github.com/its5Q/hashcat-benchmarks";
constexpr std::string_view kDosoos = "hashcat's logs in github.com/dosoos/hashcat_speeds";
constexpr std::string_view kPhcs = "hashcat's logs in github.com/PHCS-gh/Hashcat-benchmark";
constexpr std::string_view kWhitefight =
    "hashcat's log in github.com/whitefight18/hashcat_benchmark";
constexpr std::string_view kTnangel = "hashcat's log in github.com/tnAnGel/HashCat-Benchmark";
constexpr std::string_view kDeepSeek = "PyTorch's trace in github.com/deepseek-ai/profile-data";
constexpr std::string_view kFluidX3d =
    "OpenCL's listing in github.com/ProjectPhysX/FluidX3D/issues/8";
constexpr std::string_view kBlender = "Blender's listing in github.com/mifth/mifthtools/issues/34";
constexpr std::string_view kOrinGist =
    "deviceQuery in gist.github.com/atinfinity/8cede915acda05d0ff427c09604735dd";
constexpr std::string_view kTorchCodec = "device properties in TorchCodec's CUDA decoding tutorial";
constexpr std::string_view kDeviceQuery = "deviceQuery's output in a public repository";
constexpr std::string_view kHashcat = "hashcat's log in a public repository";
constexpr std::string_view kTorch = "PyTorch's device properties in a public repository";

// What people wrote down, for the cards of which no listing was found.
constexpr std::string_view kReports = "several users' reports of their own runs";
constexpr std::string_view kVllm = "github.com/vllm-project/vllm/pull/53247";
constexpr std::string_view kGeForce =
    "github.com/CYBIRD-D/How-to-Choose-your-LLM-Model-for-translation, Nvidia_GPU_Specification.md";

/// A diagnosis advises the first card of the size that it has found.
constexpr std::array kGpus = std::to_array<NamedGpu>({
    card("v100", 80, 70, kClpeak),
    card("t4", 40, 75, kClpeak),
    card("a100", 108, 80, kClpeak),
    card("a800", 108, 80, kDosoos),
    card("a30", 56, 80, kFluidX3d),
    card("a10", 72, 86, kDeviceQuery),
    card("a10g", 80, 86, kTorchCodec),
    card("a40", 84, 86, kHashcat),
    card("a4000", 48, 86, kIts5q),
    card("a5000", 64, 86, kTorch),
    card("a6000", 84, 86, kXla),
    card("l4", 58, 89, kHashcat),
    card("l20", 92, 89, kReports),
    card("l40", 142, 89, kHashcat),
    card("l40s", 142, 89, kHashcat),
    card("h100-sxm", 132, 90, kMeasured),
    card("h100-pcie", 114, 90, kDosoos),
    card("h100-nvl", 132, 90, kVllm),
    card("h800", 132, 90, kDeepSeek),
    card("h800-pcie", 114, 90, kReports),
    card("h20", 78, 90, kVllm),
    card("h200", 132, 90, kMeasured),
    card("h200-nvl", 132, 90, kReports),
    card("gh200", 132, 90, kDeviceQuery),
    card("b200", 148, 100, kXla),
    card("b300", 148, 103, kXla),
    card("gb200", 152, 100, kXla),
    card("gb300", 152, 103, kXla),
    card("rtx6000-ada", 142, 89, kDosoos),
    card("rtx-pro-6000", 188, 120, kXla),
    // The driver calls every Jetson Orin "Orin", and one module is listed with different sizes.
    card("orin-4sm", 4, 87, kDeviceQuery),
    card("orin-8sm", 8, 87, kOrinGist),
    card("orin-16sm", 16, 87, kDeviceQuery),
    card("gtx1050ti", 6, 61, kPhcs),
    card("gtx1650", 14, 75, kIts5q),
    card("gtx1650ti", 16, 75, kWhitefight),
    card("gtx1660", 22, 75, kIts5q),
    card("gtx1660-super", 22, 75, kIts5q),
    card("gtx1660ti", 24, 75, kClpeak),
    card("rtx2060-6gb", 30, 75, kPhcs),
    card("rtx2060-12gb", 34, 75, kPhcs),
    card("rtx2060-super", 34, 75, kIts5q),
    card("rtx2070", 36, 75, kTnangel),
    card("rtx2070-super", 40, 75, kBlender),
    card("rtx2080", 46, 75, kClpeak),
    card("rtx2080-super", 48, 75, kClpeak),
    card("rtx2080ti", 68, 75, kClpeak),
    card("titan-rtx", 72, 75, kDosoos),
    card("rtx3060", 28, 86, kIts5q),
    card("rtx3060ti", 38, 86, kIts5q),
    card("rtx3070", 46, 86, kIts5q),
    card("rtx3070ti", 48, 86, kPhcs),
    card("rtx3080-10gb", 68, 86, kIts5q),
    card("rtx3080-12gb", 70, 86, kGeForce),
    card("rtx3080ti", 80, 86, kIts5q),
    card("rtx3090", 82, 86, kIts5q),
    card("rtx3090ti", 84, 86, kTorch),
    card("rtx4060", 24, 89, kDosoos),
    card("rtx4060ti", 34, 89, kIts5q),
    card("rtx4070", 46, 89, kIts5q),
    card("rtx4070-super", 56, 89, kIts5q),
    card("rtx4070ti", 60, 89, kGeForce),
    card("rtx4070ti-super", 66, 89, kIts5q),
    card("rtx4080", 76, 89, kDosoos),
    card("rtx4080-super", 80, 89, kIts5q),
    card("rtx4090", 128, 89, kDosoos),
    card("rtx4090d", 114, 89, kGeForce),
    card("rtx5060", 30, 120, kGeForce),
    card("rtx5060ti", 36, 120, kDosoos),
    card("rtx5070", 48, 120, kDosoos),
    card("rtx5070ti", 70, 120, kDosoos),
    card("rtx5080", 84, 120, kDosoos),
    card("rtx5090", 170, 120, kDosoos),
});

struct Alias {
  std::string_view key;
  std::string_view name;
};

/// What the driver, the clouds and people call some of them. The driver's names are listed in the
/// README of github.com/NVIDIA/open-gpu-kernel-modules.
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
    {"a80040gb", "a800"},
    {"a80080gb", "a800"},
    {"a80040gbactive", "a800"},
    {"a80080gbpcie", "a800"},
    {"a80080gbpcielc", "a800"},
    {"a800sxm440gb", "a800"},
    {"a800sxm480gb", "a800"},
    {"h100sxm5", "h100-sxm"},
    {"h100sxm80gb", "h100-sxm"},
    {"h100pcie80gb", "h100-pcie"},
    {"h10080gbhbm3", "h100-sxm"},
    {"h200sxm", "h200"},
    {"h800sxm", "h800"},
    {"gh200120gb", "gh200"},
    {"gh200480gb", "gh200"},
    {"gh200144ghbm3e", "gh200"},
    {"b300sxm6ac", "b300"},
    {"rtxa4000", "a4000"},
    {"rtxa5000", "a5000"},
    {"rtxa6000", "a6000"},
    {"rtx6000adageneration", "rtx6000-ada"},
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
  for (const std::string_view brand : {"nvidia", "geforce", "tesla", "jetson"}) {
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

std::uint64_t detail::resident_threads(Gpu gpu) {
  return kThreadsPerBlock * gpu.sm_count * (gpu.threads_per_sm / kThreadsPerBlock);
}

std::uint64_t detail::fewest_resident_threads() {
  static const std::uint64_t fewest =
      resident_threads(std::ranges::min(kGpus, {}, [](const NamedGpu& row) {
                         return resident_threads(row.gpu);
                       }).gpu);
  return fewest;
}

Gpu gpu_named(std::string_view name) { return detail::gpu_row(name).gpu; }

const NamedGpu& detail::gpu_row(std::string_view name) {
  const std::string key = key_of(name);
  const std::string family = key.find("orin") == std::string::npos ? key : "orin";
  std::vector<NamedGpu> sizes;
  for (const NamedGpu& row : kGpus) {
    const auto names_row = [&](const Alias& alias) {
      return alias.key == key && alias.name == row.name;
    };
    if (key_of(row.name) == key || std::ranges::any_of(kAliases, names_row)) {
      return row;
    }
    // A SUPER card has a name of its own in the driver, and is no size of the plain one.
    if (row.name.starts_with(family + "-") && !row.name.ends_with("-super")) {
      sizes.push_back(row);
    }
  }
  if (sizes.size() > 1) {
    throw std::invalid_argument("gpu " + in_quotes(name) + " comes in several sizes; choose from " +
                                joined(sizes, &NamedGpu::name));
  }
  throw detail::ParameterError("unknown gpu " + in_quotes(name) + "; give " +
                               detail::spelled("sm-count and threads-per-sm") +
                               ", or choose from " + joined(kGpus, &NamedGpu::name));
}

}  // namespace samebits
