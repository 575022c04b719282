#include "law.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "elements.hpp"
#include "law_reader.hpp"
#include "samebits/conformance/audit.hpp"
#include "samebits/detail/names.hpp"
#include "sample/element_laws.hpp"

namespace samebits::conformance {
namespace {

struct LawRow {
  std::string_view name;
  /// With their defaults, or "" where one is required.
  Parameters parameters;
  std::function<Law(const LawReader&)> make;
  Required<DType> usual_dtype;
  bool spans_its_dtype = false;
};

template <typename T>
using Members = std::vector<std::pair<std::string_view, double T::*>>;

/// The law of a struct in stats. If any member is a tensor, each element has its own.
template <typename T>
Law law_from(const LawReader& read, const Members<T>& members) {
  std::vector<Column> columns;
  for (const auto& member : members) {
    columns.push_back(read.column(member.first));
  }
  const auto law_at = [members](const std::vector<Column>& values, std::uint64_t index) {
    T law;
    for (std::size_t n = 0; n < members.size(); ++n) {
      law.*members[n].second = values[n].at(index);
    }
    return stats::Distribution(law);
  };
  const stats::Distribution first = law_at(columns, 0);
  if (read.has_tensors()) {
    return {"", first, std::nullopt, laws_of_family(std::move(columns), law_at)};
  }
  stats::validate(first);
  return {"", first};
}

/// A distribution whose parameters and their defaults are the members of a struct in stats.
template <typename T>
LawRow row(std::string_view name, const Members<T>& members,
           DType usual_dtype = stats::is_discrete(T{}) ? DType::int64 : DType::float32) {
  Parameters defaults;
  for (const auto& [parameter, member] : members) {
    defaults.emplace(parameter, fmt::format("{}", T{}.*member));
  }
  return {name, defaults, [members](const LawReader& read) { return law_from(read, members); },
          usual_dtype};
}

Law integers_of(IntegerRange range) {
  const stats::Randint law{static_cast<double>(range.low), static_cast<double>(range.high)};
  // A narrow range beyond 2^53 is sound although its ends may be the same double.
  const bool is_narrow = range.size() > 0 && law.high == law.low;
  stats::validate(is_narrow ? stats::Randint{0, static_cast<double>(range.size())} : law);
  return {"", law, range};
}

Law randint(const LawReader& read) {
  using stats::Randint;
  return read.has_tensors()
             ? law_from<Randint>(read, {{"low", &Randint::low}, {"high", &Randint::high}})
             : integers_of({read.number("low"), read.number("high")});
}

Law bits(const LawReader& read) {
  const DType dtype = read.dtype();
  if (!is_integer(dtype)) {
    throw std::invalid_argument(fmt::format("bits must be integers, not {}", name_of(dtype)));
  }
  const long double size = std::ldexp(1.0L, static_cast<int>(8 * size_of(dtype)));
  const long double low = name_of(dtype).starts_with('u') ? 0 : -size / 2;
  return integers_of({low, low + size});
}

Law categorical(const LawReader& read) {
  const auto [tables, repeat] = read.rows("probabilities");
  std::vector<stats::Distribution> laws;
  Column rows{"the table's row", {}};
  for (const std::vector<double>& table : tables) {
    rows.values.insert(rows.values.end(), repeat, static_cast<double>(laws.size()));
    laws.emplace_back(stats::categorical(table));
  }
  const auto law_at = [laws](const std::vector<Column>& columns, std::uint64_t index) {
    return laws[static_cast<std::size_t>(columns.front().at(index))];
  };
  return {"", laws.front(), std::nullopt,
          laws.size() == 1 ? nullptr : laws_of_family({rows}, law_at)};
}

Law permutation(const LawReader& read) {
  const bool has_rows = !read.is_given("n") && read.shape() && !read.shape()->empty();
  const long double length =
      has_rows ? static_cast<long double>(read.shape()->back()) : read.number("n");
  if (length < 2 || length > INT32_MAX || length != std::floor(length)) {
    throw std::invalid_argument(
        fmt::format("a permutation's n must be an integer from 2 to 2^31 - 1, not {}", length));
  }
  if (read.shape() && element_count(*read.shape()) % static_cast<std::int64_t>(length) != 0) {
    throw std::invalid_argument(fmt::format("{} values are no whole number of permutations of {}",
                                            element_count(*read.shape()), length));
  }
  return {"", stats::Randint{0, static_cast<double>(length)}, std::nullopt,
          laws_of_permutations(static_cast<std::size_t>(length))};
}

// These two have floats for values, of which a normal is the plainest law.

Law dropout(const LawReader& read) {
  return {"", stats::Normal{}, std::nullopt, laws_of_dropout(read.column("x"), read.column("p"))};
}

Law stochastic_rounding(const LawReader& read) {
  return {"", stats::Normal{}, std::nullopt, laws_of_rounding(read.column("x"))};
}

std::vector<LawRow> law_rows() {
  using stats::Bernoulli, stats::Beta, stats::Binomial, stats::Cauchy, stats::Exponential,
      stats::Gamma, stats::Geometric, stats::Gumbel, stats::Laplace, stats::LogNormal,
      stats::Normal, stats::Poisson, stats::Uniform;
  using Truncated = stats::TruncatedNormal;
  return {
      row<Uniform>("uniform", {{"low", &Uniform::low}, {"high", &Uniform::high}}),
      row<Normal>("normal", {{"mean", &Normal::mean}, {"std", &Normal::std}}),
      row<Cauchy>("cauchy", {{"median", &Cauchy::median}, {"sigma", &Cauchy::sigma}}),
      row<Exponential>("exponential", {{"rate", &Exponential::rate}}),
      row<LogNormal>("log_normal", {{"mean", &LogNormal::mean}, {"std", &LogNormal::std}}),
      row<Bernoulli>("bernoulli", {{"p", &Bernoulli::p}}, DType::float32),
      {"randint", {{"low", "0"}, {"high", ""}}, randint, DType::int64},
      row<Poisson>("poisson", {{"rate", &Poisson::rate}}),
      {"bits", {}, bits, DType::uint32, true},
      row<Gamma>("gamma", {{"concentration", &Gamma::concentration}, {"rate", &Gamma::rate}}),
      row<Beta>("beta", {{"alpha", &Beta::alpha}, {"beta", &Beta::beta}}),
      row<Binomial>("binomial", {{"trials", &Binomial::trials}, {"p", &Binomial::p}}),
      row<Geometric>("geometric", {{"p", &Geometric::p}, {"low", &Geometric::low}}),
      row<Gumbel>("gumbel", {{"location", &Gumbel::location}, {"scale", &Gumbel::scale}}),
      row<Laplace>("laplace", {{"location", &Laplace::location}, {"scale", &Laplace::scale}}),
      row<Truncated>("truncated_normal", {{"mean", &Truncated::mean},
                                          {"std", &Truncated::std},
                                          {"low", &Truncated::low},
                                          {"high", &Truncated::high}}),
      {"categorical", {{"probabilities", ""}}, categorical, DType::int64},
      {"permutation", {{"n", ""}}, permutation, DType::int64},
      {"dropout", {{"x", "1"}, {"p", "0.5"}}, dropout, DType::float32},
      {"stochastic_rounding", {{"x", ""}}, stochastic_rounding, DType::float32},
  };
}

LawRow row_of(const Distribution& distribution) {
  if (!distribution.cdf) {
    const std::vector<LawRow> rows = law_rows();
    return row_named(rows, distribution.name, "distribution");
  }
  return {distribution.name,
          {{"low", -HUGE_VAL}, {"high", HUGE_VAL}},
          [&](const LawReader& read) {
            return Law{"",
                       stats::tabulate(distribution.cdf, static_cast<double>(read.number("low")),
                                       static_cast<double>(read.number("high")))};
          },
          DType::float32};
}

}  // namespace

std::vector<Distribution> distributions() {
  std::vector<Distribution> all;
  for (const LawRow& each : law_rows()) {
    all.push_back({each.name, each.parameters});
  }
  return all;
}

DType usual_dtype(std::string_view distribution) { return row_of({distribution, {}}).usual_dtype; }

bool spans_its_dtype(const Distribution& distribution) {
  return row_of(distribution).spans_its_dtype;
}

Law law_of(const Distribution& distribution, DType dtype, const std::optional<Dims>& shape) {
  const LawRow chosen = row_of(distribution);
  Law law = chosen.make(LawReader(distribution, chosen.parameters, dtype, shape));
  law.name = chosen.name;
  if (law.each && parts_of(dtype) != 1) {
    throw std::invalid_argument("complex values can have only one law for all their elements");
  }
  return law;
}

}  // namespace samebits::conformance
