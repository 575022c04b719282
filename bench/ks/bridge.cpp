// stats::ks_test as a C function, for ks_table.py.

#include <cstddef>
#include <map>
#include <string_view>

#include "samebits/stats/ks.hpp"

/// D against the standard law that SciPy calls `law`.
extern "C" double bridge_ks(const float* values, std::size_t count, const char* law) {
  using namespace samebits::stats;
  const std::map<std::string_view, Distribution> laws{
      {"uniform", Uniform{}}, {"norm", Normal{}}, {"cauchy", Cauchy{}}};
  return ks_test(std::span(values, count), laws.at(law)).statistic;
}
