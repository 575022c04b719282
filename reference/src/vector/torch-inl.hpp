// The transforms of cuRAND and PyTorch, as scalar/torch.cpp states them.
// Most draw their uniforms into `values` and then work on those in place.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

using Words = Planes<std::uint32_t>;

template <typename Real>
HWY_INLINE auto all(Real x) {
  return hn::Set(hn::ScalableTag<Real>(), x);
}

HWY_INLINE U64 load_widened(const std::uint32_t* words) {
  return hn::PromoteTo(kU64, hn::LoadU(hn::Rebind<std::uint32_t, hn::DFromV<U64>>(), words));
}

HWY_INLINE F32 curand_uniform(U32 word) {
  return hn::MulAdd(to_nearest_float(word), f32(0x1p-32F), f32(0x1p-33F));
}

inline void draw_uniforms(const Words& words, Planes<float>& values, Extent extent) {
  map_planes(words, values, extent, [](U32 word) HWY_ATTR { return curand_uniform(word); });
}

inline void draw_uniforms(const Words& words, Planes<double>& values, Extent extent) {
  for (std::size_t j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kF64)) {
      const U64 draw =
          load_widened(&words[2 * j][i]) ^ hn::ShiftLeft<21>(load_widened(&words[2 * j + 1][i]));
      // The draw has 53 bits, one more than converts at once.
      const F64 lowest =
          hn::MulAdd(math64::to_double(draw & math64::u64(1)), all(0x1p-53), all(0x1p-54));
      const F64 u = hn::MulAdd(math64::to_double(hn::ShiftRight<1>(draw)), all(0x1p-52), lowest);
      hn::Store(u, kF64, &values[j][i]);
    }
  }
}

/// Draws the uniforms and maps each to its value.
template <typename Real, typename Map>
HWY_INLINE void map_uniforms(const Words& words, Planes<Real>& values, Extent extent, Map map) {
  if constexpr (std::is_same_v<Real, float>) {
    map_planes(words, values, extent,
               [map](U32 word) HWY_ATTR { return map(curand_uniform(word)); });
  } else {
    draw_uniforms(words, values, extent);
    map_planes(values, values, extent, map);
  }
}

inline void apply(const detail::CurandUniform& /*uniform*/, const Words& words,
                  Planes<float>& values, Extent extent) {
  draw_uniforms(words, values, extent);
}

inline void apply(detail::CurandNormal<float> normal, const Words& words, Planes<float>& values,
                  Extent extent) {
  HWY_ALIGN std::array<float, kBatchBlocks> radii;
  HWY_ALIGN std::array<std::int32_t, kBatchBlocks> phases;
  const auto store_in = [&](unsigned j) HWY_ATTR {
    return [&, j](std::size_t i, F32 unit) HWY_ATTR {
      const F32 standard = hn::Load(kF32, &radii[i]) * unit;
      hn::Store(hn::MulAdd(standard, f32(normal.std), f32(normal.mean)), kF32, &values[j][i]);
    };
  };
  for (unsigned j = 0; j < extent.outputs; j += 2) {
    map_lanes(words[j].data(), radii.data(), extent.blocks, [](U32 word) HWY_ATTR {
      return hn::Sqrt(f32(-2) * log_of_normal(curand_uniform(word)));
    });
    const auto sine_phase = [&](std::size_t i) HWY_ATTR {
      const I32 phase = sfu::phase_of_small(
          hn::MulAdd(to_nearest_float(hn::Load(kU32, &words[j + 1][i])),
                     f32(scalar::kRadiansPerWord), f32(scalar::kRadiansPerWord / 2)));
      hn::Store(phase, kI32, &phases[i]);
      return phase;
    };
    const auto cosine_phase = [&](std::size_t i) HWY_ATTR {
      return sfu::cosine_phase(hn::Load(kI32, &phases[i]));
    };
    sfu::evaluate_plane<sfu::Sine>(extent.blocks, sine_phase, store_in(j));
    if (j + 1 < extent.outputs) {
      sfu::evaluate_plane<sfu::Sine>(extent.blocks, cosine_phase, store_in(j + 1));
    }
  }
}

