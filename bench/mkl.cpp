#include "peers.hpp"

#ifdef SAMEBITS_MKL
#include <mkl_vsl.h>

#include <stdexcept>

namespace samebits::bench {
namespace {

void require_success(int status) {
  if (status != VSL_STATUS_OK) {
    throw std::runtime_error("MKL failed with status " + std::to_string(status));
  }
}

/// The stream is made before the clock runs, and lasts as long as the program.
template <typename T, typename... Parameters>
Peer peer(Law law, const char* name,
          int (*generate)(MKL_INT, VSLStreamStatePtr, MKL_INT, T*, Parameters...), int method,
          Parameters... parameters) {
  VSLStreamStatePtr stream = nullptr;
  require_success(vslNewStream(&stream, VSL_BRNG_PHILOX4X32X10, kSeed));
  return {law, name, [=](void* out, int count) {
            require_success(generate(method, stream, count, static_cast<T*>(out), parameters...));
          }};
}

}  // namespace

std::vector<Peer> mkl_peers() {
  return {
      peer(Law::bits, "MKL", viRngUniformBits, VSL_RNG_METHOD_UNIFORMBITS_STD),
      peer(Law::bits, "MKL Bits32", viRngUniformBits32, VSL_RNG_METHOD_UNIFORMBITS32_STD),
      peer(Law::uniform, "MKL", vsRngUniform, VSL_RNG_METHOD_UNIFORM_STD, 0.0F, 1.0F),
      peer(Law::normal, "MKL BoxMuller", vsRngGaussian, VSL_RNG_METHOD_GAUSSIAN_BOXMULLER, 0.0F,
           1.0F),
      peer(Law::normal, "MKL BoxMuller2", vsRngGaussian, VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2, 0.0F,
           1.0F),
      peer(Law::normal, "MKL ICDF", vsRngGaussian, VSL_RNG_METHOD_GAUSSIAN_ICDF, 0.0F, 1.0F),
      peer(Law::exponential, "MKL", vsRngExponential, VSL_RNG_METHOD_EXPONENTIAL_ICDF, 0.0F, 1.0F),
      peer(Law::cauchy, "MKL", vsRngCauchy, VSL_RNG_METHOD_CAUCHY_ICDF, 0.0F, 1.0F),
  };
}

}  // namespace samebits::bench
#else
std::vector<samebits::bench::Peer> samebits::bench::mkl_peers() { return {}; }
#endif
