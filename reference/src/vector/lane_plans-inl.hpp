// Lane plans in their vector form: each of a vector's lanes runs one of the plan's.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <typename Sampler, std::size_t... kInput>
class LaneRunner {
 public:
  using Real = typename Sampler::Value;

  HWY_INLINE LaneRunner(const Sampler& sampler, const detail::LanePlan& plan)
      : cursors_(plan.seed, plan.offset), sampler_(sampler), plan_(&plan) {}

  /// The `count` values from `start` on, which is the corner of a tile.
  std::span<const Real> run(std::uint64_t start, std::size_t count) {
    // A row has a value of each lane of a tile, or of a vector of tiles that are single values.
    const std::size_t width = std::max<std::size_t>(plan_->width, kAtOnce);
    const std::size_t padded = hwy::RoundUpTo(count, width);
    (read_input(plan_->inputs[kInput], start, std::span(inputs_[kInput]).first(count)), ...);
    // A lane beyond the last value gets 0, which no sampler spends time on.
    (std::fill_n(inputs_[kInput].begin() + count, padded - count, Real{0}), ...);
    for (std::size_t row = 0; row < padded; row += width) {
      if (plan_->width == 1) {
        cursors_.start(start + row, hn::Iota(kU32, 0), u32(0));
        hn::Store(drawn(hn::Load(kTag, &inputs_[kInput][row])...), kTag, &values_[row]);
        continue;
      }
      const std::size_t in_tile = row % (width * plan_->depth);
      if (in_tile == 0) {
        std::fill_n(words_read_.begin(), width, 0);
      }
      run_row((start + row - in_tile) / plan_->depth, row, width);
    }
    return std::span(values_).first(count);
  }

 private:
  static constexpr hn::ScalableTag<Real> kTag{};
  static constexpr std::size_t kAtOnce = hn::MaxLanes(kTag);

  template <typename... V>
  HWY_NOINLINE Reals<Real> drawn(V... elements) {
    return draw(sampler_, cursors_, elements...);
  }

  /// A vector takes as long as its slowest lane, so the slow lanes of a row are run together.
  void run_row(std::uint64_t first_lane, std::size_t row, std::size_t width) {
    std::array<std::uint32_t, kLaneSpan + kLanes> order;
    std::fill_n(&order[width], kLanes, 0);
    for (std::size_t column = 0, slow = 0; column < width; ++column) {
      // Both ends are written, so that there is no branch to mispredict.
      order[slow] = order[width - 1 - (column - slow)] = static_cast<std::uint32_t>(column);
      slow += is_slow(sampler_, inputs_[kInput][row + column]...) ? 1 : 0;
    }
    for (std::size_t i = 0; i < width; i += kAtOnce) {
      const U32 columns = hn::LoadU(kU32, &order[i]);
      cursors_.start(first_lane, columns,
                     hn::GatherIndex(kU32, words_read_.data(), as_i32(columns)));
      const auto in_order = [&](const Real* elements) HWY_ATTR {
        return lane_by_lane(hn::Zero(kTag), [&](Real /*zero*/, std::size_t lane) {
          return elements[order[i + lane]];
        });
      };
      HWY_ALIGN std::array<Real, kAtOnce> values;
      HWY_ALIGN std::array<std::uint32_t, kLanes> words;
      hn::Store(drawn(in_order(&inputs_[kInput][row])...), kTag, values.data());
      hn::Store(cursors_.words_read(), kU32, words.data());
      for (std::size_t lane = 0; lane < kAtOnce; ++lane) {
        values_[row + order[i + lane]] = values[lane];
        words_read_[order[i + lane]] = words[lane];
      }
    }
  }

  HWY_ALIGN std::array<std::array<Real, kLaneSpan>, sizeof...(kInput)> inputs_;
  HWY_ALIGN std::array<Real, kLaneSpan> values_;
  /// By each lane of the present tile.
  std::array<std::uint32_t, kLaneSpan> words_read_;
  Cursors<Real> cursors_;
  Sampler sampler_;
  const detail::LanePlan* plan_;
};

template <typename Sampler, std::size_t... kInput>
void run_lanes(const Sampler& sampler, const detail::LanePlan& plan, std::uint64_t first,
               std::uint64_t last, std::byte* out, std::index_sequence<kInput...> /*inputs*/) {
  LaneRunner<Sampler, kInput...> runner(sampler, plan);
  for (std::uint64_t start = first - first % (plan.width * plan.depth); start < last;
       start += kLaneSpan) {
    const std::uint64_t from = std::max(first, start);
    const auto values = runner.run(start, std::min<std::uint64_t>(kLaneSpan, last - start));
    store_all<typename Sampler::Value>(values.subspan(from - start), plan.dtype,
                                       out + (from - first) * size_of(plan.dtype));
  }
}

inline void fill_lanes(const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
                       std::byte* out) {
  std::visit(
      [&]<typename Sampler>(const Sampler& sampler) {
        run_lanes(sampler, plan, first, last, out, std::make_index_sequence<Sampler::kInputs>{});
      },
      plan.sampler);
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
