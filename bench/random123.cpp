#include <Random123/philox.h>

#include <Random123/boxmuller.hpp>
#include <Random123/uniform.hpp>
#include <cmath>
#include <numbers>

#include "peers.hpp"

namespace samebits::bench {
namespace {

using Block = r123::Philox4x32::ctr_type;

/// Calls `convert(block, four_values)` for one block after another.
template <typename T, typename Convert>
Peer of_blocks(Law law, Convert convert) {
  return {law, "Random123", [convert](void* out, int count) {
            const r123::Philox4x32 philox;
            for (std::size_t block = 0; block < static_cast<std::size_t>(count) / 4; ++block) {
              convert(philox({{static_cast<std::uint32_t>(block), 0, 0, 0}}, {{kSeed, 0}}),
                      static_cast<T*>(out) + 4 * block);
            }
          }};
}

template <typename Convert>
Peer of_words(Law law, Convert convert) {
  using T = decltype(convert(0));
  return of_blocks<T>(law, [convert](const Block& block, T* values) {
    for (std::size_t j = 0; j < 4; ++j) {
      values[j] = convert(block[j]);
    }
  });
}

}  // namespace

std::vector<Peer> random123_peers() {
  return {
      of_words(Law::bits, [](std::uint32_t word) { return word; }),
      of_words(Law::uniform, [](std::uint32_t word) { return r123::u01<float>(word); }),
      of_words(Law::exponential,
               [](std::uint32_t word) { return -std::log(r123::u01<float>(word)); }),
      of_words(Law::cauchy,
               [](std::uint32_t word) {
                 return std::tan(std::numbers::pi_v<float> * (r123::u01<float>(word) - 0.5F));
               }),
      of_blocks<float>(Law::normal,
                       [](const Block& block, float* values) {
                         for (std::size_t j = 0; j < 4; j += 2) {
                           const r123::float2 pair = r123::boxmuller(block[j], block[j + 1]);
                           values[j] = pair.x;
                           values[j + 1] = pair.y;
                         }
                       }),
  };
}

}  // namespace samebits::bench
