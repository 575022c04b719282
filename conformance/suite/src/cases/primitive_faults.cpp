#include "cases/primitive_faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

#include "cases/primitive_judge.hpp"
#include "diagnosis/candidates.hpp"
#include "diagnosis/signed_multiply.hpp"
#include "diagnosis/unwritten.hpp"
#include "elements.hpp"
#include "inference/mistakes.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

using Explanations = std::vector<Explanation>;

/// Primitives that stand for one function in different releases of Triton.
constexpr std::array kReleaseGroups = std::to_array<std::array<std::string_view, 3>>({
    {"uniform.triton", "uniform.triton_1_1", "uniform.triton_1_1_1"},
    {"math.sqrt_rn", "math.sqrt_rn_ftz"},
    {"math.div_rn", "math.div_rn_ftz"},
    {"math.erf", "math.erf_3_9"},
    {"math.neg", "math.neg_by_subtraction"},
});

template <typename Word>
std::vector<std::vector<Word>> words_of(std::span<const ConstView> columns) {
  std::vector<std::vector<Word>> words;
  for (const ConstView& column : columns) {
    std::memcpy(words.emplace_back(column.count()).data(), column.data(), bytes_of(column).size());
  }
  return words;
}

template <typename Word>
void explain_umulhi(const PrimitiveRequest& request, std::span<const ConstView> actual,
                    Explanations& explanations) {
  const auto operands = words_of<Word>(request.operands);
  for (const SignedOperands which : kSignedOperands) {
    std::vector<Word> products(operands[0].size());
    std::ranges::transform(operands[0], operands[1], products.begin(),
                           [&](Word a, Word b) { return signed_umulhi(a, b, which); });
    if (products == words_of<Word>(actual)[0]) {
      explanations.push_back(signed_multiply(8 * sizeof(Word), which));
    }
  }
}

template <typename Word>
class PhiloxAnswer {
 public:
  PhiloxAnswer(const PrimitiveRequest& request, std::span<const ConstView> actual)
      : operands_(words_of<Word>(request.operands)),
        results_(words_of<Word>(actual)),
        rounds_(request.rounds) {}

  void explain(Explanations& explanations) const {
    const auto add_if = [&](Explanation explanation, const auto& faulty) {
      if (fits(faulty)) {
        explanations.push_back(std::move(explanation));
      }
    };
    for (const SignedOperands which : kSignedOperands) {
      add_if(signed_multiply(8 * sizeof(Word), which), [&](Block<Word> c, Key<Word> key) {
        signed_philox<Word>({c.data(), &c[1], &c[2], &c[3]}, 1, key, rounds_, which);
        return c;
      });
    }
    for (const bool sign : {false, true}) {
      const std::string extension = sign ? "sign" : "zero";
      add_if({Cause::seed_truncated,
              fmt::format("only the key's low 32 bits count, {}-extended", extension),
              {{"extension", extension}}},
             [&](Block<Word> c, Key<Word> key) { return philox(c, cut(key, sign), rounds_); });
      add_if({Cause::offset_truncated,
              fmt::format("only the low 32 bits of the counter's offset count, {}-extended",
                          extension),
              {{"high_bits", sign ? "sign-extended" : "dropped"}}},
             [&](Block<Word> c, Key<Word> key) { return philox(cut(c, sign), key, rounds_); });
    }
    for (int rounds = 0; rounds <= kMostRounds; ++rounds) {
      add_if({Cause::wrong_rounds,
              fmt::format("Philox runs {} rounds, not {}", rounds, rounds_),
              {{"rounds", std::to_string(rounds)}}},
             [&](Block<Word> c, Key<Word> key) { return philox(c, key, rounds); });
    }
    for (std::array order{0, 1, 2, 3}; std::ranges::next_permutation(order).found;) {
      const std::string list = fmt::format("{}", fmt::join(order, ", "));
      add_if({Cause::wrong_order,
              fmt::format("the words come in the order {}", list),
              {{"order", list}}},
             [&](Block<Word> c, Key<Word> key) {
               c = philox(c, key, rounds_);
               return Block<Word>{c[order[0]], c[order[1]], c[order[2]], c[order[3]]};
             });
    }
    if constexpr (sizeof(Word) == 4) {
      for (const inference::PhiloxMistake& mistake :
           explanations.empty() ? inference::round_mistakes()
                                : std::vector<inference::PhiloxMistake>{}) {
        add_if(mistake.explanation, [&](Block<Word> c, Key<Word> key) {
          inference::PhiloxCall call{.counter = c, .key = key, .rounds = rounds_};
          mistake.make(call);
          return draw_of(call).block;
        });
      }
    }
  }

 private:
  /// With the first 64 bits made from the first 32.
  template <typename Words>
  static Words cut(Words words, bool sign) {
    const auto low = static_cast<std::uint32_t>(words[0]);
    const std::uint64_t wide =
        sign ? std::int64_t{static_cast<std::int32_t>(low)} : std::int64_t{low};
    words[0] = static_cast<Word>(wide);
    words[1] = sizeof(Word) == 4 ? detail::high_half(wide) : words[1];
    return words;
  }

  template <typename Faulty>
  bool fits(const Faulty& faulty) const {
    const auto block = [](const auto& columns, std::size_t i) {
      return Block<Word>{columns[0][i], columns[1][i], columns[2][i], columns[3][i]};
    };
    return std::ranges::all_of(
        std::views::iota(std::size_t{0}, results_[0].size()), [&](std::size_t i) {
          return faulty(block(operands_, i), {operands_[4][i], operands_[5][i]}) ==
                 block(results_, i);
        });
  }

  std::vector<std::vector<Word>> operands_;
  std::vector<std::vector<Word>> results_;
  int rounds_;
};

