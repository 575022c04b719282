// The transforms of Triton and FlagGems, as scalar/triton.cpp states them.
// `apply(transform, words, values, extent)` turns a batch of blocks into their values.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

HWY_INLINE F32 uint_to_uniform_float(U32 word,
                                     detail::UniformRule rule = detail::UniformRule::folded) {
  if (rule == detail::UniformRule::mantissa) {
    return hn::ConvertTo(kF32, as_i32(word & u32(scalar::kFractionMask))) * f32(0x1p-23F);
  }
  if (rule == detail::UniformRule::curand_complement) {
    return f32(1) - hn::MulAdd(to_nearest_float(word), f32(0x1p-32F), f32(0x1p-33F));
  }
  const I32 folded = as_i32(word) ^ hn::BroadcastSignBit(as_i32(word));
  return hn::ConvertTo(kF32, folded) *
         f32(rule == detail::UniformRule::folded ? scalar::kUniformScale : 0x1p-31F);
}

/// The radius's square, which is above 0 for any u below 1.
HWY_INLINE F32 box_muller_square(F32 u) {
  return f32(-2) * log_of_normal(hn::Max(u, f32(scalar::kLowestUniform)));
}

HWY_INLINE SinCos box_muller_angle(F32 u) { return sin_cos_of_small(u * f32(scalar::kTwoPi)); }

HWY_INLINE F32 approximate_radius(F32 u) {
  const F32 logarithm = sfu::evaluate<sfu::Lg2>(hn::Max(u, f32(scalar::kLowestUniform)));
  return hn::Sqrt(f32(-2) * (logarithm * f32(scalar::kLn2)));
}

HWY_INLINE SinCos approximate_angle(F32 u) {
  const I32 phase = sfu::phase_of_small(u * f32(scalar::kTwoPi));
  return {sfu::evaluate<sfu::Sine>(phase), sfu::evaluate<sfu::Sine>(sfu::cosine_phase(phase))};
}

/// The cosine is positive.
HWY_INLINE SinCos cauchy_angle(F32 u) {
  const F32 clamped = hn::Clamp(u, f32(scalar::kLowestUniform), f32(scalar::kHighestUniform));
  return sin_cos_of_small((clamped - f32(0.5F)) * f32(scalar::kPi));
}

inline void apply(const detail::TritonUniform<std::uint32_t>& uniform,
                  const Planes<std::uint32_t>& words, Planes<float>& values, Extent extent) {
  map_planes(words, values, extent, [rule = uniform.rule](U32 word) HWY_ATTR {
    return uint_to_uniform_float(word, rule);
  });
}

/// Only AVX-512 converts 64-bit lanes to float, and Philox4x64 costs far more than this loop.
inline void apply(const detail::TritonUniform<std::uint64_t>& /*uniform*/,
                  const Planes<std::uint64_t>& words, Planes<float>& values, Extent extent) {
  for (unsigned j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < hwy::RoundUpTo(extent.blocks, kLanes); ++i) {
      values[j][i] = scalar::uint_to_uniform_float(words[j][i]);
    }
  }
}

HWY_INLINE void to_radii(float* uniforms, std::size_t count) {
  sfu::evaluate_plane<sfu::Sqrt>(
      count,
      [=](std::size_t i) HWY_ATTR { return box_muller_square(hn::Load(kF32, uniforms + i)); },
      [=](std::size_t i, F32 radius) HWY_ATTR { hn::Store(radius, kF32, uniforms + i); });
}

/// Turns radii and uniforms into pairs of normals, in place.
template <typename Angle>
HWY_INLINE void rotate(float* radii, float* uniforms, std::size_t count, Angle angle_of) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 radius = hn::Load(kF32, radii + i);
    const SinCos angle = angle_of(hn::Load(kF32, uniforms + i));
    hn::Store(radius * angle.cos, kF32, radii + i);
    hn::Store(radius * angle.sin, kF32, uniforms + i);
  }
}

template <typename Word>
void apply(const detail::TritonNormal<Word>& normal, const Planes<Word>& words,
           Planes<float>& values, Extent extent) {
  const std::size_t count = extent.blocks;
  const unsigned outputs = extent.outputs + extent.outputs % 2;
  apply(detail::TritonUniform<Word>{{}, normal.rule}, words, values, {count, outputs});
  for (unsigned j = 0; j < outputs; j += 2) {
    float* const first = values[j].data();
    float* const second = values[j + 1].data();
    if (normal.approximate) {
      map_lanes(first, first, count, [](F32 u) HWY_ATTR { return approximate_radius(u); });
      rotate(first, second, count, [](F32 u) HWY_ATTR { return approximate_angle(u); });
    } else {
      to_radii(first, count);
      rotate(first, second, count, [](F32 u) HWY_ATTR { return box_muller_angle(u); });
    }
  }
}

inline void apply(const detail::FlagGemsCauchy& cauchy, const Planes<std::uint32_t>& words,
                  Planes<float>& values, Extent extent) {
  const F32 median = f32(cauchy.median);
  const F32 sigma = f32(cauchy.sigma);
  for (unsigned j = 0; j < extent.outputs; ++j) {
    float* const plane = values[j].data();
    const auto cosine = [&](std::size_t i) HWY_ATTR {
      const SinCos angle = cauchy_angle(uint_to_uniform_float(hn::Load(kU32, &words[j][i])));
      hn::Store(angle.sin, kF32, plane + i);
      return angle.cos;
    };
    sfu::evaluate_plane<sfu::Rcp>(extent.blocks, cosine, [&](std::size_t i, F32 secant) HWY_ATTR {
      hn::Store(hn::MulAdd(secant * hn::Load(kF32, plane + i), sigma, median), kF32, plane + i);
    });
  }
}

inline void apply(const detail::FlagGemsUniform& uniform, const Planes<std::uint32_t>& words,
                  Planes<float>& values, Extent extent) {
  map_planes(words, values, extent, [uniform](U32 word) HWY_ATTR {
    return hn::MulAdd(uint_to_uniform_float(word), f32(uniform.range), f32(uniform.low));
  });
}

inline void apply(const detail::FlagGemsMask& mask, const Planes<std::uint32_t>& words,
                  Planes<std::uint32_t>& values, Extent extent) {
  map_planes(words, values, extent, [p = mask.p](U32 word) HWY_ATTR {
    return hn::IfThenElseZero(hn::RebindMask(kU32, uint_to_uniform_float(word) > f32(p)), u32(1));
  });
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
