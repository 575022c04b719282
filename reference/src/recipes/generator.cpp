#include "samebits/generator.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "recipes/row.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/detail/torch_release.hpp"
#include "samebits/fill.hpp"

namespace samebits {
namespace {

constexpr std::size_t kWordBytes = 8;

std::uint64_t little_endian(std::span<const std::uint8_t> bytes) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    word |= std::uint64_t{bytes[i]} << (8 * i);
  }
  return word;
}

void supply(Parameters& parameters, const std::string& name, const Value& value) {
  if (!parameters.emplace(name, value).second) {
    throw std::invalid_argument(name + " comes from the generator and cannot be given to a call");
  }
}

}  // namespace

Generator::Generator(std::uint64_t seed, std::optional<Gpu> gpu, std::string_view torch)
    : state_{seed, 0}, gpu_(gpu), torch_(torch.empty() ? "" : detail::torch_release(torch)) {}

void Generator::set_state(State state) {
  if (state.offset % 4 != 0) {
    reject("offset", "a multiple of 4", state.offset);
  }
  state_ = state;
}

std::array<std::uint8_t, 16> Generator::get_rng_state() const {
  std::array<std::uint8_t, 16> bytes{};
  for (std::size_t i = 0; i < kWordBytes; ++i) {
    bytes[i] = static_cast<std::uint8_t>(state_.seed >> (8 * i));
    bytes[kWordBytes + i] = static_cast<std::uint8_t>(state_.offset >> (8 * i));
  }
  return bytes;
}

void Generator::set_rng_state(std::span<const std::uint8_t> bytes) {
  if (bytes.size() != kWordBytes && bytes.size() != 2 * kWordBytes) {
    throw std::invalid_argument(
        "a CUDA generator's state has 16 bytes, or 8 for a seed alone, not " +
        std::to_string(bytes.size()));
  }
  set_state({little_endian(bytes.first(kWordBytes)), little_endian(bytes.subspan(kWordBytes))});
}

Generator::State Generator::reserve(std::uint64_t increment) {
  return std::exchange(state_, {state_.seed, state_.offset + (increment + 3) / 4 * 4});
}

Recipe Generator::next(std::string_view recipe, Parameters parameters) {
  const auto takes = [recipe](const detail::Setting& setting) {
    return std::ranges::count(own_parameters(recipe_row(recipe)), setting.name, &Parameter::name) >
           0;
  };
  supply(parameters, "seed", state_.seed);
  supply(parameters, "offset", state_.offset);
  if (gpu_ && takes(detail::kGpuSetting)) {
    supply(parameters, "sm-count", gpu_->sm_count);
    supply(parameters, "threads-per-sm", gpu_->threads_per_sm);
  }
  if (!torch_.empty() && takes(detail::kTorchSetting)) {
    supply(parameters, "torch", torch_);
  }
  Recipe drawn(recipe, parameters);
  if (!drawn.next_offset()) {
    throw std::invalid_argument(std::string(recipe) +
                                " does not draw from PyTorch's generator; give it a seed and an "
                                "offset, which reserve() provides");
  }
  state_.offset = *drawn.next_offset();
  return drawn;
}

void Generator::fill(const View& out, std::string_view recipe, Parameters parameters,
                     Execution execution) {
  fill(out, recipe, std::move(parameters), Inputs{}, execution);
}

void Generator::fill(const View& out, std::string_view recipe, Parameters parameters,
                     const Inputs& inputs, Execution execution) {
  Generator advanced = *this;
  samebits::fill(out,
                 advanced.next(recipe, detail::parameters_for(out, recipe, std::move(parameters))),
                 inputs, execution);
  *this = advanced;
}

}  // namespace samebits
