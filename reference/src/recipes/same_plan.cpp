// Plans are plain data, and are compared field by field. A transform's fields are found from its
// type, so a new one needs no line here.

#include "recipes/same_plan.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <ranges>
#include <type_traits>

#include "samebits/detail/setting.hpp"

namespace samebits {
namespace {

struct AnyField {
  template <typename T>
  operator T() const {
    std::terminate();
  }
};

/// How many initializers an aggregate takes, its base counting as one.
template <typename T, typename... Fields>
constexpr std::size_t initializers() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return initializers<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

/// Calls `use` with all the fields.
template <typename T>
bool with_fields(const T& x, auto use) {
  constexpr bool kHasBase = requires { typename T::Word; };  // detail::Maps, which is empty.
  constexpr std::size_t kFields = initializers<T>() - (kHasBase ? 1 : 0);
  // clang-format off
  if constexpr (kFields == 0) { return use(); }
  else if constexpr (kFields == 1) { const auto& [a] = x; return use(a); }
  else if constexpr (kFields == 2) { const auto& [a, b] = x; return use(a, b); }
  else if constexpr (kFields == 3) { const auto& [a, b, c] = x; return use(a, b, c); }
  else if constexpr (kFields == 4) { const auto& [a, b, c, d] = x; return use(a, b, c, d); }
  else if constexpr (kFields == 5) { const auto& [a, b, c, d, e] = x; return use(a, b, c, d, e); }
  else if constexpr (kFields == 6) { const auto& [a, b, c, d, e, f] = x; return use(a, b, c, d, e, f); }
  else if constexpr (kFields == 7) { const auto& [a, b, c, d, e, f, g] = x; return use(a, b, c, d, e, f, g); }
  else if constexpr (kFields == 8) { const auto& [a, b, c, d, e, f, g, h] = x; return use(a, b, c, d, e, f, g, h); }
  else if constexpr (kFields == 9) { const auto& [a, b, c, d, e, f, g, h, i] = x; return use(a, b, c, d, e, f, g, h, i); }
  else { const auto& [a, b, c, d, e, f, g, h, i, j] = x; return use(a, b, c, d, e, f, g, h, i, j); }
  // clang-format on
}

// A binding cannot name the fields of a base and of its heir together, so the plans list theirs.
static_assert(initializers<detail::Tensor>() == 5 && initializers<detail::BlockPlan>() == 6 &&
                  initializers<detail::LanePlan>() == 6 && initializers<detail::WholePlan>() == 6 &&
                  initializers<detail::TilePlan>() == 8 && initializers<detail::StatePlan>() == 12,
              "list the plan's new field below");

bool with_fields(const detail::Tensor& x, auto use) { return use(x.dtype, x.parts, x.steps); }

bool with_fields(const detail::BlockPlan& x, auto use) {
  return use(static_cast<const detail::Tensor&>(x), x.seed, x.rounds, x.transform, x.pieces,
             x.variation);
}

bool with_fields(const detail::TilePlan& x, auto use) {
  return use(static_cast<const detail::Tensor&>(x), x.seed, x.offset, x.rounds, x.rule, x.rows,
             x.columns, x.threshold);
}

bool with_fields(const detail::LanePlan& x, auto use) {
  return use(static_cast<const detail::Tensor&>(x), x.seed, x.offset, x.sampler, x.width, x.depth);
}

bool with_fields(const detail::StatePlan& x, auto use) {
  return use(static_cast<const detail::Tensor&>(x), x.generator, x.seed, x.subsequence, x.offset,
             x.spent, x.threads, x.run, x.first_thread, x.skip, x.function);
}

bool with_fields(const detail::WholePlan& x, auto use) {
  return use(static_cast<const detail::Tensor&>(x), x.count, x.row_length, x.sources, x.function);
}

template <typename T>
bool is_same(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, Recipe>) {
    return detail::same_values(a, b);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::memcmp(&a, &b, sizeof a) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::equal(a, b, [](auto& x, auto& y) { return is_same(x, y); });
  } else if constexpr (std::is_same_v<T, detail::Transform>) {
    return a.index() == b.index() && a.visit([&]<typename Held>(const Held& x) {
      return is_same(x, b.template get<Held>());
    });
  } else if constexpr (requires { a.valueless_by_exception(); }) {
    return a.index() == b.index() &&
           std::visit([&]<typename Held>(const Held& x) { return is_same(x, std::get<Held>(b)); },
                      a);
  } else if constexpr (requires { a.has_value(); }) {
    return a && b ? is_same(*a, *b) : !a && !b;
  } else if constexpr (requires { a == b; }) {
    return a == b;
  } else {
    return with_fields(a, [&](auto&... x) {
      return with_fields(b, [&](auto&... y) { return (is_same(x, y) && ...); });
    });
  }
}

}  // namespace

bool same_plan(const detail::Plan& a, const detail::Plan& b) { return is_same(a, b); }

bool detail::same_values(const Recipe& a, const Recipe& b) {
  return a.shape() == b.shape() && (a.count() == 0 || same_plan(plan_of(a), plan_of(b)));
}

}  // namespace samebits
