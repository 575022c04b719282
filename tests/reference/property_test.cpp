// However a tensor is cut up, laid out or computed, its values are those that one thread of the
// scalar form gives, which the recordings anchor. SAMEBITS_PROPERTY_SEED and
// SAMEBITS_PROPERTY_TRIALS choose other cases, and more.
//
// This is also cross-compiled, so it needs only the public headers and gtest.h.

#include <gtest/gtest.h>

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <set>
#include <sstream>

#include "reference/conj_problem.hpp"
#include "reference/random_recipes.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/fill.hpp"
#include "samebits/primitive.hpp"
#include "samebits/triton.hpp"

namespace samebits {
namespace {

constexpr Execution kScalar{1, Target::scalar};
/// Every form shares this many values among threads.
constexpr std::int64_t kManyValues = (1 << 18) + 1;
/// A case of that size takes the place of this many trials.
constexpr std::uint64_t kTrialsPerLargeCase = 12;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  if (text == nullptr) {
    return otherwise;
  }
  const char* const end = text + std::strlen(text);
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text, end, number);
  if (error != std::errc{} || stop != end || number == 0) {
    throw std::invalid_argument(std::string(name) + " must be a positive integer, not " + text);
  }
  return number;
}

std::string flags_of(Execution execution) {
  return std::string(" --target=").append(name_of(execution.target)) +
         " --threads=" + std::to_string(execution.threads);
}

std::string command_for(const Recipe& recipe, const Box& box, Execution execution) {
  std::ostringstream text;
  text << "samebits generate " << recipe.name();
  for (const auto& [name, value] : recipe.parameters()) {
    text << " --" << name << '=' << value.text();
  }
  for (std::size_t dim = 0; dim < box.shape.size(); ++dim) {
    text << (dim == 0 ? " --slice=" : ",") << box.origin[dim] << ':'
         << box.origin[dim] + box.shape[dim];
  }
  text << flags_of(execution) << " --hex";
  return text.str();
}

/// Compares all of the memory, gaps and margins too.
testing::AssertionResult holds(const Operand& out, const Memory& expected) {
  if (std::memcmp(out.bytes.data(), expected.data(), expected.size()) == 0) {
    return testing::AssertionSuccess();
  }
  const auto byte = std::ranges::mismatch(out.bytes, expected).in1 - out.bytes.begin();
  return testing::AssertionFailure()
         << "byte " << byte - out.origin << " is wrong, in " << name_of(out.dtype) << " of shape "
         << Value(out.shape).text() << " and strides " << Value(out.strides).text() << ", "
         << out.origin << " bytes into its memory";
}

enum class Call : std::uint8_t { whole, slice, shard };

void make(Call call, const View& out, const Recipe& recipe, const Box& box, Execution execution) {
  if (call == Call::whole) {
    fill(out, recipe, execution);
  } else if (call == Call::slice) {
    fill_slice(out, recipe, box.origin[0], execution);
  } else {
    fill_shard(out, recipe, box.origin, execution);
  }
}

/// A part of a tensor, with its values from the scalar form.
struct Known {
  Known(Recipe tensor, Call kind, Box part)
      : recipe(std::move(tensor)),
        call(kind),
        box(std::move(part)),
        values(recipe.dtype(), box.shape, row_major_strides(box.shape)) {
    const bool is_all = element_count(box.shape) == recipe.count();
    make(is_all ? Call::whole : call, values.view(), recipe, box, kScalar);
  }

  /// Those of a box inside this one.
  ConstView values_in(const Box& part) const {
    std::int64_t index = 0;
    for (std::size_t dim = 0; dim < part.shape.size() && element_count(part.shape) > 0; ++dim) {
      index += (part.origin[dim] - box.origin[dim]) * values.strides[dim];
    }
    return {&values.bytes[index * values.size()], values.dtype, part.shape, values.strides};
  }

  Recipe recipe;
  Call call;
  Box box;
  Operand values;
};

class Property : public testing::Test {
 protected:
  std::uint64_t trials() const { return trials_; }
  std::uint64_t large_trials() const { return (trials_ - 1) / kTrialsPerLargeCase + 1; }
  Random& random() { return random_; }

  /// Calls `check` for each recipe in each of its dtypes, `times` over, until a test fails.
  static void for_each_row(std::uint64_t times,
                           const std::function<void(const RecipeInfo&, DType)>& check) {
    const std::vector<RecipeInfo> rows = recipes();
    ASSERT_FALSE(rows.empty());
    for (std::uint64_t trial = 0; trial < times; ++trial) {
      for (const RecipeInfo& row : rows) {
        for (const DType dtype : row.dtypes) {
          ASSERT_NO_FATAL_FAILURE(check(row, dtype));
        }
      }
    }
  }

  std::int64_t small_count() { return 1 + random_.below(random_.pick({8, 70, 600, 3000, 3000})); }

