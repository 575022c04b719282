#pragma once

// The samplers of lane plans on CUDA's own functions. `sample(sampler, state, inputs...)` is a
// thread's next value. Each follows the function of cuRAND 10.4 or PyTorch 2.11 that is named at
// it, and fuses just where PyTorch's kernel does.

#include <cstdint>
#include <limits>
#include <numbers>

#include "curand.cuh"
#include "samebits/detail/samplers.hpp"
#include "sfu.cuh"
#include "torch_operators.cuh"

namespace samebits::cuda {

/// curandStatePhilox4_32_10_t, at word `offset` + `skipped`.
class ThreadState {
 public:
  __device__ ThreadState(std::uint64_t seed, std::uint64_t subsequence, std::uint64_t offset,
                         std::uint64_t skipped = 0)
      : seed_(halves(seed)),
        subsequence_(halves(subsequence)),
        next_block_(offset / 4 + (offset % 4 + skipped) / 4),
        words_read_((offset + skipped) % 4) {
    // Here a warp is still together. Later it would pay once for each branch that starts to read.
    draw_block();
  }

  __device__ std::uint32_t word() {
    if (words_read_ == 4) {
      draw_block();
      words_read_ = 0;
    }
    return block_[words_read_++];
  }

  __device__ float uniform() { return curand_uniform<float>({word(), 0, 0, 0}, 0); }

  /// curand_normal, which reads a pair of words on every other call.
  __device__ float normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) {
      return spare_;
    }
    const Words32 pair{word(), word(), 0, 0};
    spare_ = output(detail::CurandNormal<float>{}, pair, 1);
    return output(detail::CurandNormal<float>{}, pair, 0);
  }

 private:
  __device__ static uint2 halves(std::uint64_t x) {
    return {static_cast<unsigned>(x), static_cast<unsigned>(x >> 32)};
  }

  __device__ void draw_block() {
    const uint2 position = halves(next_block_++);
    block_ = philox_block(Words32{position.x, position.y, subsequence_.x, subsequence_.y}, seed_.x,
                          seed_.y, 10);
  }

  uint2 seed_;
  uint2 subsequence_;
  std::uint64_t next_block_;
  unsigned words_read_;
  Words32 block_{};
  float spare_ = 0;
  bool has_spare_ = false;
};

// Products that the compiler may not fuse with a sum.
__device__ inline float rounded_product(float a, float b) { return __fmul_rn(a, b); }
__device__ inline double rounded_product(double a, double b) { return __dmul_rn(a, b); }

/// sample_gamma.
template <typename Real>
__device__ Real sample(const detail::TorchGamma<Real>& gamma, ThreadState& state,
                       double concentration) {
  constexpr Real kLeastNormal = std::numeric_limits<Real>::min();
  const Real least = gamma.dtype == DType::float16 ? 0x1p-14F : kLeastNormal;
  const InDType<Real> in{gamma.dtype};
  const Real shape = in.load(concentration);
  if (!(shape > 0)) {
    return least;
  }
  const Real boost = shape < 1 ? ::pow(1 - Real{state.uniform()}, 1 / shape) : 1;
  const Real d = (shape < 1 ? in.round(shape + 1) : shape) - 1.0F / 3;
  const Real c = 1 / ::sqrt(9 * d);
  for (;;) {
    const Real z = state.normal();
    if (const Real root = ::fma(c, z, Real{1}); root > 0) {
      const Real cube = rounded_product(root * root, root);
      const Real u = 1 - Real{state.uniform()};
      const Real zz = z * z;
      if (u < ::fma(-0.0331F * zz, zz, Real{1}) ||
          ::log(u) < ::fma(Real{0.5}, zz, d * (1 - cube + ::log(cube)))) {
        return ::fmax(boost * d * cube, least);
      }
    }
  }
}

/// The logistic curve, squared, that curand_poisson_gammainc takes for the Poisson CDF.
class PoissonHat {
 public:
  __device__ explicit PoissonHat(float rate) : rate_(rate) {}

  __device__ static float exp(float x) {
    return sfu::ex2(__double2float_rn(x * std::numbers::log2e));
  }
  __device__ static float log(float x) {
    return __double2float_rn(sfu::lg2(x) * std::numbers::ln2);
  }

  __device__ float cdf(float x) const {
    const float denominator = 1 + exp(__fmaf_rn(alpha(), rate_ - x, -beta()));
    return sfu::rcp(denominator * denominator);
  }

  __device__ float quantile(float u) const {
    return __fmaf_rn(-(beta() + log(sfu::rsqrt(u) - 1)), sfu::rcp(alpha()), rate_);
  }

 private:
  __device__ float alpha() const {
    return __fmaf_rn(1.4324803F, sfu::rsqrt(rate_ - 0.124009795F), 0.00025361074F);
  }
  __device__ float beta() const {
    return __fmaf_rn(0.21096735F, sfu::rsqrt(rate_ - 1.9738116F), 0.9420173F);
  }

  float rate_;
};

