// Inductor's transforms, as scalar/inductor.cpp states them.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <typename Value>
void apply(const detail::InductorMask<Value>& mask, const Words& words, Planes<Value>& values,
           Extent extent) {
  map_planes(words, values, extent, [mask](U32 word) HWY_ATTR {
    const F32 u = uint_to_uniform_float(word, mask.rule);
    const auto is_set = mask.above ? u > f32(mask.bound) : u < f32(mask.bound);
    return hn::IfThenElseZero(hn::RebindMask(hn::ScalableTag<Value>(), is_set), all(Value{1}));
  });
}

/// Widens float32 variates, and maps each to its value.
template <typename Map>
HWY_INLINE void map_widened(const Planes<float>& variates, Planes<double>& values, Extent extent,
                            Map map) {
  const hn::Rebind<float, hn::DFromV<F64>> narrow;
  for (unsigned j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kF64)) {
      hn::Store(map(hn::PromoteTo(kF64, hn::LoadU(narrow, &variates[j][i]))), kF64, &values[j][i]);
    }
  }
}

HWY_INLINE F64 log1p(F64 x) { return math64::log1p_of_negative(x); }

/// Every formula but Cauchy's.
template <typename Real, typename V>
HWY_INLINE V by_logarithm(const detail::InductorQuantile<Real>& quantile, V u) {
  using detail::InductorFormula;
  using HWY_NAMESPACE::log_of_normal;
  using math64::log_of_normal;
  constexpr Real kStep = scalar::kLastStep<Real>;
  const V infinite = all(-std::numeric_limits<Real>::infinity());
  const V zero = all(Real{0});
  if (quantile.formula == InductorFormula::log) {
    const V log = hn::IfThenElse(u == zero, infinite, log_of_normal(u));
    return all(quantile.scale) * hn::IfThenElse(u >= all(1 - kStep), all(-kStep), log);
  }
  const V at_zero = quantile.formula == InductorFormula::log1p_of_nonzero ? all(-kStep) : zero;
  const V log = hn::IfThenElse(u == all(Real{1}), infinite, log1p(zero - u));
  const V scaled = all(quantile.scale) * hn::IfThenElse(u == zero, at_zero, log);
  return quantile.formula == InductorFormula::geometric ? hn::Floor(scaled) + all(Real{1}) : scaled;
}

inline void apply(const detail::InductorQuantile<float>& quantile, const Words& words,
                  Planes<float>& values, Extent extent) {
  map_planes(words, values, extent, [quantile](U32 word) HWY_ATTR {
    const F32 u = uint_to_uniform_float(word, quantile.rule);
    if (quantile.formula != detail::InductorFormula::cauchy) {
      return by_logarithm(quantile, u);
    }
    const F32 folded = hn::ConvertTo(kF32, as_i32(word) ^ hn::BroadcastSignBit(as_i32(word)));
    const F32 centred = quantile.rule == detail::UniformRule::folded
                            ? hn::MulSub(folded, f32(scalar::kUniformScale), f32(0.5F))
                            : u - f32(0.5F);
    return hn::MulAdd(tan_of_small(f32(scalar::kPi) * centred), f32(quantile.scale),
                      f32(quantile.shift));
  });
}

inline void apply(const detail::InductorQuantile<double>& quantile, const Words& words,
                  Planes<double>& values, Extent extent) {
  Planes<float> uniforms;
  apply(detail::TritonUniform<std::uint32_t>{{}, quantile.rule}, words, uniforms, extent);
  map_widened(uniforms, values, extent, [quantile](F64 u) HWY_ATTR {
    if (quantile.formula != detail::InductorFormula::cauchy) {
      return by_logarithm(quantile, u);
    }
    return hn::MulAdd(math64::tan_of_small(all(scalar::f64::kPi) * (u - all(0.5))),
                      all(quantile.scale), all(quantile.shift));
  });
}

inline void apply(const detail::InductorLogNormal<float>& log_normal, const Words& words,
                  Planes<float>& values, Extent extent) {
  const auto value = [log_normal](F32 radius, F32 direction) HWY_ATTR {
    const F32 mean = f32(log_normal.mean);
    const F32 power = log_normal.std == 1
                          ? hn::MulAdd(radius, direction, mean)
                          : hn::MulAdd(radius * direction, f32(log_normal.std), mean);
    return log_normal.approximate ? exp_of_number(power) : accurate_exp(power);
  };
  for (unsigned j = 0; j < extent.outputs; j += 2) {
    for (std::size_t i = 0; i < extent.blocks; i += kLanes) {
      const F32 u1 = uint_to_uniform_float(hn::Load(kU32, &words[j][i]));
      const F32 radius = sfu::evaluate<sfu::Sqrt>(box_muller_square(u1));
      const SinCos angle =
          box_muller_angle(uint_to_uniform_float(hn::Load(kU32, &words[j + 1][i])));
      hn::Store(value(radius, angle.cos), kF32, &values[j][i]);
      if (j + 1 < extent.outputs) {
        hn::Store(value(radius, angle.sin), kF32, &values[j + 1][i]);
      }
    }
  }
}

inline void apply(const detail::InductorLogNormal<double>& log_normal, const Words& words,
                  Planes<double>& values, Extent extent) {
  Planes<float> normals;
  apply(detail::TritonNormal<std::uint32_t>{}, words, normals, extent);
  map_widened(normals, values, extent, [log_normal](F64 normal) HWY_ATTR {
    return math64::exp_of_number(hn::MulAdd(normal, all(log_normal.std), all(log_normal.mean)));
  });
}

/// No vector unit divides 64-bit integers.
inline void apply(const detail::LittleEndianRandint& randint, const Words& words,
                  Planes<std::uint64_t>& values, Extent extent) {
  for (std::size_t j = 0; j < extent.outputs; ++j) {
    for (std::size_t i = 0; i < extent.blocks; i += hn::Lanes(kU64)) {
      const U64 high = hn::ShiftLeft<32>(load_widened(&words[2 * j + 1][i]));
      hn::Store(high | load_widened(&words[2 * j][i]), kU64, &values[j][i]);
    }
    for (std::uint64_t& value : std::span(values[j]).first(extent.blocks)) {
      value = randint.low + (randint.range == 0 ? value : value % randint.range);
    }
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
