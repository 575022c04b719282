#pragma once

// What a recipe comes down to: plain data, which the reference and the CUDA kernels both execute.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "samebits/curand.hpp"
#include "samebits/detail/memo.hpp"
#include "samebits/detail/region.hpp"
#include "samebits/detail/samplers.hpp"
#include "samebits/detail/transform.hpp"
#include "samebits/dtype.hpp"
#include "samebits/philox.hpp"
#include "samebits/view.hpp"

namespace samebits::detail {

/// The numbers from `least` to `greatest`.
struct Limits {
  double least;
  double greatest;

  constexpr bool admit(double number) const { return least <= number && number <= greatest; }
};

/// One of the tensors that a recipe reads.
struct Input {
  /// Broadcast to the recipe's shape.
  ConstView view;
  /// The dimensions along which the element changes, merged where they can be, with the least step
  /// first. By them an index of the stream finds its element.
  std::vector<Axis> axes;
  /// None if an element may be anything, even a NaN.
  std::optional<Limits> limits;

  /// Below this index of the stream, an element's place is its index.
  std::uint64_t packed_count() const {
    const bool is_packed = axes.size() == 1 && axes[0].step == 1 && axes[0].stride == 1;
    return is_packed ? static_cast<std::uint64_t>(axes[0].extent) : 0;
  }

