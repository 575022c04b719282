// A transform with inputs. Its variates come in runs of the stream, and each run is combined with
// the inputs' own while both are in L1.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <typename Transform>
class Combiner {
 public:
  using Value = typename Transform::Value;
  using Variate = typename decltype(Transform::variates)::Value;

  Combiner(const Transform& transform, const detail::BlockPlan& plan, const detail::Window& window,
           std::byte* out)
      : transform_(transform),
        plan_(&plan),
        window_(window),
        out_(out),
        store_(store_for<Value>(plan.dtype)) {}

  /// Writes the values of the window that come from these variates.
  void operator()(std::span<const Variate> variates, std::uint64_t first_variate) const {
    const std::uint64_t repeat = window_.layout->repeat;
    const std::uint64_t last = std::min((first_variate + variates.size()) * repeat, window_.last);
    for (std::uint64_t first = std::max(first_variate * repeat, window_.first); first < last;
         first += kRun) {
      const std::size_t count = std::min<std::uint64_t>(kRun, last - first);
      Operands operands;
      spread(&variates[first / repeat - first_variate], first, std::span(operands[0]).first(count));
      for (std::size_t n = 0; n < Transform::kInputs; ++n) {
        read_input(plan_->inputs[n], window_.position + (first - window_.first),
                   std::span(operands[n + 1]).first(count));
      }
      write(operands, first, count, std::make_index_sequence<std::tuple_size_v<Operands>>{});
    }
  }

 private:
  using Real = std::conditional_t<std::is_same_v<Value, double>, double, float>;
  static constexpr std::size_t kRun = 2 * kBatchBlocks;
  /// The variates, and then each input.
  using Operands = std::array<std::array<Real, kRun>, 1 + Transform::kInputs>;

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

  template <std::size_t... kOperand>
  void write(Operands& operands, std::uint64_t first, std::size_t count,
             std::index_sequence<kOperand...> /*all*/) const {
    const hn::ScalableTag<Real> d;
    for (auto& operand : operands) {
      std::fill(operand.begin() + count, operand.begin() + hwy::RoundUpTo(count, kLanes), Real{0});
    }
    const Transform transform = transform_;  // No store can change a local.
    HWY_ALIGN std::array<Value, kRun> values;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      hn::Store(combine(transform, hn::LoadU(d, &operands[kOperand][i])...),
                hn::ScalableTag<Value>(), &values[i]);
    }
    store_(values.data(), count, out_ + (first - window_.first) * size_of(plan_->dtype));
  }

  Transform transform_;
  const detail::BlockPlan* plan_;
  detail::Window window_;
  std::byte* out_;
  Store<Value> store_;
};

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
