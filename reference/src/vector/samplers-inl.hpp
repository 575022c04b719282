// The samplers of lane plans, as scalar/gamma.cpp, poisson.cpp and binomial.cpp state them. Like a
// GPU's warp, a vector takes every branch that any lane takes, and loops until its last is done.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

HWY_INLINE F64 log(F64 x) {
  return hn::IfThenElse(x == all(0.0), to_doubles(hn::Neg(infinity())).lower,
                        math64::log_of_normal(x));
}

/// It is called once for a value, and has no vector form.
HWY_INLINE F64 pow(F64 x, F64 y) {
  HWY_ALIGN std::array<double, kLanes / 2> exponents;
  hn::Store(y, kF64, exponents.data());
  return lane_by_lane(
      x, [&](double each, std::size_t lane) { return scalar::pow(each, exponents[lane]); });
}

template <typename Real, typename V>
V draw(const detail::TorchGamma<Real>& gamma, Cursors<Real>& cursors, V concentration) {
  const V one = all(Real{1});
  V alpha = held(gamma.dtype, concentration);
  auto open = alpha > all(Real{0});
  V scale = one;
  if (const auto small = hn::And(open, alpha < one); any<Real>(small)) {
    const V u = one - from_floats<Real>(cursors.uniform(small));
    scale = pow(hn::IfThenElse(small, u, one), one / alpha);
    alpha = hn::IfThenElse(small, held(gamma.dtype, alpha + one), alpha);
  }
  const V d = alpha - all(Real{1.0F / 3});
  const V c = one / hn::Sqrt(all(Real{9}) * d);
  V sample = all(Real{0});
  F32 radius = f32(0);
  I32 phase = i32(0);
  for (bool is_spare = false; any<Real>(open); is_spare = !is_spare) {
    if (is_spare) {
      phase = sfu::cosine_phase(phase);
    } else {
      radius = hn::Sqrt(f32(-2) * log_of_normal(cursors.uniform(open)));
      phase = sfu::phase_of_small(hn::MulAdd(to_nearest_float(cursors.word(open)),
                                             f32(scalar::kRadiansPerWord),
                                             f32(scalar::kRadiansPerWord / 2)));
    }
    const V x = from_floats<Real>(radius * sfu::evaluate<sfu::Sine>(phase));
    const V y = hn::MulAdd(x, c, one);
    const auto trying = hn::And(open, y > all(Real{0}));
    const V v = y * y * y;
    const V u = one - from_floats<Real>(cursors.uniform(trying));
    const V square = x * x;
    auto accepted = u < hn::MulAdd(square, all(Real{-0.0331F}) * square, one);
    if (any<Real>(hn::AndNot(accepted, trying))) {
      accepted =
          hn::Or(accepted, log(u) < hn::MulAdd(square, all(Real{0.5}), d * (one - v + log(v))));
    }
    accepted = hn::And(accepted, trying);
    sample = hn::IfThenElse(accepted, scale * d * v, sample);
    open = hn::AndNot(accepted, open);
  }
  const V least =
      all<Real>(gamma.dtype == DType::float16 ? 0x1p-14F : std::numeric_limits<Real>::min());
  return hn::IfThenElse(sample < least, least, sample);
}

// Poisson. Each method gives 0 in the lanes that are not `open`.

template <typename Real>
Reals<Real> poisson_by_product(F32 rate, Cursors<Real>& cursors, MaskOf<Real> open) {
  Reals<Real> count = all(Real{0});
  for (F32 product = accurate_exp(rate); any<Real>(open);) {
    // A finished lane's product is kept from vanishing, since subnormal products are slow.
    product = hn::Max(product, f32(0.5F)) * cursors.uniform(open);
    open = hn::And(open, from_floats<Real>(product) > all(Real{1}));
    count = count + hn::IfThenElseZero(open, all(Real{1}));
  }
  return count;
}

HWY_INLINE F32 rough_exp(F32 x) {
  return sfu::ex2(in_double([](F64 y) HWY_ATTR { return y * all(scalar::f64::kLog2E); }, x));
}

HWY_INLINE F32 rough_log(F32 x) {
  return in_double([](F64 y) HWY_ATTR { return y * all(scalar::f64::kLn2); }, sfu::lg2(x));
}

HWY_INLINE F32 fitted(const scalar::RateFit& fit, F32 rate) {
  return hn::MulAdd(sfu::rsqrt(rate - f32(fit.shift)), f32(fit.scale), f32(fit.base));
}

inline F64 log_gamma(F64 a) {
  const F64 inverse = all(1.0) / a;
  const F64 series = hn::MulAdd(polynomial(scalar::kStirlingPolynomial, inverse * inverse), inverse,
                                all(scalar::kHalfLogTwoPi));
  const F64 half_log = all(0.5) * math64::log_of_normal(a);
  return hn::MulSub(a - all(0.5), half_log, a) + hn::MulAdd(a - all(0.5), half_log, series);
}

