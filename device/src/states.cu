// State plans, with a thread for each value, which skips ahead to it.

#include "states.cuh"

#include "box.cuh"
#include "curand.cuh"
#include "destination.cuh"
#include "launch.cuh"
#include "samebits/detail/xorwow.hpp"
#include "samplers.cuh"
#include "triton.cuh"

namespace samebits::cuda {
namespace {

/// curandStateXORWOW_t
class XorwowState {
 public:
  __device__ XorwowState(std::uint64_t seed, std::uint64_t subsequence, std::uint64_t offset,
                         std::uint64_t skipped, const detail::XorwowJumps& jumps) {
    const unsigned low = (static_cast<unsigned>(seed) ^ 0xAAD26B49) * 1099087573U;
    const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xF7DCEFDD) * 2591861531U;
    shifted_ = {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low};
    weyl_ = 6615241 + low + high + static_cast<unsigned>(offset + skipped) * 362437;
    shifted_ = jumped(shifted_, subsequence, &jumps[detail::kSubsequencePower]);
    shifted_ = jumped(jumped(shifted_, offset, jumps.data()), skipped, jumps.data());
  }

  __device__ std::uint32_t word() { return step(shifted_) + (weyl_ += 362437); }
  __device__ float uniform() { return curand_uniform<float>({word(), 0, 0, 0}, 0); }

 private:
  using Register = std::array<std::uint32_t, 5>;

  __device__ static std::uint32_t step(Register& shifted) {
    const auto [a, b, c, d, e] = shifted;
    const unsigned mixed = a ^ (a >> 2);
    shifted = {b, c, d, e, (e ^ (e << 4)) ^ (mixed ^ (mixed << 1))};
    return shifted[4];
  }

  /// By Horner's rule, with the polynomial of each bit of the count.
  __device__ __noinline__ static Register jumped(Register start, std::uint64_t count,
                                                 const Register* powers) {
    for (; count != 0; count &= count - 1) {
      const Register& coefficients = powers[__ffsll(static_cast<long long>(count)) - 1];
      Register sum{};
      for (int n = detail::kXorwowBits - 1; n >= 0; --n) {
        step(sum);
        const unsigned taken = coefficients[n / 32] >> (n % 32) & 1;
#pragma unroll
        for (int i = 0; i < 5; ++i) {
          sum[i] ^= start[i] * taken;
        }
      }
      start = sum;
    }
    return start;
  }

  Register shifted_;
  unsigned weyl_;
};

/// A plan, less what only the host can hold.
struct Threads {
  std::uint64_t seed;
  std::uint64_t subsequence;
  std::uint64_t offset;
  const std::uint64_t* spent;
  std::uint64_t count;
  std::uint64_t run;
  std::uint64_t first;
  /// Null for Philox.
  const detail::XorwowJumps* jumps;
};

/// Value `number` of a thread's, where `start(words)` is its state after so many words.
template <typename Function, typename Start>
__device__ auto value_in_thread(const Function& function, std::uint64_t number, Start start) {
  if constexpr (std::is_same_v<Function, detail::CurandPoisson>) {
    auto state = start(0);
    for (; number > 0; --number) {
      poisson_count(function.rate, state);
    }
    return poisson_count(function.rate, state);
  } else {
    constexpr detail::Appetite kAppetite = detail::appetite_of<Function>();
    auto state = start(number / kAppetite.values * kAppetite.words);
    const Words32 block{state.word(), state.word(), state.word(), state.word()};
    return output(function, block, static_cast<unsigned>(number % kAppetite.values));
  }
}

template <typename Function>
__global__ void fill_from_states(Function function, Threads threads, Destination out, Box box,
                                 std::uint64_t corner) {
  for (const std::int64_t n : GridStride(box.count)) {
    const Box::Distance distance = box.distance_of(n);
    const std::uint64_t index = corner + distance.in_stream;
    const std::uint64_t run = index / threads.run;
    const std::uint64_t thread = (threads.first + run) % threads.count;
    const std::uint64_t number = run / threads.count * threads.run + index % threads.run;
    const std::uint64_t subsequence = threads.subsequence + thread;
    const std::uint64_t spent = threads.spent != nullptr ? threads.spent[thread] : 0;
    const auto philox = [&](std::uint64_t words) {
      return ThreadState(threads.seed, subsequence, threads.offset, spent + words);
    };
    const auto xorwow = [&](std::uint64_t words) {
      return XorwowState(threads.seed, subsequence, threads.offset, spent + words, *threads.jumps);
    };
    out.store(distance.in_memory, threads.jumps != nullptr
                                      ? value_in_thread(function, number, xorwow)
                                      : value_in_thread(function, number, philox));
  }
}

}  // namespace

void fill_region(const detail::StatePlan& plan, const detail::Region& region, Stream stream) {
  const bool is_xorwow = plan.generator == curand::Generator::xorwow;
  const Scratch<detail::XorwowJumps> jumps(std::span(&detail::xorwow_jumps(), is_xorwow ? 1 : 0),
                                           stream);
  const Scratch<std::uint64_t> spent(plan.spent, stream);
  const Threads threads{plan.seed,    plan.subsequence, plan.offset,       spent.data(),
                        plan.threads, plan.run,         plan.first_thread, jumps.data()};
  const Destination out{region.out, plan.dtype, static_cast<int>(size_of(plan.dtype))};
  const Box box(region);
  const auto fill = [&]<typename Function>(const Function& function) {
    launch("fill_from_states", fill_from_states<Function>, box.count, stream, function, threads,
           out, box, region.first + plan.skip);
  };
  std::visit([&](const auto& function) { with_kernel_form(function, stream, fill); },
             plan.function);
}

}  // namespace samebits::cuda
