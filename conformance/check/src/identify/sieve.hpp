#pragma once

// Trying billions of seeds and offsets for one stream.
//
// Philox is run on a batch for the most telling value, and a table of its words' leading bits says
// which of the batch can give it. Only those go on to the next value, so a guess costs little more
// than one block.

#include <span>
#include <vector>

#include "identify/cells.hpp"

namespace samebits::conformance::inference {

struct SeedAndOffset {
  std::uint64_t seed;
  std::uint64_t offset;
};

class Sieve {
 public:
  static constexpr std::size_t kBatch = 2048;

  /// Whether the stream's key is its seed, and its variate is one that a sieve can test.
  static bool suits(const Recipe& stream);

  Sieve(Recipe stream, const Formula& formula, const std::vector<Clue>& clues);

  /// Minus the logarithm of the chance that a wrong guess gets through.
  double bits() const { return bits_; }
  /// The offsets that differ are this far apart.
  std::uint64_t offset_step() const { return offset_step_; }

  /// Those that fit, of the 32-bit seeds from `first` to `last` - 1 at the stream's own offset.
  /// They are whole batches.
  std::vector<SeedAndOffset> sift_seeds(std::uint64_t first, std::uint64_t last,
                                        Target target) const;
  /// Those that fit, of these seeds at `kBatch` offsets. Each batch has others, and they come to
  /// about batch·kBatch·offset_step().
  std::vector<SeedAndOffset> sift_offsets(std::span<const std::uint64_t> seeds, std::uint64_t batch,
                                          Target target) const;

 private:
  struct Test {
    Clue clue;
    /// At the stream's own offset.
    PhiloxCall call;
    double chance;
    /// For each output of a block, the cells that can give the value.
    std::array<std::vector<std::uint8_t>, 4> meets{};
  };
  struct Columns;

  PhiloxCall call_at(const Test& test, std::uint64_t offset) const;
  void keep_passing(const Test& test, unsigned output, Columns& columns, Columns& left,
                    Target target) const;
  template <typename Fill>
  std::span<const std::uint32_t> sift(Columns& all, unsigned output, Columns& left, Fill fill,
                                      Target target) const;
  bool fits(SeedAndOffset guess) const;

  Recipe stream_;
  Formula formula_;
  /// For each output. Empty for integers that are reduced to a range.
  std::vector<Cells> cells_;
  /// The most telling first.
  std::vector<Test> tests_;
  double bits_ = 0;
  std::uint64_t own_offset_;
  /// Whether the offset counts values, and so changes which output an element is.
  bool slides_;
  std::uint64_t offset_step_;
};

}  // namespace samebits::conformance::inference