template <typename Real>
Reals<Real> poisson_by_rejection(F32 rate, Cursors<Real>& cursors, MaskOf<Real> open) {
  const F32 slope = fitted(scalar::kSlopeFit, rate);
  const F32 intercept = fitted(scalar::kInterceptFit, rate);
  const F32 spread = sfu::rcp(slope);
  const F32 log_rate = rough_log(rate);
  const auto fitted_cdf = [&](F32 x) HWY_ATTR {
    const F32 root = f32(1) + rough_exp(hn::MulSub(slope, rate - x, intercept));
    return sfu::rcp(root * root);
  };
  Reals<Real> count = all(Real{0});
  while (any<Real>(open)) {
    const F32 t = rough_log(sfu::rsqrt(cursors.uniform(open)) - f32(1));
    const F32 k = hn::Floor(hn::NegMulAdd(intercept + t, spread, rate));
    const F32 hat = (fitted_cdf(k + f32(1)) - fitted_cdf(k)) * f32(1.3F);
    const F32 mass = rough_exp(hn::MulSub(log_rate, k, rate) - in_double(log_gamma, k + f32(1)));
    // The float nearest to 10^-20 is below it.
    const Mask32 fits = hn::And(hn::Lt(cursors.uniform(open) * hat, mass), hat > f32(1e-20F));
    const auto candidate = from_floats<Real>(hn::IfThenElseZero(fits, k));
    const auto accepted = hn::And(open, candidate >= all(Real{scalar::kLeastCandidate}));
    count = hn::IfThenElse(accepted, candidate, count);
    open = hn::AndNot(accepted, open);
  }
  return count;
}

template <typename Real>
Reals<Real> poisson_by_normal(Reals<Real> rate, Cursors<Real>& cursors, MaskOf<Real> open) {
  Words words;
  Planes<double> normals;
  for (auto& plane : words) {
    hn::Store(cursors.word(open), kU32, plane.data());
  }
  apply(detail::CurandNormal<double>{}, words, normals, {sizeof rate / sizeof(Real), 1});
  return hn::IfThenElseZero(open, lane_by_lane(rate, [&](Real each, std::size_t lane) {
                              return scalar::poisson_from_normal(each, normals[0][lane]);
                            }));
}

template <typename Real, typename V>
V draw(const detail::TorchPoisson<Real>& poisson, Cursors<Real>& cursors, V input) {
  const V rate = held(poisson.dtype, input);
  const auto small = rate < all(Real{scalar::kLeastRejectionRate});
  const auto not_large = rate <= all(Real{scalar::kGreatestRejectionRate});
  V count = poisson_by_product<Real>(to_floats(rate), cursors, small);
  if (const auto middling = hn::AndNot(small, not_large); any<Real>(middling)) {
    count = count + poisson_by_rejection<Real>(to_floats(rate), cursors, middling);
  }
  if (const auto large = hn::Not(not_large); any<Real>(large)) {
    count = count + poisson_by_normal<Real>(rate, cursors, large);
  }
  return count;
}

/// The successes in `n` trials, each of a probability `p` up to 1/2. Each method gives 0 in the
/// lanes that are not `open`.
template <typename Real>
class Successes {
 public:
  using V = Reals<Real>;

  Successes(const detail::TorchBinomial<Real>& sampler, Cursors<Real>& cursors, V n, V p)
      : n_(n), p_(p), sampler_(sampler), cursors_(cursors) {}

  V draw(MaskOf<Real> open) {
    const auto many = hn::And(open, held(n_ * p_) >= real(scalar::kLeastRejectionMean));
    const auto few = hn::AndNot(many, open);
    return (any<Real>(many) ? by_rejection(many) : real(0)) +
           (any<Real>(few) ? by_gaps(few) : real(0));
  }

 private:
  static HWY_INLINE V real(double x) { return all(static_cast<Real>(x)); }
  HWY_INLINE V held(V x) const { return HWY_NAMESPACE::held(sampler_.dtype, x); }

  HWY_INLINE V uniform(MaskOf<Real> open) {
    const I32 bits = as_i32(cursors_.word(open)) & i32(0xFFFFFF);
    return from_floats<Real>(hn::ConvertTo(kF32, bits) * f32(0x1p-24F));
  }

  V by_gaps(MaskOf<Real> open) {
    const V log_q = log1p(hn::Neg(hn::IfThenElseZero(open, p_)));
    V count = real(0);
    for (V trials = real(0); any<Real>(open);) {
      trials = trials + hn::Ceil(log(uniform(open)) / log_q);
      open = hn::AndNot(trials > n_, open);
      count = count + hn::IfThenElseZero(open, real(1));
    }
    return count;
  }