  /// Null unless the stream's first `count` values have aligned `Real`s that lie side by side.
  template <typename Real>
  const Real* packed(std::uint64_t count) const {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(view.data()) % sizeof(Real) == 0;
    return view.dtype() == dtype_of<Real> && is_aligned && count <= packed_count()
               ? static_cast<const Real*>(view.data())
               : nullptr;
  }
};

/// What every kind of plan says of the tensor that it fills.
struct Tensor {
  /// The type of one value. A complex element is `parts` = 2 consecutive values.
  DType dtype = DType::float32;
  int parts = 1;
  /// Element (i, j, ...) is element i·steps[0] + j·steps[1] + ... of the stream.
  Dims steps{};
  /// In the row's order. Empty until with_inputs() supplies them.
  std::vector<Input> inputs{};
  std::shared_ptr<const void> owner_of_inputs{};
};

/// The counter of the block that a lane draws at a step. Below, n = step·lanes + lane.
enum class CounterRule : std::uint8_t {
  /// (low half of offset + n, high half of offset, 0, 0): the low word does not carry.
  low_word,
  /// offset + n in the counter's low 64 bits.
  carried,
  /// offset + step in the counter's low 64 bits and the lane in its high 64 bits, as in cuRAND.
  subsequence,
  /// As low_word, with n = lane: every step draws the first one's blocks again.
  one_step,
  /// As low_word, with n = 4(ceil(step / 2)·lanes + lane): steps 2k - 1 and 2k draw the same.
  paired_steps,
};

/// Whether the counter's high word stays that of the offset.
constexpr bool wraps(CounterRule rule) {
  return rule != CounterRule::carried && rule != CounterRule::subsequence;
}

constexpr bool repeats_blocks(CounterRule rule) { return rule >= CounterRule::one_step; }

/// Maps an index to a counter and an output.
///
/// Values are dealt to `lanes` lanes in turn, `run` at a time. Each lane draws one block a step
/// and uses its first `outputs` outputs in order: 1, 2 or 4. `run` is 1, 2 or a multiple of
/// `outputs`.
struct Layout {
  CounterRule rule = CounterRule::carried;
  std::uint64_t offset = 0;
  /// Below 2^31.
  std::uint64_t lanes = 1;
  std::uint32_t run = 4;
  std::uint32_t outputs = 4;
  /// Values dealt before the first one that is kept. Below 2^62.
  std::uint64_t skip = 0;
  /// Each value that is dealt serves this many indices in a row, as a channel's mask does in
  /// feature dropout. It is above 1 only for a transform with inputs.
  std::uint64_t repeat = 1;
};

/// Values `first` to `first + count - 1` of the stream, which are values 0 on of `layout`.
struct Piece {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Layout layout;
};

struct Variation;

/// Each value is a function of one Philox block, so it costs only itself.
struct BlockPlan : Tensor {
  /// For Philox4x32, the two halves of the key; for Philox4x64, its first word.
  std::uint64_t seed = 0;
  int rounds = kDefaultRounds;
  Transform transform;
  /// In order, without gaps. More than one only where upstream splits a huge tensor.
  std::vector<Piece> pieces;
  /// Null in every recipe that has a name.
  std::shared_ptr<const Variation> variation{};
};

/// How a kernel of attention deals Philox's blocks over a tile of its matrix.
enum class TileRule : std::uint8_t {
  /// Tiles of 16 rows by 32 columns. An element is a byte of a block.
  flash,
  /// Tiles of 16 rows by 16 columns. An element is a half-word of a block.
  cudnn,
};

/// A mask over a stack of row-major matrices, one for each head. An element's counter, and the bits
/// that it takes from that block, follow from its head, row and column, so it costs only itself.
struct TilePlan : Tensor {
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  int rounds = 7;
  TileRule rule = TileRule::flash;
  std::uint64_t rows = 1;
  std::uint64_t columns = 1;
  /// An element is 1 where its bits are at most this, else 0.
  std::uint32_t threshold = 0;
};

/// Each lane is a thread of the GPU's with a cuRAND state, from which it draws its values in turn.
/// A value costs its lane so far.
///
/// The stream is cut into tiles of `depth` rows of `width` values. Each column of a tile is a lane,
/// and lane n starts at word `offset` of subsequence n.
struct LanePlan : Tensor {
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  LaneSampler sampler;
  std::uint64_t width = 1;
  std::uint64_t depth = 1;
};

/// Where threads without a fixed appetite had got to, so that the next call can go on.
struct Bookmark {
  std::uint64_t index = 0;
  std::vector<curand::State> states;
};

/// Each of `threads` threads has a state of cuRAND's, of either generator, and draws from it. The
/// values are dealt to them in turn, `run` at a time. A value costs a skip ahead, or for
/// CurandPoisson its thread so far.
struct StatePlan : Tensor {
  curand::Generator generator = curand::Generator::philox;
  std::uint64_t seed = 0;
  /// Thread n starts in subsequence `subsequence` + n, at word `offset` + `spent[n]`.
  std::uint64_t subsequence = 0;
  std::uint64_t offset = 0;
  /// Empty for none.
  std::vector<std::uint64_t> spent{};
  std::uint64_t threads = 1;
  std::uint64_t run = 1;
  /// It is dealt the first run, of which `skip` values are not kept.
  std::uint64_t first_thread = 0;
  std::uint64_t skip = 0;
  StateFunction function{};
  Memo<Bookmark> bookmark{};
};

/// A function reads `words` words of a state, which are its block, for `values` values.
struct Appetite {
  unsigned words;
  unsigned values;
};

template <typename Function>
constexpr Appetite appetite_of() {
  const unsigned values = Function::kTraits.variate == Variate::curand_pair ? 2 : 1;
  const bool is_wide =
      Function::kTraits.variate != Variate::word && sizeof(typename Function::Real) == 8;
  return {is_wide ? 2 * values : values, values};
}

/// The values are one function of the inputs and of other recipes' outputs. Any value costs them
/// all, so the first call computes the tensor, and the recipe keeps it for the next.
struct WholePlan : Tensor {
  std::uint64_t count = 0;
  /// Rows of so many values do not depend on each other.
  std::uint64_t row_length = 0;
  std::vector<Recipe> sources;
  WholeFunction function;
  Memo<std::vector<std::uint64_t>> memo{};
};

using Plan = std::variant<BlockPlan, TilePlan, LanePlan, StatePlan, WholePlan>;

const Plan& plan_of(const Recipe& recipe);
Recipe with_plan(const Recipe& recipe, Plan plan);

Tensor& tensor_of(Plan& plan);
const Tensor& tensor_of(const Recipe& recipe);

inline bool has_block_plan(const Recipe& recipe) {
  return std::holds_alternative<BlockPlan>(plan_of(recipe));
}

inline bool has_whole_plan(const Recipe& recipe) {
  return std::holds_alternative<WholePlan>(plan_of(recipe));
}

/// Throws std::bad_variant_access unless has_block_plan().
inline const BlockPlan& block_plan_of(const Recipe& recipe) {
  return std::get<BlockPlan>(plan_of(recipe));
}

bool uses_philox4x64(const BlockPlan& plan);

/// A piece's share of a range of the stream.
struct Window {
  const Layout* layout;
  /// Values `first` to `last - 1` of the layout, counting those that it skips.
  std::uint64_t first;
  std::uint64_t last;
  /// The stream's index of value `first`.
  std::uint64_t position;
};

/// The piece that has value `index` of the stream.
inline auto piece_at(const BlockPlan& plan, std::uint64_t index) {
  return std::ranges::partition_point(
      plan.pieces, [&](const Piece& before) { return before.first + before.count <= index; });
}

/// Calls `visit(Window)` for each piece that has some of the values `first` to `last - 1`.
template <typename Visit>
void for_each_window(const BlockPlan& plan, std::uint64_t first, std::uint64_t last, Visit visit) {
  for (auto piece = piece_at(plan, first); first < last; ++piece) {
    const std::uint64_t count = std::min(last, piece->first + piece->count) - first;
    const std::uint64_t start = first - piece->first + piece->layout.skip;
    visit(Window{&piece->layout, start, start + count, first});
    first += count;
  }
}

}  // namespace samebits::detail