/// The elements at which the answer is not what `other` gives.
std::vector<std::int64_t> differences_from(std::string_view other, const PrimitiveRequest& request,
                                           const ConstView& actual) {
  const Prediction prediction{
      [&](std::int64_t, const View& out) { evaluate(other, request.operands, {out}, {1}); }};
  return stretch_of(prediction, 0, data_of(actual).read(0, actual.count())).differences();
}

Explanation negation_by_subtraction() {
  return {Cause::signed_zero, "negation is done as 0 - x, as in Triton up to 3.7"};
}

void explain_by_release(const PrimitiveRequest& request, const ConstView& actual,
                        Explanations& explanations) {
  const ConstView& operand = request.operands[0];
  if (request.name == "math.neg" && has_reference("math.neg_by_subtraction", operand.dtype())) {
    const auto is_any_nan = [&](std::int64_t i) {
      return std::isnan(part_at(operand, i)) && std::isnan(part_at(actual, i));
    };
    if (std::ranges::all_of(differences_from("math.neg_by_subtraction", request, actual),
                            is_any_nan)) {
      explanations.push_back(negation_by_subtraction());
    }
  }
  for (const auto& group : kReleaseGroups) {
    for (const std::string_view other : group) {
      if (std::ranges::count(group, request.name) > 0 && has_reference(other, operand.dtype()) &&
          differences_from(other, request, actual).empty()) {
        explanations.push_back(
            {Cause::other_release,
             fmt::format("these are the results of {}, from other releases", other),
             {{"primitive", std::string(other)}}});
      }
    }
  }
}

/// The primitives that are a recipe's conversion of a word.
constexpr std::array kConversions =
    std::to_array<std::pair<std::string_view, inference::Conversion>>(
        {{"uniform.triton", inference::kTritonConversion},
         {"uniform.curand", inference::kCurandConversion}});

void explain_conversion(const PrimitiveRequest& request, const ConstView& actual,
                        Explanations& explanations) {
  const auto* const row =
      std::ranges::find(kConversions, request.name, &decltype(kConversions)::value_type::first);
  if (row == kConversions.end() || !explanations.empty()) {
    return;
  }
  const std::vector<std::uint32_t> words = words_of<std::uint32_t>(request.operands).front();
  const std::vector<double> uniforms = widened(actual);
  const inference::Variate own{inference::Shape::linear, row->second};
  for (const inference::FormulaMistake& mistake : conversion_mistakes(own)) {
    inference::Formula formula{own};
    mistake.make(formula);
    if (std::ranges::equal(words, uniforms, [&](std::uint32_t word, double u) {
          return formula.variate.conversion.uniform(word, 0) == u;
        })) {
      explanations.push_back(mistake.explanation);
    }
  }
}

/// Which of several NaNs a float64 fma passes on rests on the order of its factors.
void explain_fma(const PrimitiveRequest& request, const ConstView& actual,
                 Explanations& explanations) {
  PrimitiveRequest swapped = request;
  std::swap(swapped.operands[0], swapped.operands[1]);
  const std::vector<std::int64_t> as_given = differences_from(request.name, request, actual);
  const std::vector<std::int64_t> as_swapped = differences_from(request.name, swapped, actual);
  if (std::ranges::none_of(
          as_given, [&](std::int64_t i) { return std::ranges::binary_search(as_swapped, i); })) {
    explanations.push_back(
        {Cause::nan_bits, "another NaN operand comes out, as when the factors change places"});
  }
}

void explain_unwritten(std::span<const ConstView> expected, std::span<const ConstView> actual,
                       Explanations& explanations) {
  std::optional<Explanation> explanation;
  for (std::size_t n = 0; n < actual.size(); ++n) {
    const Prediction prediction = prediction_of(data_of(expected[n]));
    const Data data = data_of(actual[n]);
    const std::vector<std::int64_t> wrong =
        stretch_of(prediction, 0, data.read(0, data.count)).differences();
    if (wrong.empty()) {
      continue;
    }
    // Edge operands make results such as 0 and NaN common, so only a missing end is taken as a gap.
    const bool reaches_the_end = wrong.back() == data.count - 1;
    explanation = reaches_the_end
                      ? find_unwritten(prediction, data, wrong.front(), Rarity(expected[n]))
                      : std::nullopt;
    if (!explanation) {
      return;
    }
  }
  if (explanation) {
    explanations.push_back(*std::move(explanation));
  }
}

}  // namespace

Explanations explanations_beside_right_part(std::string_view primitive) {
  return primitive == "math.neg" ? Explanations{negation_by_subtraction()} : Explanations{};
}

Explanations explain_primitive(const PrimitiveRequest& request, std::span<const ConstView> expected,
                               std::span<const ConstView> actual) {
  Explanations explanations;
  const bool wide = size_of(actual[0].dtype()) == 8;
  if (request.name == "umulhi") {
    (wide ? explain_umulhi<std::uint64_t> : explain_umulhi<std::uint32_t>)(request, actual,
                                                                           explanations);
  } else if (request.name == "philox4x32") {
    PhiloxAnswer<std::uint32_t>(request, actual).explain(explanations);
  } else if (request.name == "philox4x64") {
    PhiloxAnswer<std::uint64_t>(request, actual).explain(explanations);
  } else if (request.name == "math.fma") {
    explain_fma(request, actual[0], explanations);
  } else {
    explain_by_release(request, actual[0], explanations);
    explain_conversion(request, actual[0], explanations);
  }
  if (explanations.empty() && is_integer(actual[0].dtype())) {
    explain_unwritten(expected, actual, explanations);
  }
  return explanations;
}

}  // namespace samebits::conformance
