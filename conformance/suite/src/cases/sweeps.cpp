// sweep.PRIMITIVE.DTYPE: a backend against the reference, and that against Triton, on all indices.
// sweep.PRIMITIVE.DTYPE.sample: the same on the chunks where implementations tend to part ways.

#include <algorithm>
#include <memory>
#include <numeric>

#include "cases/catalogue.hpp"
#include "cases/primitive_case.hpp"
#include "sweep/inputs.hpp"
#include "sweep/sweep.hpp"

namespace samebits::conformance {
namespace {

using Chunks = std::vector<std::uint64_t>;

Chunks first_chunks(std::size_t count) {
  Chunks chunks(count);
  std::iota(chunks.begin(), chunks.end(), 0);
  return chunks;
}

/// A float32's chunk is its sign and two binades. These are a function's own edges.
Chunks edges_of_function(std::string_view name) {
  const auto is = [&](auto... parts) {
    return ((name.find(parts) != std::string_view::npos) || ...);
  };
  if (is(".exp", ".ex2")) {  // Results that leave 1, overflow, turn subnormal and vanish.
    return {0x33, 0x42, 0x43, 0xB3, 0xC2, 0xC3};
  }
  if (is(".sin", ".cos")) {  // Several turns, the change of reduction, and its hardest argument.
    return {0x41, 0x47, 0x6F, 0xC7};
  }
  if (is(".floor", ".ceil")) {  // The last fractions.
    return {0x4A, 0x4B, 0xCA};
  }
  if (is(".rcp")) {  // Subnormal results.
    return {0x7E};
  }
  if (is("narrow.float16")) {  // Half the smallest subnormal, the smallest normal, overflow.
    return {0x33, 0x38, 0x47};
  }
  return {};
}

Chunks sample_of(const Primitive& primitive) {
  const DType dtype = primitive.operand_dtype;
  if (const Draw draw = draw_of(primitive); draw != Draw::digits && draw != Draw::float32_power) {
    return first_chunks(primitive.operands == 3 ? kMultiplyAddShapes : kShapes);
  }
  if (dtype == DType::float16) {
    // Dividends at zero, the smallest normal, 1, the largest, infinity and NaN. All divisors.
    return {0x00, 0x04, 0x3C, 0x7B, 0x7C, 0x7E, 0x80, 0xFC};
  }
  // With either sign: zero and subnormals, 0.5 to 2, the largest, infinity and NaNs; also 2 to 8.
  // For words they are both ends of a uniform's range, and its middle, before and after the fold.
  Chunks chunks{0x00, 0x3F, 0x40, 0x7F, 0x80, 0xBF, 0xFF};
  const bool is_angle = primitive.name == "box_muller.cos" || primitive.name == "box_muller.sin";
  const Chunks quarter_turns{0x1F, 0x20, 0x5F, 0x60};
  std::ranges::copy(is_angle ? quarter_turns : edges_of_function(primitive.name),
                    std::back_inserter(chunks));
  std::ranges::sort(chunks);
  return chunks;
}

/// `which`, with the sweep as its work.
Case performing(Case which, const std::shared_ptr<Sweep>& sweep) {
  which.run = [sweep](const Trial& trial) { return sweep->run(trial); };
  which.cost = sweep->cost();
  which.shared_cost = sweep->shared_cost();
  return which;
}

Case sweep_case(const SweepRecording& recording, Chunks chunks, std::string_view suffix,
                Level level) {
  const auto sweep = std::make_shared<Sweep>(recording, std::move(chunks));
  Case bare = primitive_case("sweep", recording.primitive, suffix, {});
  bare.level = level;
  Case result = performing(bare, sweep);
  result.chunks = sweep->divisible_chunks();
  result.part = [bare, sweep](std::uint64_t first, std::uint64_t count) {
    return performing(bare, std::make_shared<Sweep>(sweep->part(first, count)));
  };
  result.join = [sweep](std::span<const reports::Part> parts) { return sweep->join(parts); };
  return result;
}

}  // namespace

void add_sweep_cases(std::vector<Case>& cases) {
  for (const SweepRecording& recording : sweep_recordings()) {
    const std::size_t chunks = recording.digests.size();
    if (chunks > 1) {
      cases.push_back(
          sweep_case(recording, sample_of(recording.primitive), ".sample", Level::full));
    }
    cases.push_back(sweep_case(recording, first_chunks(chunks), "",
                               chunks > 1 ? Level::exhaustive : Level::full));
  }
}

}  // namespace samebits::conformance
