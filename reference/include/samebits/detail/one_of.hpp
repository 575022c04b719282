#pragma once

// An immutable std::variant for many types. To compile the standard one takes time and symbols in
// proportion to the square of their number.

#include <algorithm>
#include <any>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace samebits::detail {

template <typename T, typename Result, typename Visit>
Result visit_as(Visit& visitor, const std::any& held) {
  return visitor(*std::any_cast<T>(&held));
}

template <typename First, typename... Others>
class OneOf {
 public:
  OneOf() : OneOf(First{}) {}

  template <typename T>
    requires(std::is_same_v<T, First> || (std::is_same_v<T, Others> || ...))
  OneOf(T value) : index_(index_of<T>()), held_(std::move(value)) {}

  std::size_t index() const { return index_; }

  template <typename T>
  bool holds() const {
    return index_ == index_of<T>();
  }

  template <typename T>
  const T& get() const {
    return std::any_cast<const T&>(held_);
  }

  template <typename Visit>
  decltype(auto) visit(Visit visitor) const {
    using Result = std::invoke_result_t<Visit&, const First&>;
    static constexpr std::array kCalls{&visit_as<First, Result, Visit>,
                                       &visit_as<Others, Result, Visit>...};
    return kCalls[index_](visitor, held_);
  }

 private:
  template <typename T>
  static constexpr std::size_t index_of() {
    constexpr std::array kIsIt{std::is_same_v<T, First>, std::is_same_v<T, Others>...};
    return std::ranges::find(kIsIt, true) - kIsIt.begin();
  }

  std::size_t index_;
  std::any held_;
};

}  // namespace samebits::detail
