// PyTorch's operators, as scalar/torch_operators.hpp states them. For one with inputs,
// `combine(transform, variates, inputs...)` is a vector of values.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

inline void apply(const detail::CurandLogNormal& log_normal, const Words& words,
                  Planes<float>& values, Extent extent) {
  apply(log_normal.normal, words, values, extent);
  map_planes(values, values, extent, [](F32 x) HWY_ATTR { return accurate_exp(x); });
}

HWY_INLINE F32 with_gpu_nan(F32 result, F32 /*x*/) {
  return hn::IfThenElse(hn::IsNaN(result), as_f32(u32(scalar::kNanBits)), result);
}

HWY_INLINE F64 with_gpu_nan(F64 result, F64 x) {
  const F64 passed = hn::BitCast(kF64, hn::BitCast(kU64, x) | all(scalar::kQuiet64Bit));
  const F64 made = hn::BitCast(kF64, all(scalar::kNan64Bits));
  return hn::IfThenElse(hn::IsNaN(result), hn::IfThenElse(hn::IsNaN(x), passed, made), result);
}

template <typename Value, typename V>
HWY_INLINE auto combine(const detail::TorchBernoulliTensor<Value>& /*bernoulli*/, V u, V p) {
  return hn::IfThenElseZero(hn::RebindMask(hn::ScalableTag<Value>(), u <= p), all(Value{1}));
}

template <typename Real, typename V>
HWY_INLINE V combine(const detail::TorchNormalTensor<Real, 1>& normal, V z, V mean) {
  return with_gpu_nan(held(normal.dtype, z) + held(normal.dtype, mean), mean);
}

template <typename Real, typename V>
HWY_INLINE V combine(const detail::TorchNormalTensor<Real, 2>& normal, V z, V mean, V std) {
  const DType dtype = normal.dtype;
  const V scaled = held(dtype, rounded_to(dtype, z) * rounded_to(dtype, std));
  return with_gpu_nan(scaled + held(dtype, mean), mean);
}

HWY_INLINE F64 fma_in_double(F64 u, double range, double lower) {
  return hn::MulAdd(u, all(range), all(lower));
}

HWY_INLINE F32 fma_in_double(F32 u, double range, double lower) {
  const hn::Half<hn::DFromV<F32>> half;
  const F64 low = fma_in_double(hn::PromoteTo(kF64, hn::LowerHalf(half, u)), range, lower);
  const F64 high = fma_in_double(hn::PromoteTo(kF64, hn::UpperHalf(half, u)), range, lower);
  return hn::Combine(kF32, hn::DemoteTo(half, high), hn::DemoteTo(half, low));
}

template <typename Real, typename V>
HWY_INLINE V combine(const detail::TorchRrelu<Real>& rrelu, V u, V element) {
  const DType dtype = rrelu.dtype;
  const V x = held(dtype, element);
  const V slope = rounded_to(dtype, fma_in_double(rounded_to(dtype, u), rrelu.range, rrelu.lower));
  const auto leaks = x <= all(Real{0});
  return rrelu.is_noise ? hn::IfThenElse(leaks, slope, all(Real{1}))
                        : hn::IfThenElse(leaks, with_gpu_nan(x * slope, x), x);
}

template <typename Real, typename Uniform, typename V>
HWY_INLINE V combine(const detail::TorchDropout<Real, Uniform>& dropout, V mask, V element) {
  const V x = held(dropout.dtype, element);
  if (dropout.rule != detail::DropoutRule::affine) {
    return dropout.rule == detail::DropoutRule::copy ? x : all(Real{0});
  }
  const auto is_kept = mask == all(Real{1});
  const V product = held(dropout.dtype, x * hn::IfThenElseZero(is_kept, all(dropout.factor)));
  const V shift = hn::IfThenElse(is_kept, all(dropout.kept_shift), all(dropout.dropped_shift));
  return with_gpu_nan(product + shift, x);
}

inline void map_to_erfinv(float* plane, std::size_t count) {
  map_lanes(plane, plane, count, [](F32 x) HWY_ATTR { return erfinv(x); });
}

inline void map_to_erfinv(double* plane, std::size_t count) {
  std::transform(plane, plane + count, plane, scalar::f64::erfinv);
}

template <typename Real>
void apply(const detail::TorchTruncNormal<Real>& normal, const Words& words, Planes<Real>& values,
           Extent extent) {
  const DType dtype = normal.dtype;
  apply(normal.uniform, words, values, extent);
  map_planes(values, values, extent, [dtype](auto u) HWY_ATTR { return rounded_to(dtype, u); });
  for (unsigned j = 0; j < extent.outputs; ++j) {
    map_to_erfinv(values[j].data(), extent.blocks);
  }
  map_planes(values, values, extent, [normal, dtype](auto standard) HWY_ATTR {
    const auto scaled = held(dtype, rounded_to(dtype, standard) * all(normal.scale));
    const auto x = with_gpu_nan(held(dtype, scaled + all(normal.mean)), standard);
    return hn::IfThenElse(x <= all(normal.low), all(normal.low),
                          hn::IfThenElse(x >= all(normal.high), all(normal.high), x));
  });
}

template <typename Real>
void apply(const detail::TorchRandintAsReal<std::uint32_t, Real>& randint, const Words& words,
           Planes<Real>& values, Extent extent) {
  Planes<std::uint64_t> integers;
  apply(randint.integers, words, integers, extent);
  for (unsigned j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < extent.blocks; ++i) {
      values[j][i] = static_cast<Real>(static_cast<std::int64_t>(integers[j][i]));
    }
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
