#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "samebits/execution.hpp"
#include "samebits/gpu.hpp"
#include "samebits/recipe.hpp"
#include "samebits/view.hpp"

namespace samebits {

/// PyTorch's CUDA generator, which FlagGems draws from too: a seed, and an offset that each call
/// moves on. A call that throws leaves it unchanged. It is a plain value, with no lock.
///
///     Generator generator(1234, "a100");        // torch.manual_seed(1234)
///     generator.fill(weights, "torch.normal");  // weights.normal_()
///     generator.fill(noise, "torch.uniform", {{"low", -1}, {"high", 1}});
class Generator {
 public:
  struct State {
    std::uint64_t seed = 0;
    /// A multiple of 4.
    std::uint64_t offset = 0;

    friend bool operator==(State, State) = default;
  };

  /// `torch` is PyTorch's version, such as "2.11". With no GPU or no version, the calls whose
  /// result would depend on one throw.
  explicit Generator(std::uint64_t seed, std::optional<Gpu> gpu = std::nullopt,
                     std::string_view torch = {});
  Generator(std::uint64_t seed, std::string_view gpu, std::string_view torch = {})
      : Generator(seed, gpu_named(gpu), torch) {}

  std::uint64_t seed() const { return state_.seed; }
  std::uint64_t offset() const { return state_.offset; }
  std::optional<Gpu> gpu() const { return gpu_; }
  /// The release, such as "2.11" for "2.11.0+cu130". Empty if none was named.
  std::string_view torch() const { return torch_; }

  State state() const { return state_; }
  /// Throws std::invalid_argument unless the offset is a multiple of 4.
  void set_state(State state);

  /// The bytes of torch.cuda.get_rng_state().
  std::array<std::uint8_t, 16> get_rng_state() const;
  /// Takes what torch.cuda.set_rng_state() does: those 16 bytes, or the 8 of a seed alone.
  void set_rng_state(std::span<const std::uint8_t> bytes);

  /// For a kernel of your own: returns the state, and adds `increment` to the offset, rounded up
  /// to a multiple of 4. The offset wraps at 2^64.
  State reserve(std::uint64_t increment);

  /// The tensor that a `torch.*` or `flaggems.*` call draws next. Nothing is computed yet, so this
  /// also skips a call cheaply. The generator supplies the seed, the offset, the GPU and the
  /// release.
  Recipe next(std::string_view recipe, Parameters parameters);

  /// Draws the next tensor into `out`, which gives the dtype and the shape.
  void fill(const View& out, std::string_view recipe, Parameters parameters = {},
            Execution execution = {});
  void fill(const View& out, std::string_view recipe, Parameters parameters, const Inputs& inputs,
            Execution execution = {});

 private:
  State state_;
  std::optional<Gpu> gpu_;
  std::string_view torch_;
};

}  // namespace samebits
