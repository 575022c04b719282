#include "parameters.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "arrays.hpp"

namespace samebits::python {
namespace {

std::string replaced(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

Value integer_value(const nb::object& number) {
  if (std::int64_t narrow = 0; nb::try_cast(number, narrow, false)) {
    return narrow;
  }
  if (std::uint64_t wide = 0; nb::try_cast(number, wide, false)) {
    return wide;
  }
  return nb::str(number).c_str();  // The parameter that it does not fit says so itself.
}

Value value_from(std::string_view keyword, nb::handle given) {
  if (keyword == "dtype") {
    return dtype_from(given);
  }
  if (nb::isinstance<nb::str>(given)) {
    return nb::cast<std::string>(given);
  }
  if (keyword == "triton") {  // As a number, 3.10 would read as 3.1.
    throw nb::type_error("triton must be a string such as '3.6'");
  }
  if (keyword == "torch") {
    throw nb::type_error("torch must be a string such as '2.11', or torch.__version__");
  }
  if (PyLong_CheckExact(given.ptr()) != 0) {
    return integer_value(nb::borrow(given));
  }
  if (PyFloat_CheckExact(given.ptr()) != 0) {
    return nb::cast<double>(given);
  }
  if (Dims dims; PyTuple_CheckExact(given.ptr()) != 0 && nb::try_cast(given, dims)) {
    return dims;
  }
  // NumPy's scalars, and arrays and tensors with no dimensions.
  const nb::object value =
      nb::getattr(given, "ndim", nb::none()).equal(nb::int_(0)) && nb::hasattr(given, "item")
          ? given.attr("item")()
          : nb::borrow(given);
  if (PyIndex_Check(value.ptr()) != 0 && PySequence_Check(value.ptr()) == 0) {
    return integer_value(nb::int_(value));
  }
  if (nb::isinstance<nb::float_>(value)) {
    return nb::cast<double>(value);
  }
  if (Dims dims; nb::try_cast(value, dims)) {
    return dims;
  }
  throw nb::type_error(
      fmt::format("{} must be a number, a string or a sequence of integers, not {}", keyword,
                  nb::type_name(given.type()).c_str())
          .c_str());
}

nb::object object_of(const Value& value) {
  return std::visit(
      []<typename T>(const T& held) -> nb::object {
        if constexpr (std::is_same_v<T, Dims>) {
          return nb::tuple(nb::cast(held));
        } else {
          return nb::cast(held);
        }
      },
      value.variant());
}

}  // namespace

Parameters parameters_from(const nb::dict& keywords) {
  Parameters parameters;
  for (const auto [key, given] : keywords) {
    if (!given.is_none()) {
      const auto keyword = nb::cast<std::string_view>(key);
      parameters.insert_or_assign(replaced(std::string(keyword), '_', '-'),
                                  value_from(keyword, given));
    }
  }
  return parameters;
}

nb::dict keywords_of(const Parameters& parameters) {
  nb::dict keywords;
  for (const auto& [name, value] : parameters) {
    keywords[replaced(name, '-', '_').c_str()] = object_of(value);
  }
  return keywords;
}

}  // namespace samebits::python
