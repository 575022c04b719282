#include "scalar/math64.hpp"

#include <bit>
#include <map>
#include <set>

#include "reference/recordings.hpp"

namespace samebits::scalar::f64 {
namespace {

/// The second operand is pow's exponent.
using Functions = std::map<std::string, double (*)(double, double)>;

template <double (*kFunction)(double)>
double unary(double x, double /*exponent*/) {
  return kFunction(x);
}

void expect_recorded(const std::string& path, const Functions& functions) {
  std::set<std::string> tested;
  for (const Json& run : recorded_cases(path)) {
    const auto bits = [&](const char* field) -> std::uint64_t {
      return std::stoull(run.at(field).get<std::string>(), nullptr, 16);
    };
    const auto function = functions.at(run.at("function"));
    const double exponent = run.value("exponent", 0.0);
    const std::uint64_t count = run.at("count");
    const std::uint64_t step = bits("step");
    std::uint64_t checksum = 0;
    for (std::uint64_t i = 0, x = bits("first"); i < count; ++i, x += step) {
      checksum +=
          (2 * i + 1) * std::bit_cast<std::uint64_t>(function(std::bit_cast<double>(x), exponent));
    }
    EXPECT_EQ(checksum, bits("checksum")) << run;
    tested.insert(run.at("function").get<std::string>());
  }
  EXPECT_EQ(tested.size(), functions.size());
}

TEST(Math64, MatchesCudaBitForBit) {
  expect_recorded("tests/data/cuda_double_maths.json",
                  {{"rcp", unary<rcp_approx>},
                   {"log", unary<log_of_normal>},
                   {"exp", unary<exp_of_number>},
                   {"tan", unary<tan_of_small>},
                   {"sinpi", [](double x, double) { return sin_cos_pi(x).sin; }},
                   {"cospi", [](double x, double) { return sin_cos_pi(x).cos; }}});
  expect_recorded(
      "tests/data/cuda_double_special.json",
      {{"log1p", unary<log1p_of_negative>}, {"pow", pow_of_fraction}, {"erfinv", unary<erfinv>}});
}

}  // namespace
}  // namespace samebits::scalar::f64