  V by_rejection(MaskOf<Real> open) {
    const V spq = hn::Sqrt(held(held(n_ * p_) * held(real(1) - p_)));
    const V b = in_double([](F64 s) HWY_ATTR { return hn::MulAdd(s, all(2.53), all(1.15)); }, spq);
    const V a = in_double(
        [](F64 p, F64 wide_b) HWY_ATTR {
          return hn::MulAdd(p, all(0.01), hn::MulAdd(wide_b, all(0.0248), all(-0.0873)));
        },
        p_, b);
    const V c =
        size_of(sampler_.dtype) == 2 ? held(n_ * p_) + real(0.5) : hn::MulAdd(n_, p_, real(0.5));
    const V v_r = in_double([](F64 wide_b) HWY_ATTR { return all(0.92) - all(4.2) / wide_b; }, b);
    const V alpha = in_double(
        [](F64 wide_b, F64 s) HWY_ATTR { return (all(2.83) + all(5.1) / wide_b) * s; }, b, spq);
    V count = real(0);
    while (any<Real>(open)) {
      const V u = uniform(open) - real(0.5);
      const V v = uniform(open);
      const V us = real(0.5) - hn::Abs(u);
      const V k = held(hn::Floor(hn::MulAdd((a + a) / us + b, u, c)));
      const auto trying = hn::AndNot(hn::Or(hn::Lt(k, real(0)), k > n_), open);
      auto accepted =
          hn::And(us >= real(0.07), v <= v_r);  // The float nearest to 0.07 is above it.
      if (any<Real>(hn::AndNot(accepted, trying))) {
        accepted = hn::Or(accepted, log(v * alpha / (a / (us * us) + b)) <= log_mass_ratio(k));
      }
      accepted = hn::And(accepted, trying);
      count = hn::IfThenElse(accepted, k, count);
      open = hn::AndNot(accepted, open);
    }
    return count;
  }

  V log_mass_ratio(V k) const {
    const V one = real(1);
    const V r = held(p_ / held(one - p_));
    const V m = hn::Floor(held(held(n_ + one) * p_));
    const V past_m = n_ - m + one;
    const V past_k = held(held(n_ - k) + one);
    const auto sum = [](F64 first, F64 wide_m, F64 log_m, F64 wide_k, F64 log_k, F64 plus_a,
                        F64 plus_b, F64 minus_a, F64 minus_b) HWY_ATTR {
      const F64 second = hn::MulAdd(wide_m + all(0.5), log_m, first);
      return hn::MulAdd(wide_k + all(0.5), log_k, second) + plus_a + plus_b - minus_a - minus_b;
    };
    return in_double(sum, held(n_ + one) * log(past_m / past_k), m, log((m + one) / (r * past_m)),
                     k, log(r * past_k / held(k + one)), stirling_remainder(m),
                     stirling_remainder(n_ - m), stirling_remainder(k),
                     stirling_remainder(held(n_ - k)));
  }

  V stirling_remainder(V k) const {
    const V next = k + real(1);
    V remainder = in_double(
        [](F64 x, F64 square) HWY_ATTR {
          return (all(1.0 / 12) - (all(1.0 / 360) - all(1.0 / 1260) / square) / square) / x;
        },
        next, next * next);
    if (const auto listed = sampler_.tabulates_below_10 ? k < real(10) : k <= real(9);
        any<Real>(listed)) {
      double from = 0;
      for (const double entry : scalar::kStirlingRemainders) {
        remainder = hn::IfThenElse(hn::And(listed, k >= real(from++)), real(entry), remainder);
      }
    }
    return remainder;
  }

  V n_;
  V p_;
  const detail::TorchBinomial<Real>& sampler_;
  Cursors<Real>& cursors_;
};

template <typename Real, typename V>
V draw(const detail::TorchBinomial<Real>& binomial, Cursors<Real>& cursors, V count, V prob) {
  const V n = held(binomial.dtype, count);
  const V p = held(binomial.dtype, prob);
  const auto possible = hn::And(n > all(Real{0}), p > all(Real{0}));
  const auto likely = p > all(Real{0.5});
  const V rarer = Successes<Real>(binomial, cursors, n, hn::IfThenElse(likely, all(Real{1}) - p, p))
                      .draw(hn::And(possible, p < all(Real{1})));
  const V successes = hn::IfThenElseZero(possible, hn::IfThenElse(likely, n - rarer, rarer));
  return hn::IfThenElse(hn::IsNaN(successes), from_floats<Real>(as_f32(u32(scalar::kNanBits))),
                        successes);
}

/// Whether a value takes many more turns of a loop than most. A wrong answer only costs time.
constexpr bool is_slow(const auto& /*sampler*/, auto /*element*/) { return false; }

template <typename Real>
constexpr bool is_slow(const detail::TorchBinomial<Real>& /*binomial*/, Real count, Real prob) {
  return count * std::min(prob, 1 - prob) < scalar::kLeastRejectionMean;
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
