// Calls every function of cuRAND's device API in random orders, and prints a hash of each thread's
// results. Under nvcc it is cuRAND's own, which wrote tests/data/curand_program.txt.

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#include <curand_kernel.h>
#define DEVICE __device__
#else
#include <samebits/curand_kernel.hpp>
#define DEVICE
using namespace samebits::curand_kernel;
#endif

namespace {

constexpr int kThreads = 24;

struct Hash {
  unsigned long long value = 0;

  template <typename Result>
  DEVICE void add(const Result& result) {
    std::uint32_t words[sizeof result / 4];  // NOLINT(modernize-avoid-c-arrays): for the GPU too.
    memcpy(static_cast<void*>(words), &result, sizeof result);
    for (const std::uint32_t word : words) {
      value = (value ^ word) * 0x100000001B3 + 1;
    }
  }
};

// clang-format off
DEVICE void call_own(int /*which*/, curandState* /*state*/, Hash& /*hash*/) {}

DEVICE void call_own(int which, curandStatePhilox4_32_10_t* state, Hash& hash) {
  switch (which) {
    case 15: hash.add(curand4(state)); break;
    case 16: hash.add(curand_uniform4(state)); break;
    case 17: hash.add(curand_uniform2_double(state)); break;
    case 18: hash.add(curand_uniform4_double(state)); break;
    case 19: hash.add(curand_normal4(state)); break;
    case 20: hash.add(curand_normal4_double(state)); break;
    default: hash.add(curand_log_normal4(state, 0.5F, 3)); break;
  }
}

template <typename State>
DEVICE unsigned long long hash_of_thread(unsigned long long choice) {
  const auto next = [&] { return choice = choice * 6364136223846793005 + 1442695040888963407; };
  const unsigned long long seed = next();
  const unsigned long long subsequence = next() >> (seed >> 58);
  State state;
  curand_init(seed, subsequence, next() >> (subsequence & 63), &state);
  Hash hash;
  for (int call = 0; call < 2000; ++call) {
    const int which = static_cast<int>((next() >> 32) % 22);
    const unsigned long long count = next() >> (call % 64);
    const float mean = static_cast<float>(call % 7) / 8;
    switch (which) {
      case 0: hash.add(curand(&state)); break;
      case 1: hash.add(curand_uniform(&state)); break;
      case 2: hash.add(curand_uniform_double(&state)); break;
      case 3: hash.add(curand_normal(&state)); break;
      case 4: hash.add(curand_normal_double(&state)); break;
      case 5: hash.add(curand_normal2(&state)); break;
      case 6: hash.add(curand_normal2_double(&state)); break;
      case 7: hash.add(curand_log_normal(&state, mean, 1.5F)); break;
      case 8: hash.add(curand_log_normal_double(&state, mean, 1.5)); break;
      case 9: hash.add(curand_log_normal2(&state, mean, 1.5F)); break;
      case 10: hash.add(curand_log_normal2_double(&state, mean, 1.5)); break;
      case 11: hash.add(curand_poisson(&state, (call % 200) * 0.625)); break;
      case 12: hash.add(curand_poisson(&state, call * 5.0)); break;
      case 13: skipahead(count, &state); break;
      case 14: skipahead_sequence(count, &state); break;
      default: call_own(which, &state, hash);
    }
  }
  return hash.value;
}
// clang-format on

DEVICE void print_thread(int thread) {
  printf("%016llx %016llx\n", hash_of_thread<curandState>(thread),
         hash_of_thread<curandStatePhilox4_32_10_t>(thread));
}

#ifdef __CUDACC__
__global__ void print_on_gpu(int thread) { print_thread(thread); }
#endif

}  // namespace

int main() {
  for (int thread = 0; thread < kThreads; ++thread) {
#ifdef __CUDACC__
    print_on_gpu<<<1, 1>>>(thread);
    cudaDeviceSynchronize();
#else
    print_thread(thread);
#endif
  }
}
