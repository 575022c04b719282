// The transforms of PyTorch's stateless API, as scalar/stateless.cpp states them.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

inline void apply(const detail::StatelessUniform<float>& uniform, const Words& words,
                  Planes<float>& values, Extent extent) {
  const std::uint32_t steps = 1U << uniform.digits;
  const float step = 1 / static_cast<float>(steps);
  map_planes(words, values, extent, [=](U32 word) HWY_ATTR {
    const F32 fraction = hn::ConvertTo(kF32, as_i32(word & u32(steps - 1))) * f32(step);
    return hn::MulAdd(fraction, f32(uniform.range), f32(uniform.low));
  });
}

inline void apply(const detail::StatelessUniform<double>& uniform, const Words& words,
                  Planes<double>& values, Extent extent) {
  for (std::size_t j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kF64)) {
      const F64 high = math64::to_double(load_widened(&words[2 * j][i]) & math64::u64(0x1FFFFF));
      const F64 low = math64::to_double(load_widened(&words[2 * j + 1][i]));
      const F64 fraction = hn::MulAdd(high, all(0x1p-21), low * all(0x1p-53));
      hn::Store(hn::MulAdd(fraction, all(uniform.range), all(uniform.low)), kF64, &values[j][i]);
    }
  }
}

inline void apply(const detail::StatelessNormal<float>& normal, const Words& words,
                  Planes<float>& values, Extent extent) {
  for (unsigned j = 0; j < extent.outputs; j += 2) {
    for (std::size_t i = 0; i < extent.blocks; i += kLanes) {
      const F32 lg2 = sfu::evaluate<sfu::Lg2>(curand_uniform(hn::Load(kU32, &words[j][i])));
      const F32 radius = hn::Sqrt(f32(-2) * (lg2 * f32(scalar::kLn2)));
      const I32 phase = sfu::phase_of_small(f32(scalar::kTwoPi) *
                                            curand_uniform(hn::Load(kU32, &words[j + 1][i])));
      const auto value = [&](I32 of) HWY_ATTR {
        return hn::MulAdd(radius * sfu::evaluate<sfu::Sine>(of), f32(normal.std), f32(normal.mean));
      };
      hn::Store(value(sfu::cosine_phase(phase)), kF32, &values[j][i]);
      hn::Store(value(phase), kF32, &values[j + 1][i]);
    }
  }
}

inline void apply(const detail::StatelessNormal<double>& normal, const Words& words,
                  Planes<double>& values, Extent extent) {
  for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kF64)) {
    const auto uniform = [&](unsigned j) HWY_ATTR {
      const F64 low = math64::to_double(load_widened(&words[j + 1][i])) + all(0.5);
      return hn::MulAdd(math64::to_double(load_widened(&words[j][i])), all(0x1p-32),
                        low * all(0x1p-64));
    };
    const F64 radius = hn::Sqrt(all(-2.0) * math64::log_of_normal(uniform(0)));
    const auto [sin, cos] =
        math64::sin_cos(math64::reduce_angle(all(2 * scalar::f64::kPi) * uniform(2)));
    hn::Store(hn::MulAdd(radius * cos, all(normal.std), all(normal.mean)), kF64, &values[0][i]);
    hn::Store(hn::MulAdd(radius * sin, all(normal.std), all(normal.mean)), kF64, &values[1][i]);
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
