#include "recipes/poisson_table.hpp"

#include <cmath>

namespace samebits {

// cuRAND computes it on the host, with the C library's exp and log.
std::vector<detail::AliasColumn> poisson_table(double rate) {
  // It has every count whose mass does not underflow.
  std::vector<detail::AliasColumn> table;
  std::vector<double> masses;
  double log_factorial = 0;
  for (std::uint32_t k = 0;; log_factorial += std::log(++k)) {
    const double mass = std::exp(k * std::log(rate) - rate - log_factorial);
    if (mass > 0) {
      table.push_back({0, k, k});
      masses.push_back(mass);
    } else if (!masses.empty()) {
      break;
    }
  }
  // Sweeps from the left fill each short column from the last that is still too tall.
  const double height = 1 / static_cast<double>(table.size());
  std::size_t tall = table.size();
  for (std::size_t i = 0, idle = 0; idle < table.size(); i = (i + 1) % table.size(), ++idle) {
    while (tall > 0 && masses[tall - 1] < height) {
      --tall;
    }
    if (tall > 0 && masses[i] < height && table[i].alias == table[i].own) {
      table[i].alias = table[tall - 1].own;
      masses[tall - 1] -= height - masses[i];
      idle = 0;
    }
  }
  for (std::size_t i = 0; i < table.size(); ++i) {
    table[i].limit = static_cast<double>(i) * height + masses[i];
  }
  return table;
}

}  // namespace samebits
