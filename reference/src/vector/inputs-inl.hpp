// A transform with inputs. Its variates come in runs of the stream, and each run is combined with
// the inputs' own while both are in L1.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

/// The type in which a value's operands are combined.
template <typename Value>
using OperandOf = std::conditional_t<std::is_same_v<Value, double>, double, float>;

/// `operands` are the variates, and then each input. All have room for whole vectors.
template <typename Transform, typename Value = typename Transform::Value>
void combine_run(const void* self, const OperandOf<Value>* const* operands, std::size_t count,
                 Value* values) {
  const hn::ScalableTag<OperandOf<Value>> d;
  // Copies, which no store can change.
  const Transform transform = *static_cast<const Transform*>(self);
  [&]<std::size_t... kOperand>(std::index_sequence<kOperand...>) HWY_ATTR {
    const std::array from{operands[kOperand]...};
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      // A row's next run follows this one, but comes too late for the processor to foresee.
      (prefetch_beyond(from[kOperand] + i, count), ...);
      prefetch_beyond(values + i, count);
      hn::StoreU(combine(transform, hn::LoadU(d, from[kOperand] + i)...), hn::ScalableTag<Value>(),
                 values + i);
    }
  }(std::make_index_sequence<1 + Transform::kInputs>{});
}

template <typename Variate, typename Value>
class Combiner {
 public:
  using Real = OperandOf<Value>;

  template <typename Transform>
  Combiner(const Transform& transform, const detail::BlockPlan& plan, const detail::Window& window,
           std::byte* out)
      : transform_(&transform),
        combine_(combine_run<Transform>),
        inputs_(Transform::kInputs),
        plan_(&plan),
        window_(window),
        out_(out),
        size_(size_of(plan.dtype)),
        store_(store_for<Value>(plan.dtype)) {
    static_assert(Transform::kInputs <= kMostInputs);
  }

  /// Writes the values of the window that come from these variates.
  void operator()(std::span<const Variate> variates, std::uint64_t first_variate) const {
    const std::uint64_t repeat = window_.layout->repeat;
    const std::uint64_t last = std::min((first_variate + variates.size()) * repeat, window_.last);
    for (std::uint64_t first = std::max(first_variate * repeat, window_.first); first < last;
         first += kRun) {
      const std::size_t count = std::min<std::uint64_t>(kRun, last - first);
      const bool is_whole = count % kLanes == 0;
      std::array<Run, 1 + kMostInputs> staged;
      std::array<const Real*, 1 + kMostInputs> operands{};
      const Variate* const variate = &variates[first / repeat - first_variate];
      if constexpr (std::is_same_v<Variate, Real>) {
        operands[0] = is_whole && repeat == 1 ? variate : nullptr;
      }
      const std::uint64_t position = window_.position + (first - window_.first);
      for (std::size_t n = 0; n < inputs_ && is_whole; ++n) {
        operands[n + 1] = packed_input<Real>(plan_->inputs[n], position, count);
      }
      for (std::size_t n = 0; n <= inputs_; ++n) {
        if (operands[n] == nullptr) {
          const std::span run = std::span(staged[n]).first(count);
          n == 0 ? spread(variate, first, run) : read_input(plan_->inputs[n - 1], position, run);
          std::fill_n(run.data() + count, hwy::RoundUpTo(count, kLanes) - count, Real{0});
          operands[n] = run.data();
        }
      }
      std::byte* const out = out_ + (first - window_.first) * size_;
      if (is_whole && size_ == sizeof(Value)) {
        combine_(transform_, operands.data(), count, reinterpret_cast<Value*>(out));
      } else {
        std::array<Value, kRun> values;
        combine_(transform_, operands.data(), count, values.data());
        store_(values.data(), count, out);
      }
    }
  }

 private:
  static constexpr std::size_t kMostInputs = 2;
  static constexpr std::size_t kRun = 2 * kBatchBlocks;
  using Run = std::array<Real, kRun>;

  /// The variate of each value from `first` on.
  void spread(const Variate* variate, std::uint64_t first, std::span<Real> each) const {
    const std::uint64_t repeat = window_.layout->repeat;
    if (repeat == 1) {
      std::copy_n(variate, each.size(), each.begin());
      return;
    }
    for (std::uint64_t left = repeat - first % repeat; !each.empty(); left = repeat) {
      const std::size_t count = std::min<std::uint64_t>(left, each.size());
      std::fill_n(each.begin(), count, *variate++);
      each = each.subspan(count);
    }
  }

  const void* transform_;
  void (*combine_)(const void*, const Real* const*, std::size_t, Value*);
  std::size_t inputs_;
  const detail::BlockPlan* plan_;
  detail::Window window_;
  std::byte* out_;
  std::size_t size_;
  Store<Value> store_;
};

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
