#pragma once

// A port of some recipes, written from their definitions as a vendor would write it, with a place
// for each mistake that vendors make. It shares no code with the diagnosis or with the reference's
// Philox and layouts; only its exact maths functions are the reference's primitives.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "conformance/suite/wrapped_backend.hpp"

namespace samebits::conformance::corpus {

enum class Maths : std::uint8_t { gpu, libm, cheap_series };

/// The defaults make a sound port.
struct Quirks {
  bool signed_multiply32 = false;
  bool signed_multiply64 = false;
  /// Rounds that are left out.
  int missing_rounds = 0;
  std::function<std::uint64_t(std::uint64_t)> seed = std::identity{};
  std::function<std::uint64_t(std::uint64_t)> offset = std::identity{};
  /// The counter's low 64 bits, from its value at the start and the distance from there.
  std::function<std::uint64_t(std::uint64_t, std::uint64_t)> counter{};
  /// Which element's value an element of a tensor of some size gets. It may be beyond the end.
  std::function<std::uint64_t(std::uint64_t index, std::uint64_t count)> source{};
  std::array<int, 4> outputs{0, 1, 2, 3};
  /// In place of what was asked for.
  std::optional<std::uint64_t> block{};
  std::optional<std::uint64_t> resident_threads{};
  /// What 64-bit offsets select, whatever the release.
  std::optional<bool> philox4x64{};
  bool mantissa_uniform = false;
  Maths maths = Maths::gpu;
  /// Whether flaggems.uniform rounds its product and sum once.
  bool fuses = true;
  /// The elements that are stored, and the 32 bits that the others are cleared to, if any.
  std::function<bool(std::uint64_t index, std::uint64_t count)> stores{};
  std::optional<std::uint32_t> cleared_to{};
  /// A last change to each float32 value.
  std::function<float(float, std::uint64_t index)> finish{};

  /// In conj, the imaginary part from the input's.
  std::function<float(float)> negate = [](float x) { return -x; };
  /// In conj, the distance, in real numbers, to an element with this row-major index, given the
  /// distance that the strides say.
  std::function<std::int64_t(std::int64_t index, std::int64_t strided)> address{};
};

/// It has umulhi, Philox, conj on complex64, and most recipes in their default dtypes.
class Port final : public WrappedBackend {
 public:
  explicit Port(Quirks quirks)
      : WrappedBackend({.description = {"port"}}), quirks_(std::move(quirks)) {}

  void answer(const PrimitiveRequest& request, std::span<Output> results) override;
  void answer(const RecipeRequest& request, Output& out) override;
  void answer(const ConjRequest& request, Output& out) override;

 private:
  Quirks quirks_;
};

}  // namespace samebits::conformance::corpus
