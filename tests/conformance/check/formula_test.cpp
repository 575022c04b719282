#include "inference/formula.hpp"

#include <gtest/gtest.h>

#include "inference/kernel.hpp"
#include "inference/streams.hpp"
#include "samebits/fill.hpp"

namespace samebits::conformance::inference {
namespace {

// A formula is written apart from the reference, so each must be held to it.
TEST(Formula, AllowsEveryRecipesValuesAndNotAnotherSeeds) {
  constexpr std::int64_t kCount = 20'000;
  int modelled = 0;
  for (const DType dtype :
       {DType::float32, DType::float64, DType::bfloat16, DType::int64, DType::uint8}) {
    const auto streams_at = [&](int seed) {
      return streams_for(dtype, {{"seed", seed}, {"offset", 8}, {"count", kCount}}, recipes());
    };
    const std::vector<Recipe> streams = streams_at(1);
    const std::vector<Recipe> others = streams_at(2);
    for (std::size_t n = 0; n < streams.size(); ++n) {
      const Formula formula = model_of(streams[n]).formula;
      if (formula.variate.shape == Shape::opaque) {
        continue;
      }
      ++modelled;
      const Output values(streams[n].dtype(), {kCount});
      fill(values.view(), streams[n]);
      const Slice slice = whole(streams[n]);
      const Data data = data_of(values.view());
      const Specimen specimen{slice, data};
      EXPECT_TRUE(specimen.counterexamples({{streams[n]}, formula}).empty())
          << streams[n].name() << " in " << name_of(dtype);
      EXPECT_FALSE(specimen.counterexamples({{others.at(n)}, formula}).empty())
          << streams[n].name();
    }
  }
  EXPECT_GT(modelled, 100);
}

}  // namespace
}  // namespace samebits::conformance::inference