  /// About `count` elements: all of a tensor, or part of a larger one, or of a huge one.
  Known draw(const RecipeInfo& row, DType dtype, Call call, std::int64_t count) {
    const bool all = call == Call::whole || random_.one_in(3);
    // PyTorch's tensors are limited by its address space.
    const int most_bits = row.traits.system == System::torch ? 36 : 54;
    const std::int64_t more = std::int64_t{1} << random_.pick({4, 14, 22, 35, most_bits});
    // Any part of a whole plan costs all of its tensor. trunc_normal has one in some releases.
    // cuRAND's Poisson counts cost all that come before them.
    const bool is_whole = row.name == "torch.trunc_normal" ||
                          (row.traits.system == System::curand && row.name.ends_with("poisson")) ||
                          detail::has_whole_plan(draw_recipe(random_, row, dtype, {1}));
    const std::int64_t limit =
        std::min(row.traits.max_count(dtype), is_whole ? 2 * count + 40000 : INT64_MAX);
    Dims shape = draw_shape(random_, count + (all ? 0 : random_.below(more)));
    while (element_count(shape) > limit) {
      shape = draw_shape(random_, limit - random_.below(limit));
    }
    const Recipe recipe = draw_recipe(random_, row, dtype, shape);
    const std::int64_t most = all ? recipe.count() : count;
    return {recipe, call,
            call == Call::slice ? draw_slice(random_, recipe, most)
                                : draw_shard(random_, recipe, most)};
  }

  /// Misaligned, with margins wider than a vector.
  Operand draw_output(DType dtype, const Dims& shape, const Dims& strides) {
    const auto unit = static_cast<std::int64_t>(random_.one_in(4) ? 1 : size_of(dtype));
    return {dtype, shape, strides, 128 + unit * random_.below(64), 128};
  }

  void expect_part(const Known& known, const Box& part, const Dims& strides, Execution execution) {
    Operand out = draw_output(known.recipe.dtype(), part.shape, strides);
    const Memory expected = with_elements(out, known.values_in(part));
    make(known.call, out.view(), known.recipe, part, execution);
    ASSERT_TRUE(holds(out, expected))
        << command_for(known.recipe, part, execution) << "\ndiffers from\n"
        << command_for(known.recipe, known.box, kScalar);
  }

  Execution any_execution() { return {1, random_.pick(available_targets())}; }
  unsigned any_threads() { return random_.pick({0U, 2U, 3U, 7U}); }

  void expect_any_split(Call call) {
    for_each_row(trials(), [&](const RecipeInfo& row, DType dtype) {
      const Known known = draw(row, dtype, call, small_count());
      for (const Box& part : draw_split(random_, known.box)) {
        ASSERT_NO_FATAL_FAILURE(
            expect_part(known, part, row_major_strides(part.shape), any_execution()));
      }
    });
  }

  using Function =
      std::function<void(const std::vector<ConstView>&, const std::vector<View>&, Execution)>;

  void expect_every_target(const Primitive& types, const Function& function, bool large) {
    const std::int64_t count = small_count() + (large ? kManyValues : 0);
    std::vector<Operand> operands;
    std::vector<ConstView> operand_views;
    operands.reserve(types.operands);
    while (operands.size() < types.operands) {
      operands.push_back(draw_operand(random_, types.operand_dtype, count));
      operand_views.emplace_back(operands.back().view());
    }
    const std::vector blank(types.results, draw_output(types.result_dtype, {count}, {1}));
    const auto results_of = [&](Execution execution) {
      std::vector<Operand> results = blank;
      std::vector<View> views;
      std::ranges::transform(results, std::back_inserter(views),
                             [](Operand& result) { return result.view(); });
      function(operand_views, views, execution);
      return results;
    };
    std::vector<Operand> expected = results_of(kScalar);
    const std::vector<Target> targets =
        large ? std::vector{any_execution().target} : available_targets();
    for (const Target target : targets) {
      const Execution execution{any_threads(), target};
      const std::vector<Operand> results = results_of(execution);
      for (std::size_t n = 0; n < results.size(); ++n) {
        ASSERT_TRUE(holds(results[n],
                          large ? expected[n].bytes : with_elements(blank[n], expected[n].view())))
            << "result " << n << " of " << types.name << " on " << name_of(types.operand_dtype)
            << flags_of(execution);
      }
    }
  }

 private:
  std::uint64_t seed_ = setting("SAMEBITS_PROPERTY_SEED", 1);
  std::uint64_t trials_ = setting("SAMEBITS_PROPERTY_TRIALS", kTrialsPerLargeCase);
  Random random_{seed_};
  testing::ScopedTrace trace_{__FILE__, __LINE__,
                              testing::Message() << "SAMEBITS_PROPERTY_SEED=" << seed_
                                                 << " SAMEBITS_PROPERTY_TRIALS=" << trials_};
};

