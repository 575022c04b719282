#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "log_p.hpp"
#include "samebits/stats/detail/repeats.hpp"

namespace samebits::stats {

/// Evidence that events come too often, with no approximation. A gambler stakes a fixed share of
/// its wealth on each event, at odds that are fair or worse given all that came before. By Ville's
/// inequality it ever multiplies it by W with a chance of at most 1/W. There is a gambler for each
/// stake and each starting position.
class Wager {
 public:
  /// The event happened at `position`, and its chance was at most `chance`.
  void win(std::size_t position, double chance) {
    const double odds = 1 / chance;
    for (std::size_t i = 0; i < kStakes.size(); ++i) {
      Gambler& gambler = gamblers_[i];
      if (gambler.wealth <= Wealth{}) {
        gambler = {{}, position};
      }
      gambler.wealth.multiply(1 - kStakes[i] + kStakes[i] * odds);
      if (gambler.wealth > best_.wealth) {
        best_ = gambler;
        best_end_ = position + 1;
      }
    }
    playing_ = true;
  }

  void lose() {
    if (playing_) {
      playing_ = false;
      for (std::size_t i = 0; i < kStakes.size(); ++i) {
        Wealth& wealth = gamblers_[i].wealth;
        wealth.multiply(1 - kStakes[i]);
        wealth = std::max(wealth, Wealth{});
        playing_ = playing_ || wealth > Wealth{};
      }
    }
  }

  /// That of the richest gambler, among `starts` starting positions.
  Stretch best_stretch(double starts) const {
    return {.first = best_.first,
            .end = best_end_,
            .p = from_log(log_gamblers(starts) - best_.wealth.log())};
  }

  static double log_gamblers(double starts) {
    return std::log(std::max(starts, 1.0) * static_cast<double>(kStakes.size()));
  }

 private:
  static constexpr std::array kStakes{1.0, 0.5, 0.125, 1.0 / 64, 1.0 / 4096};

  /// rest * 2^(512 steps), since it outgrows a double and a logarithm for each bet is slow.
  struct Wealth {
    long steps = 0;
    double rest = 1;

    void multiply(double factor) {
      rest *= factor;
      if (rest >= 0x1p512) {
        *this = {steps + 1, rest * 0x1p-512};
      } else if (rest < 1 && steps > 0) {
        *this = rest == 0 ? Wealth{} : Wealth{steps - 1, rest * 0x1p512};
      }
    }
    double log() const {
      return static_cast<double>(steps) * 512 * std::numbers::ln2 + std::log(rest);
    }
    friend auto operator<=>(const Wealth&, const Wealth&) = default;
  };

  struct Gambler {
    Wealth wealth;
    std::size_t first = 0;
  };

  std::array<Gambler, kStakes.size()> gamblers_{};
  Gambler best_{};
  std::size_t best_end_ = 0;
  bool playing_ = false;
};

}  // namespace samebits::stats