inline void apply(detail::CurandNormal<double> normal, const Words& words, Planes<double>& values,
                  Extent extent) {
  draw_uniforms(words, values, {extent.blocks, 2});
  map_lanes(values[0].data(), values[0].data(), extent.blocks,
            [](F64 u) HWY_ATTR { return hn::Sqrt(all(-2.0) * math64::log_of_normal(u)); });
  for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kF64)) {
    const F64 radius = hn::Load(kF64, &values[0][i]);
    const auto [sin, cos] = math64::sin_cos_pi(all(2.0) * hn::Load(kF64, &values[1][i]));
    hn::Store(hn::MulAdd(radius * sin, all(normal.std), all(normal.mean)), kF64, &values[0][i]);
    hn::Store(hn::MulAdd(radius * cos, all(normal.std), all(normal.mean)), kF64, &values[1][i]);
  }
}

// The functions that PyTorch's samplers use, which for float are the approximate ones.

HWY_INLINE F32 sampler_exp(F32 x) { return exp_of_number(x); }

HWY_INLINE F64 sampler_exp(F64 x) { return math64::exp_of_number(x); }

/// Draws each uniform u, and maps it to `map(u, log(u))`. The logarithm of 1 is left open.
template <typename Map>
HWY_INLINE void map_with_log(const Words& words, Planes<float>& values, Extent extent, Map map) {
  for (unsigned j = 0; j < extent.outputs; ++j) {
    float* const plane = values[j].data();
    const auto uniform = [&](std::size_t i) HWY_ATTR {
      const F32 u = curand_uniform(hn::Load(kU32, &words[j][i]));
      hn::Store(u, kF32, plane + i);
      return u;
    };
    sfu::evaluate_plane<sfu::ScaledLg2BelowOne>(
        extent.blocks, uniform, [&](std::size_t i, F32 scaled) HWY_ATTR {
          hn::Store(map(hn::Load(kF32, plane + i), scaled * f32(-0x1p-39F * scalar::kLn2)), kF32,
                    plane + i);
        });
  }
}

template <typename Map>
HWY_INLINE void map_with_log(const Words& words, Planes<double>& values, Extent extent, Map map) {
  map_uniforms(words, values, extent,
               [&](F64 u) HWY_ATTR { return map(u, math64::log_of_normal(u)); });
}

/// Replaces each uniform of a plane with its standard Cauchy value.
inline void map_to_cauchy(float* plane, std::size_t count) {
  HWY_ALIGN std::array<std::int32_t, kBatchBlocks> phases;
  HWY_ALIGN std::array<float, kBatchBlocks> cosines;
  const auto sine_phase = [&](std::size_t i) HWY_ATTR {
    // The clamp keeps the cosine positive.
    const F32 u = hn::Clamp(hn::Load(kF32, plane + i), f32(scalar::kCauchyMargin),
                            f32(1 - scalar::kCauchyMargin));
    const F32 angle = f32(scalar::kPi) * (u - f32(0.5F));
    const I32 phase = sfu::phase_of_small(hn::Abs(angle));
    hn::Store(phase, kI32, &phases[i]);
    return sfu::sine_phase(phase, angle);
  };
  sfu::evaluate_plane<sfu::Sine>(count, sine_phase, [&](std::size_t i, F32 sine) HWY_ATTR {
    hn::Store(sine, kF32, plane + i);
  });
  sfu::evaluate_plane<sfu::Sine>(
      count, [&](std::size_t i) HWY_ATTR { return sfu::cosine_phase(hn::Load(kI32, &phases[i])); },
      [&](std::size_t i, F32 cosine) HWY_ATTR { hn::Store(cosine, kF32, &cosines[i]); });
  sfu::evaluate_plane<sfu::Rcp>(
      count, [&](std::size_t i) HWY_ATTR { return hn::Load(kF32, &cosines[i]); },
      [&](std::size_t i, F32 secant)
          HWY_ATTR { hn::Store(hn::Load(kF32, plane + i) * secant, kF32, plane + i); });
}

inline void map_to_cauchy(double* plane, std::size_t count) {
  map_lanes(plane, plane, count, [](F64 u) HWY_ATTR {
    return math64::tan_of_small(all(scalar::f64::kPi) * (u - all(0.5)));
  });
}

template <typename Real>
void apply(const detail::TorchLogNormal<Real>& log_normal, const Words& words, Planes<Real>& values,
           Extent extent) {
  apply(log_normal.normal, words, values, extent);
  map_planes(values, values, extent, [](auto x) HWY_ATTR { return sampler_exp(x); });
}

template <typename Real, typename V>
HWY_INLINE V within_bounds(const detail::TorchUniform<Real>& uniform, V u) {
  const V x = hn::MulAdd(u, all(uniform.range), all(uniform.low));
  const auto is_high = hn::And(all(uniform.high_from) <= x, x <= all(uniform.high_to));
  return hn::IfThenElse(is_high, all(uniform.low), x);
}

