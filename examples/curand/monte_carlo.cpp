// Prices an Asian option under Merton's jumps, on a GPU or any CPU. Each path has the same bits.
//
//     nvcc -x cu monte_carlo.cpp
//     c++ -std=c++20 -ffp-contract=off monte_carlo.cpp $(pkg-config --cflags --libs samebits)
//
// samebits gives the random numbers. The kernel's own arithmetic must be written so that both
// compilers round alike: with fmaf where a product feeds a sum, and without the maths library.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#ifdef __CUDACC__
#include <curand_kernel.h>
#define DEVICE __device__
#else
#include <samebits/curand_kernel.hpp>
#define DEVICE
using namespace samebits::curand_kernel;
#endif

namespace {

constexpr int kPaths = 1 << 16;
constexpr int kMonths = 12;

DEVICE float average_price(int path) {
  curandState state;
  curand_init(1234, path, 0, &state);
  const float volatility = fmaf(curand_uniform(&state), 0.02F, 0.05F);
  float price = 100;
  float average = 0;
  for (int month = 0; month < kMonths; ++month) {
    price *= fmaf(curand_normal(&state), volatility, 1.004F);
    for (unsigned jumps = curand_poisson(&state, 0.1); jumps > 0; --jumps) {
      price *= curand_log_normal(&state, -0.05F, 0.1F);
    }
    average = fmaf(price, 1.0F / kMonths, average);
  }
  return average;
}

#ifdef __CUDACC__
__global__ void simulate(float* averages) {
  const int path = blockIdx.x * blockDim.x + threadIdx.x;
  averages[path] = average_price(path);
}

bool simulate_all(std::vector<float>& averages) {
  float* on_gpu = nullptr;
  cudaMalloc(&on_gpu, kPaths * sizeof(float));
  simulate<<<kPaths / 256, 256>>>(on_gpu);
  return cudaMemcpy(averages.data(), on_gpu, kPaths * sizeof(float), cudaMemcpyDefault) ==
         cudaSuccess;
}
#else
bool simulate_all(std::vector<float>& averages) {
  for (int path = 0; path < kPaths; ++path) {
    averages[path] = average_price(path);
  }
  return true;
}
#endif

}  // namespace

int main() {
  std::vector<float> averages(kPaths);
  if (!simulate_all(averages)) {
    std::fputs("the kernel did not run\n", stderr);
    return 1;
  }
  double payoffs = 0;
  std::uint64_t hash = 0;
  for (const float average : averages) {
    payoffs += std::fmax(average - 100, 0.0F);
    std::uint32_t bits = 0;
    std::memcpy(&bits, &average, sizeof bits);
    hash = (hash ^ bits) * 0x100000001B3;
  }
  std::printf("price %.6f, hash of all paths %016llx\n", payoffs / kPaths,
              static_cast<unsigned long long>(hash));
}
