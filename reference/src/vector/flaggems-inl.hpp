// FlagGems' operators, as scalar/flaggems.hpp states them.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

HWY_INLINE SinCos taylor_turn(F32 u) {
  const F32 angle = u * f32(scalar::kTwoPi);
  const F32 turns = hn::Floor(hn::MulAdd(angle, f32(scalar::sfu::kTurnsPerRadian), f32(0.5F)));
  const F32 x = hn::MulAdd(turns, f32(-scalar::kTwoPi), angle);
  return {x * polynomial(scalar::kTaylorSine, x * x), polynomial(scalar::kTaylorCosine, x * x)};
}

inline void apply(const detail::FlagGemsRandn& /*randn*/, const Words& words, Planes<float>& values,
                  Extent extent) {
  const unsigned outputs = extent.outputs + extent.outputs % 2;
  apply(detail::TritonUniform<std::uint32_t>{}, words, values, {extent.blocks, outputs});
  for (unsigned j = 0; j < outputs; j += 2) {
    to_radii(values[j].data(), extent.blocks);
    rotate(values[j].data(), values[j + 1].data(), extent.blocks,
           [](F32 u) HWY_ATTR { return taylor_turn(u); });
  }
}

inline void apply(const detail::FlagGemsNormal<float>& normal, const Words& words,
                  Planes<float>& values, Extent extent) {
  apply(detail::FlagGemsRandn{}, words, values, extent);
  map_planes(values, values, extent, [normal](F32 z) HWY_ATTR {
    return hn::MulAdd(rounded_to(normal.dtype, z), f32(normal.std), f32(normal.mean));
  });
}

inline void apply(const detail::FlagGemsLogNormal& log_normal, const Words& words,
                  Planes<float>& values, Extent extent) {
  apply(detail::FlagGemsNormal<float>{{}, log_normal.mean, log_normal.std}, words, values, extent);
  map_planes(values, values, extent, [](F32 x) HWY_ATTR { return exp_of_number(x); });
}

inline void apply(const detail::FlagGemsExponential& exponential, const Words& words,
                  Planes<float>& values, Extent extent) {
  map_planes(words, values, extent, [exponential](U32 word) HWY_ATTR {
    const F32 u = uint_to_uniform_float(word);
    const I32 bits = as_i32(hn::Max(u, f32(0x1p-126F)));
    const F32 fraction = hn::ConvertTo(kF32, bits & i32(scalar::kFractionMask)) * f32(0x1p-23F);
    const F32 exponent = hn::ConvertTo(kF32, hn::ShiftRight<23>(bits) - i32(127));
    const F32 logarithm = hn::MulAdd(exponent, f32(scalar::kLn2),
                                     fraction * polynomial(scalar::kTaylorLog, fraction));
    return f32(exponential.scale) * hn::IfThenElse(u >= f32(1 - exponential.least),
                                                   f32(exponential.least), hn::Neg(logarithm));
  });
}

inline void apply(const detail::FlagGemsGeometric& geometric, const Words& words,
                  Planes<float>& values, Extent extent) {
  // No logarithm of 1 - p is so large or small that the division would scale it.
  const float inverse = scalar::sfu::rcp(scalar::log(1 - geometric.p));
  map_planes(words, values, extent, [inverse](U32 word) HWY_ATTR {
    return gpu::ceil(log(uint_to_uniform_float(word)) * f32(inverse));
  });
}

HWY_INLINE F32 combine(const detail::FlagGemsBernoulliTensor& bernoulli, F32 u, F32 p) {
  return hn::IfThenElseZero(u < held(bernoulli.dtype, p), f32(1));
}

template <typename Real, typename V>
HWY_INLINE V combine(const detail::FlagGemsNormalTensor<Real>& /*normal*/, V z, V mean, V std) {
  return with_gpu_nan(hn::MulAdd(z, std, mean), mean);
}

template <typename Real, typename V>
HWY_INLINE V combine(const detail::FlagGemsDropout<Real>& dropout, V mask, V element) {
  const V x = held(dropout.dtype, element);
  const V scaled =
      with_gpu_nan(hn::MulAdd(x, mask * all(Real{dropout.factor}), all(Real{dropout.shift})), x);
  return dropout.is_alpha ? hn::IfThenElse(mask == all(Real{1}), scaled, all(Real{dropout.dropped}))
                          : scaled;
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
