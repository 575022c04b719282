#pragma once

// From an index of the stream to its counter and its output.

#include <array>
#include <bit>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "samebits/detail/variation.hpp"
#include "scalar/flaggems.hpp"

namespace samebits::scalar {

/// The digits of an index: values are dealt in rounds, a run to each lane.
struct Deal {
  std::uint64_t round = 0;
  std::uint64_t lane = 0;
  std::uint64_t in_run = 0;
};

inline Deal deal_of(const detail::Layout& layout, std::uint64_t index) {
  const std::uint64_t run = index / layout.run;
  return {run / layout.lanes, run % layout.lanes, index % layout.run};
}

inline detail::Source source_of(const detail::Layout& layout, Deal deal) {
  const std::uint64_t in_lane = deal.round * layout.run + deal.in_run;
  const std::uint64_t step = in_lane >> std::countr_zero(layout.outputs);
  const auto output = static_cast<unsigned>(in_lane & (layout.outputs - 1));
  if (layout.rule == detail::CounterRule::subsequence) {
    return {&layout, {layout.offset + step, deal.lane}, output};
  }
  const std::uint64_t block = step * layout.lanes + deal.lane;
  const std::uint64_t sum =
      repeats_blocks(layout.rule) ? repeated_counter(layout, block) : layout.offset + block;
  const std::uint64_t wrapped =
      std::uint64_t{detail::high_half(layout.offset)} << 32 | detail::low_half(sum);
  return {&layout, {wraps(layout.rule) ? wrapped : sum, 0}, output};
}

/// The sources of one index after another. While they rise in equal strides it adds digits, and so
/// needs no division.
class Dealer {
 public:
  explicit Dealer(const detail::BlockPlan& plan) : plan_(&plan) {}

  detail::Source source_at(std::uint64_t index) {
    if (index < index_ || index >= end_of_strides_) {
      start_at(index);
    }
    if (index - index_ != stride_) {
      stride_ = index - index_;
      stride_digits_ = deal_of(layout_, stride_);
    }
    index_ = index;
    const bool ends_run = add(deal_.in_run, stride_digits_.in_run, layout_.run);
    const bool ends_round =
        add(deal_.lane, stride_digits_.lane + (ends_run ? 1 : 0), layout_.lanes);
    deal_.round += stride_digits_.round + (ends_round ? 1 : 0);
    detail::Source source = source_of(layout_, deal_);
    source.layout = &piece_->layout;
    return source;
  }

 private:
  /// Returns the carry.
  static bool add(std::uint64_t& digit, std::uint64_t more, std::uint64_t base) {
    digit += more;
    const bool carries = digit >= base;
    digit -= carries ? base : 0;
    return carries;
  }

  void start_at(std::uint64_t index) {
    piece_ = &*piece_at(*plan_, index);
    layout_ = piece_->layout;
    end_of_strides_ = layout_.repeat == 1 ? piece_->first + piece_->count : index;
    index_ = index;
    deal_ = deal_of(layout_, (index - piece_->first + layout_.skip) / layout_.repeat);
    stride_ = 0;
    stride_digits_ = {};
  }

  const detail::BlockPlan* plan_;
  const detail::Piece* piece_ = nullptr;
  /// A copy, which no store of the caller's can change.
  detail::Layout layout_;
  std::uint64_t end_of_strides_ = 0;
  std::uint64_t index_ = 0;
  Deal deal_;
  std::uint64_t stride_ = 0;
  Deal stride_digits_;
};

}  // namespace samebits::scalar
