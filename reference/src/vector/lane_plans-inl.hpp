// Lane plans in their vector form: each of a vector's lanes runs one of the plan's.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <typename Sampler, std::size_t... kInput>
void run_lanes(const Sampler& sampler, const detail::LanePlan& plan, std::uint64_t first,
               std::uint64_t last, std::byte* out, std::index_sequence<kInput...> /*inputs*/) {
  using Real = typename Sampler::Value;
  constexpr hn::ScalableTag<Real> kTag;
  constexpr std::size_t kAtOnce = hn::MaxLanes(kTag);
  const std::uint64_t tile = plan.width * plan.depth;
  Cursors<Real> cursors(plan.seed, plan.offset);
  HWY_ALIGN std::array<std::array<Real, kLaneSpan + kAtOnce>, sizeof...(kInput)> inputs;
  HWY_ALIGN std::array<Real, kLaneSpan> values;
  for (std::uint64_t start = first - first % tile; start < last; start += kLaneSpan) {
    const std::size_t count = std::min<std::uint64_t>(kLaneSpan, last - start);
    (read_input(plan.inputs[kInput], start, std::span(inputs[kInput]).first(count)), ...);
    // A lane beyond the last value gets 0, which no sampler spends time on.
    (std::fill_n(&inputs[kInput][count], kAtOnce, Real{0}), ...);
    std::uint64_t lane = start / plan.depth;
    for (std::size_t corner = 0; corner < count; corner += std::max<std::size_t>(tile, kAtOnce)) {
      const std::size_t end = std::min<std::size_t>(corner + tile, count);
      for (std::size_t column = 0; column < plan.width; column += kAtOnce, lane += kAtOnce) {
        cursors.start(lane);
        for (std::size_t i = corner + column; i < end; i += plan.width) {
          hn::Store(draw(sampler, cursors, hn::Load(kTag, &inputs[kInput][i])...), kTag,
                    &values[i]);
        }
      }
    }
    const std::uint64_t from = std::max(first, start);
    store_all<Real>(std::span(values).first(count).subspan(from - start), plan.dtype,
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
