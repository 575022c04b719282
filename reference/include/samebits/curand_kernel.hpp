#pragma once

// cuRAND's device API under its own names, so that the body of a CUDA kernel compiles for a CPU:
//
//     using namespace samebits::curand_kernel;
//     curandState state;
//     curand_init(seed, thread, 0, &state);
//     const float z = curand_normal(&state);

#include <array>
#include <cstdint>

#include "samebits/curand.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are cuRAND's.

namespace samebits::curand_kernel {

using curand::State;

template <typename T>
struct Two {
  Two(const std::array<T, 2>& pair) : x(pair[0]), y(pair[1]) {}
  T x, y;
};

template <typename T>
struct Four {
  Four(const Two<T>& first, const Two<T>& second)
      : x(first.x), y(first.y), z(second.x), w(second.y) {}
  T x, y, z, w;
};

using float2 = Two<float>;
using double2 = Two<double>;
using uint4 = Four<unsigned>;
using float4 = Four<float>;
using double4 = Four<double>;

template <curand::Generator kGenerator>
struct StateOf : State {
  StateOf(std::uint64_t seed = 0, std::uint64_t subsequence = 0, std::uint64_t offset = 0)
      : State(kGenerator, seed, subsequence, offset) {}
};

using curandStateXORWOW_t = StateOf<curand::Generator::xorwow>;
using curandStateXORWOW = curandStateXORWOW_t;
using curandState_t = curandStateXORWOW_t;
using curandState = curandStateXORWOW_t;
using curandStatePhilox4_32_10_t = StateOf<curand::Generator::philox>;
using curandStatePhilox4_32_10 = curandStatePhilox4_32_10_t;

template <curand::Generator kGenerator>
void curand_init(std::uint64_t seed, std::uint64_t subsequence, std::uint64_t offset,
                 StateOf<kGenerator>* state) {
  *state = {seed, subsequence, offset};
}

inline void skipahead(std::uint64_t words, State* state) { state->skip(words); }
inline void skipahead_sequence(std::uint64_t count, State* state) {
  state->skip_subsequences(count);
}

inline unsigned curand(State* state) { return state->word(); }
inline float curand_uniform(State* state) { return state->uniform(); }
inline double curand_uniform_double(State* state) { return state->uniform_double(); }
inline float curand_normal(State* state) { return state->normal(); }
inline double curand_normal_double(State* state) { return state->normal_double(); }
inline float2 curand_normal2(State* state) { return state->normal2(); }
inline double2 curand_normal2_double(State* state) { return state->normal2_double(); }
inline unsigned curand_poisson(State* state, double rate) { return state->poisson(rate); }

inline float curand_log_normal(State* state, float mean, float std) {
  return state->log_normal(mean, std);
}
inline double curand_log_normal_double(State* state, double mean, double std) {
  return state->log_normal_double(mean, std);
}
inline float2 curand_log_normal2(State* state, float mean, float std) {
  return state->log_normal2(mean, std);
}
inline double2 curand_log_normal2_double(State* state, double mean, double std) {
  return state->log_normal2_double(mean, std);
}

// Only Philox has the rest. Braces evaluate from left to right.

inline uint4 curand4(curandStatePhilox4_32_10_t* state) {
  return {std::array{state->word(), state->word()}, std::array{state->word(), state->word()}};
}
inline float4 curand_uniform4(curandStatePhilox4_32_10_t* state) {
  return {std::array{state->uniform(), state->uniform()},
          std::array{state->uniform(), state->uniform()}};
}
inline double2 curand_uniform2_double(curandStatePhilox4_32_10_t* state) {
  return state->uniform2_double();
}
inline double4 curand_uniform4_double(curandStatePhilox4_32_10_t* state) {
  return {state->uniform2_double(), state->uniform2_double()};
}
inline float4 curand_normal4(curandStatePhilox4_32_10_t* state) {
  return {state->normal2(), state->normal2()};
}
inline double4 curand_normal4_double(curandStatePhilox4_32_10_t* state) {
  return {state->normal2_double(), state->normal2_double()};
}
inline float4 curand_log_normal4(curandStatePhilox4_32_10_t* state, float mean, float std) {
  return {state->log_normal2(mean, std), state->log_normal2(mean, std)};
}

}  // namespace samebits::curand_kernel

// NOLINTEND(readability-identifier-naming)