/// curand_poisson_gammainc. Its log k! is CUDA's lgamma here, which rounds to the same float.
template <typename State>
__device__ unsigned poisson_under_hat(float rate, State& state) {
  const PoissonHat hat(rate);
  for (;;) {
    const float k = floorf(hat.quantile(state.uniform()));
    const float height = 1.3F * (hat.cdf(k + 1) - hat.cdf(k));
    // NOLINTBEGIN(concurrency-mt-unsafe): the device's lgamma sets no sign.
    const float log_mass =
        __fmaf_rn(k, PoissonHat::log(rate), -rate) - __double2float_rn(::lgamma(k + 1.0));
    // NOLINTEND(concurrency-mt-unsafe)
    if (state.uniform() * height < PoissonHat::exp(log_mass) && height >= 1e-20) {
      return __float2uint_rz(k);
    }
  }
}

/// curand_poisson.
template <typename State>
__device__ unsigned poisson_count(double rate, State& state) {
  unsigned count = 0;
  if (rate < 64) {
    for (float rest = expf(__double2float_rn(rate)); (rest *= state.uniform()) > 1;) {
      ++count;
    }
  } else if (rate <= 4000) {
    count = poisson_under_hat(__double2float_rn(rate), state);
  } else {
    const Words32 block{state.word(), state.word(), state.word(), state.word()};
    count = output(detail::CurandNormalPoisson<double>{{}, rate}, block, 0);
  }
  return count;
}

template <typename Real>
__device__ Real sample(const detail::TorchPoisson<Real>& poisson, ThreadState& state, double rate) {
  return static_cast<Real>(poisson_count(InDType<Real>{poisson.dtype}.load(rate), state));
}

/// curand_uniform_wrapper.
__device__ inline float low_24_bits(ThreadState& state) {
  return __uint2float_rn(state.word() << 8) * 0x1p-32F;
}

/// stirling_approx_tail.
template <typename Real>
__device__ Real stirling_tail(const detail::TorchBinomial<Real>& binomial, Real k) {
  static constexpr double kTable[]{// NOLINT(modernize-avoid-c-arrays): std::array is the host's.
                                   0.0810614667953272,  0.0413406959554092, 0.0276779256849983,
                                   0.02079067210376509, 0.0166446911898211, 0.0138761288230707,
                                   0.0118967099458917,  0.0104112652619720, 0.00925546218271273,
                                   0.00833056343336287};
  if (k <= 9 || (k < 10 && binomial.tabulates_below_10)) {
    return static_cast<Real>(kTable[static_cast<int>(k)]);
  }
  const Real next = k + 1;
  const double squared = next * next;
  return static_cast<Real>((1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / squared) / squared) / next);
}

/// btrs.
template <typename Real>
__device__ Real transformed_rejection(const detail::TorchBinomial<Real>& binomial,
                                      ThreadState& state, Real trials, Real p) {
  const InDType<Real> in{binomial.dtype};
  const Real mean = in.round(trials * p);
  const Real deviation = ::sqrt(in.round(mean * in.round(1 - p)));
  const auto b = static_cast<Real>(__fma_rn(2.53, deviation, 1.15));
  const auto a = static_cast<Real>(__fma_rn(0.01, p, __fma_rn(0.0248, b, -0.0873)));
  const Real centre = in.is_16_bit() ? mean + 0.5F : ::fma(trials, p, Real{0.5});
  const auto squeeze = static_cast<Real>(0.92 - 4.2 / b);
  const auto height = static_cast<Real>((2.83 + 5.1 / b) * deviation);
  const Real odds = in.round(p / in.round(1 - p));
  const Real mode = ::floor(in.round(in.round(trials + 1) * p));
  const auto tail = [&](Real k) -> double { return stirling_tail(binomial, k); };
  for (;;) {
    const Real x = low_24_bits(state) - 0.5F;
    const Real y = low_24_bits(state);
    const Real margin = 0.5F - ::fabs(x);
    const Real k = in.round(::floor(::fma(x, 2 * a / margin + b, centre)));
    if (k < 0 || k > trials) {
      continue;
    }
    if (margin >= 0.07 && y <= squeeze) {
      return k;
    }
    const Real failures = in.round(trials - k);
    const Real first = ::log((mode + 1) / (odds * (trials - mode + 1)));
    const Real second = in.round(trials + 1) * ::log((trials - mode + 1) / in.round(failures + 1));
    const Real third = ::log(odds * in.round(failures + 1) / in.round(k + 1));
    const double bound = __fma_rn(k + 0.5, third, __fma_rn(mode + 0.5, first, second)) +
                         tail(mode) + tail(trials - mode) - tail(k) - tail(failures);
    if (::log(y * height / (a / (margin * margin) + b)) <= static_cast<Real>(bound)) {
      return k;
    }
  }
}

/// sample_binomial and binomial_inversion.
template <typename Real>
__device__ Real sample(const detail::TorchBinomial<Real>& binomial, ThreadState& state,
                       double count, double prob) {
  const InDType<Real> in{binomial.dtype};
  const Real trials = in.load(count);
  const Real p = in.load(prob);
  if (!(trials > 0) || !(p > 0)) {
    return 0;
  }
  const Real lesser = ::fmin(p, 1 - p);
  Real hits = 0;
  if (in.round(trials * lesser) >= 10) {
    hits = transformed_rejection(binomial, state, trials, lesser);
  } else if (lesser > 0) {
    const Real log_miss = ::log1p(-lesser);
    for (Real spent = 0; (spent += ::ceil(::log(Real{low_24_bits(state)}) / log_miss)) <= trials;) {
      ++hits;
    }
  }
  return p > 0.5F ? trials - hits : hits;
}

}  // namespace samebits::cuda
