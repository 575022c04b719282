#pragma once

// Which Highway targets are compiled, and how one is called. Include it before any Highway header.

// Highway's MulAdd is not fused below AVX2, and 32-bit Arm's vectors flush subnormals, so those
// CPUs use the scalar form.
#ifdef __arm__
#define SAMEBITS_VECTOR_TARGETS 0
#else
#define SAMEBITS_VECTOR_TARGETS (HWY_AVX2 | HWY_AVX3 | HWY_NEON)
#endif

// Highway insists on a portable target as well, for which the sources compile nothing.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (~(SAMEBITS_VECTOR_TARGETS | HWY_EMU128 | HWY_SCALAR))
// Even under a parent project's -march=native, which would otherwise drop the lesser targets.
#ifndef HWY_COMPILE_ALL_ATTAINABLE
#define HWY_COMPILE_ALL_ATTAINABLE
#endif

#include <hwy/targets.h>

#include <cstddef>

#include "samebits/execution.hpp"

namespace samebits::vector {

template <typename Function>
Function* form_for(Target target, Function* avx2, Function* avx512, Function* neon) {
  if (target == Target::neon) {
    return neon;
  }
  return target == Target::avx512 ? avx512 : avx2;
}

}  // namespace samebits::vector

/// The form of `function`, whose type is `Function`, for a resolved vector target.
#define SAMEBITS_DISPATCH(Function, function, target)                       \
  ::samebits::vector::form_for<Function>(target, HWY_CHOOSE_AVX2(function), \
                                         HWY_CHOOSE_AVX3(function), HWY_CHOOSE_NEON(function))