template <typename Real>
void apply(const detail::TorchUniform<Real>& uniform, const Words& words, Planes<Real>& values,
           Extent extent) {
  map_uniforms(words, values, extent,
               [uniform](auto u) HWY_ATTR { return within_bounds(uniform, u); });
}

template <typename Real>
void apply(const detail::TorchCauchy<Real>& cauchy, const Words& words, Planes<Real>& values,
           Extent extent) {
  draw_uniforms(words, values, extent);
  for (unsigned j = 0; j < extent.outputs; ++j) {
    map_to_cauchy(values[j].data(), extent.blocks);
  }
  map_planes(values, values, extent, [cauchy](auto standard) HWY_ATTR {
    return hn::MulAdd(standard, all(cauchy.sigma), all(cauchy.median));
  });
}

template <typename Real>
void apply(const detail::TorchExponential<Real>& exponential, const Words& words,
           Planes<Real>& values, Extent extent) {
  const auto value = [scale = -1 / exponential.rate](auto u, auto log) HWY_ATTR {
    constexpr Real kStep = scalar::kLastStep<Real>;
    return all(scale) * hn::IfThenElse(u >= all(1 - kStep), all(-kStep), log);
  };
  map_with_log(words, values, extent, value);
}

inline void apply(const detail::TorchFineExponential& exponential, const Words& words,
                  Planes<float>& values, Extent extent) {
  const auto value = [exponential](U32 word) HWY_ATTR {
    const auto is_small = word < u32(detail::TorchFineExponential::kSeriesLimit);
    const F32 v = curand_uniform(hn::IfThenElse(is_small, word, hn::Not(word)));
    const F32 series = v * hn::MulAdd(v, hn::MulAdd(v, f32(1.0F / 3), f32(0.5F)), f32(1));
    const F32 standard = hn::IfThenElse(hn::RebindMask(kF32, is_small), series,
                                        sfu::evaluate<sfu::Lg2>(v) * f32(-scalar::kLn2));
    return f32(1 / exponential.rate) * hn::Max(standard, f32(exponential.least));
  };
  map_planes(words, values, extent, value);
}

template <typename Real>
void apply(const detail::TorchBernoulli<Real>& bernoulli, const Words& words, Planes<Real>& values,
           Extent extent) {
  map_uniforms(words, values, extent, [p = bernoulli.p](auto u) HWY_ATTR {
    return hn::IfThenElseZero(u < all(p), all(Real{1}));
  });
}

inline void apply(const detail::TorchMask& mask, const Words& words, Words& values, Extent extent) {
  map_planes(words, values, extent, [p = mask.p](U32 word) HWY_ATTR {
    return hn::IfThenElseZero(hn::RebindMask(kU32, curand_uniform(word) < f32(p)), u32(1));
  });
}

inline void apply(const detail::EfficientAttentionMask& mask, const Words& words, Words& values,
                  Extent extent) {
  map_planes(words, values, extent, [p = mask.p](U32 word) HWY_ATTR {
    return hn::IfThenElseZero(hn::RebindMask(kU32, curand_uniform(word) > f32(p)), u32(1));
  });
}

template <typename Real>
void apply(const detail::TorchGeometric<Real>& geometric, const Words& words, Planes<Real>& values,
           Extent extent) {
  Real divisor = 0;
  if constexpr (std::is_same_v<Real, float>) {
    divisor = scalar::sampler_log(1 - geometric.p);
  } else {
    divisor = scalar::f64::log1p_of_negative(-geometric.p);
  }
  const auto value = [divisor](auto u, auto log) HWY_ATTR {
    const auto trials = hn::Ceil(hn::IfThenZeroElse(u == all(Real{1}), log) / all(divisor));
    // Only float32's divisor can be 0.
    return hn::IfThenElse(hn::IsNaN(trials), all<Real>(scalar::float_from(scalar::kNanBits)),
                          trials);
  };
  map_with_log(words, values, extent, value);
}

/// A quotient of 32-bit integers is never close enough to the next integer to round up to it.
inline void apply(detail::TorchRandint<std::uint32_t> randint, const Words& words,
                  Planes<std::uint64_t>& values, Extent extent) {
  const F64 range = all(randint.range == 0 ? 0x1p32 : randint.range);
  for (unsigned j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kF64)) {
      const F64 draw = math64::to_double(load_widened(&words[j][i]));
      const F64 remainder = hn::NegMulAdd(hn::Floor(draw / range), range, draw);
      hn::Store(math64::to_integer(remainder) + all(randint.low), kU64, &values[j][i]);
    }
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
