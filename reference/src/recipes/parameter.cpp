#include "recipes/parameter.hpp"

#include <algorithm>
#include <functional>

#include "samebits/detail/names.hpp"
#include "samebits/detail/value.hpp"

namespace samebits {
namespace {

std::optional<Value> within_limits(const Parameter& parameter, const Value& value) {
  switch (parameter.kind) {
    case Kind::word:
      return detail::as_integer(value);
    case Kind::integer: {
      const std::optional<Value> integer = detail::as_integer(value);
      const auto* number = integer ? std::get_if<std::int64_t>(&integer->variant()) : nullptr;
      const bool fits = number != nullptr && parameter.min <= *number && *number <= parameter.max;
      return fits ? integer : std::nullopt;
    }
    case Kind::text: {
      const bool fits =
          parameter.choices.empty() || std::ranges::count(parameter.choices, value.text()) > 0;
      return fits ? std::optional<Value>(value.text()) : std::nullopt;
    }
    case Kind::dims:
      return detail::as_dims(value);
    default: {
      const std::optional<double> number = detail::as_real(value);
      return number && parameter.admits(*number) ? number : std::nullopt;
    }
  }
}

}  // namespace

std::optional<detail::Limits> Parameter::real_limits() const {
  using Double = std::numeric_limits<double>;
  switch (kind) {
    case Kind::positive:
      return {{Double::denorm_min(), Double::max()}};
    case Kind::non_negative:
      return {{0, Double::max()}};
    case Kind::probability:
      return {{0, 1}};
    case Kind::any_real:
      return std::nullopt;
    default:
      return {{Double::lowest(), Double::max()}};
  }
}

bool Parameter::admits(double number) const {
  const std::optional<detail::Limits> allowed = real_limits();
  return !allowed || allowed->admit(number);
}

std::string Parameter::limits() const {
  switch (kind) {
    case Kind::word:
      return "an integer that fits 64 bits";
    case Kind::integer:
      return "an integer from " + std::to_string(min) + " to " + std::to_string(max);
    case Kind::real:
      return "a finite number";
    case Kind::positive:
      return "a finite number above 0";
    case Kind::non_negative:
      return "a finite number, 0 or more";
    case Kind::probability:
      return "a number from 0 to 1";
    case Kind::any_real:
      return "a number";
    case Kind::dims:
      return "integers with commas between them";
    case Kind::text:
      break;
  }
  return choices.empty() ? "text" : joined(choices, std::identity{}, " or ");
}

Value Parameter::read(const Value& value) const {
  const bool is_integer = kind == Kind::word || kind == Kind::integer;
  if ((is_integer || kind == Kind::dims) && std::holds_alternative<double>(value.variant())) {
    throw detail::NotAnInteger(detail::spelled(name) + " must be " +
                               (is_integer ? "an integer" : "integers") + ", not the float " +
                               value.text());
  }
  if (is_integer && std::holds_alternative<Dims>(value.variant())) {
    throw detail::NotAnInteger(detail::spelled(name) + " must be an integer, not a sequence");
  }
  std::optional<Value> result = within_limits(*this, value);
  if (!result) {
    reject(name, limits(), value);
  }
  return *std::move(result);
}

void reject(std::string_view name, const detail::Wording& limits, const Value& value) {
  throw detail::ParameterError(detail::spelled(name) + " must be " + limits + ", not " +
                               in_quotes(value.text()));
}

}  // namespace samebits