TEST_F(Property, TheCasesVaryEveryParameterOfEveryRecipe) {
  for (const RecipeInfo& row : recipes()) {
    std::map<std::string_view, std::set<std::string>> seen;
    for (int trial = 0; trial < 200; ++trial) {
      const Dims shape = draw_shape(random(), small_count());
      const Recipe recipe = draw_recipe(random(), row, row.dtypes.front(), shape);
      for (const ParameterInfo& parameter : row.parameters) {
        const auto given = recipe.parameters().find(parameter.name);
        seen[parameter.name].insert(given == recipe.parameters().end() ? "" : given->second.text());
      }
    }
    for (const auto& [parameter, values] : seen) {
      EXPECT_GT(values.size(), 1U) << "draw_value has nothing for " << row.name << ' ' << parameter;
    }
  }
}

TEST_F(Property, AnySplitIntoSlicesEqualsTheWhole) { expect_any_split(Call::slice); }

TEST_F(Property, AnySplitIntoShardsEqualsTheWhole) { expect_any_split(Call::shard); }

TEST_F(Property, EveryTargetGivesARecipeTheScalarFormsBits) {
  for_each_row(trials(), [&](const RecipeInfo& row, DType dtype) {
    const Known known = draw(row, dtype, Call::slice, small_count());
    for (const Target target : available_targets()) {
      ASSERT_NO_FATAL_FAILURE(expect_part(known, known.box, {1}, {1, target}));
    }
  });
}

TEST_F(Property, AnyStridesGetTheSameElementsAndNothingElseIsTouched) {
  for_each_row(trials(), [&](const RecipeInfo& row, DType dtype) {
    const Call call = random().pick({Call::whole, Call::slice, Call::shard});
    const Known known = draw(row, dtype, call, small_count());
    const Dims strides = draw_strides(random(), known.box.shape);
    expect_part(known, known.box, strides, any_execution());
  });
}

TEST_F(Property, ThreadsChangeNoBitOfARecipe) {
  for (std::uint64_t trial = 0; trial < large_trials(); ++trial) {
    for (const RecipeInfo& row : recipes()) {
      const Call call = random().pick({Call::slice, Call::shard});
      const DType dtype = random().pick(row.dtypes);
      const Known known = draw(row, dtype, call, kManyValues + random().below(kManyValues / 4));
      for (const Target target : available_targets()) {
        const Dims& shape = known.box.shape;
        const Dims strides =
            random().one_in(2) ? row_major_strides(shape) : draw_strides(random(), shape);
        ASSERT_NO_FATAL_FAILURE(expect_part(known, known.box, strides, {any_threads(), target}));
      }
    }
  }
}

TEST_F(Property, EveryTargetAndThreadCountGivesAPrimitiveTheScalarFormsBits) {
  ASSERT_FALSE(primitives().empty());
  for (std::uint64_t trial = 0; trial < trials(); ++trial) {
    for (const Primitive& primitive : primitives()) {
      const int rounds = random().one_in(2) ? kDefaultRounds : static_cast<int>(random().below(15));
      const auto function = [&](const auto& operands, const auto& results, Execution execution) {
        evaluate(primitive.name, operands, results, execution, rounds);
      };
      ASSERT_NO_FATAL_FAILURE(
          expect_every_target(primitive, function, trial % kTrialsPerLargeCase == 0));
    }
  }
}

TEST_F(Property, EveryTargetAndThreadCountGivesTritonsFunctionsTheSameBitsAtAnyOffsets) {
  for_each_row(trials(), [&](const RecipeInfo& row, DType dtype) {
    if (row.traits.system != System::triton) {
      return;
    }
    const Recipe recipe = draw_recipe(random(), row, dtype, {1});
    SCOPED_TRACE(command_for(recipe, {}, kScalar));
    const bool wide = recipe.parameters().at("offset-bits").text() == "64";
    const Primitive types{row.name, wide ? DType::int64 : DType::int32, 1, dtype,
                          row.name.ends_with("4x") ? 4U : 1U};
    const auto function = [&](const auto& offsets, const auto& results, Execution execution) {
      triton::random(recipe, offsets[0], results, execution);
    };
    expect_every_target(types, function, random().one_in(kTrialsPerLargeCase));
  });
}

TEST_F(Property, ConjTakesAnyStridesAndWorksInPlace) {
  ConjProblems problems(random().word());
  for (std::uint64_t number = 0; number < 20 * trials(); ++number) {
    ConjProblem problem = problems.next();
    const Memory expected = problem.expected();
    auto& [inputs, output, conjugate] = problem;
    if (inputs.size() == 1) {
      conj(inputs[0].view(), output.view(), conjugate);
    } else {
      conj(inputs[0].view(), inputs[1].view(), output.view(), conjugate);
    }
    ASSERT_TRUE(holds(output, expected)) << "problem " << number;

    const Memory expected_in_place = ConjProblem{{output}, output}.expected();
    conj(output.view(), output.view());
    ASSERT_TRUE(holds(output, expected_in_place)) << "problem " << number << ", in place";
  }
}

}  // namespace
}  // namespace samebits
