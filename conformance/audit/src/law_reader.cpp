#include "law_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <stdexcept>

#include "elements.hpp"
#include "samebits/conj.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/value.hpp"

namespace samebits::conformance {
namespace {

long double number_in(const Value& value, std::string_view parameter) {
  if (const std::optional<Value> integer = detail::as_integer(value)) {
    return std::stold(integer->text());
  }
  if (const std::optional<double> real = detail::as_real(value)) {
    return *real;
  }
  throw std::invalid_argument(
      fmt::format("{} must be a number, not {}", parameter, in_quotes(value.text())));
}

/// The elements of `tensor` as NumPy would broadcast it to `shape`, less the repeats of the whole.
std::vector<double> broadcast(const ConstView& tensor, Dims shape, std::string_view name) {
  Dims own = tensor.shape();
  Dims strides = tensor.strides();
  while (!own.empty() && own.front() == 1) {
    own.erase(own.begin());
    strides.erase(strides.begin());
  }
  const bool is_flat =
      tensor.count() == element_count(shape) && (own.size() == 1 || shape.size() == 1);
  Dims wanted =
      is_flat || own.size() > shape.size() ? own : Dims(shape.end() - std::ssize(own), shape.end());
  bool fits = tensor.count() > 0 && parts_of(tensor.dtype()) == 1 &&
              (is_flat || own.size() <= shape.size());
  for (std::size_t dim = 0; dim < own.size(); ++dim) {
    fits = fits && (own[dim] == wanted[dim] || own[dim] == 1);
    strides[dim] = own[dim] == 1 ? 0 : strides[dim];
  }
  if (!fits) {
    throw std::invalid_argument(fmt::format(
        "{} must be real numbers that broadcast to the shape ({}), not {} of shape ({})", name,
        fmt::join(shape, ", "), name_of(tensor.dtype()), fmt::join(tensor.shape(), ", ")));
  }
  std::vector<std::byte> bytes(element_count(wanted) * size_of(tensor.dtype()));
  const View packed(bytes.data(), tensor.dtype(), wanted);
  conj(ConstView(tensor.data(), tensor.dtype(), wanted, strides), packed, Conjugate::no);
  return widened(packed);
}

}  // namespace

LawReader::LawReader(const Distribution& given, const Parameters& defaults, DType dtype,
                     std::optional<Dims> shape)
    : given_(given), defaults_(defaults), dtype_(dtype), shape_(std::move(shape)) {
  const auto require_known = [&](const std::string& name) {
    if (!defaults.contains(name)) {
      throw std::invalid_argument(fmt::format(
          "{} has no parameter {}; it takes {}", given.name, in_quotes(name),
          defaults.empty() ? "none" : joined(defaults, &Parameters::value_type::first)));
    }
    if (given.parameters.contains(name) && given.tensors.contains(name)) {
      throw std::invalid_argument(
          fmt::format("{} is given both as a number and as a tensor", name));
    }
  };
  std::ranges::for_each(std::views::keys(given.parameters), require_known);
  std::ranges::for_each(std::views::keys(given.tensors), require_known);
}

bool LawReader::is_given(std::string_view name) const {
  return given_.parameters.contains(name) || given_.tensors.contains(name);
}

const Value& LawReader::value_of(std::string_view name) const {
  if (given_.tensors.contains(name)) {
    throw std::invalid_argument(
        fmt::format("{} takes one number for {}, not a tensor", given_.name, name));
  }
  const Value& value = (is_given(name) ? given_.parameters : defaults_).find(name)->second;
  if (!is_given(name) && value.text().empty()) {
    throw std::invalid_argument(fmt::format("{} needs {}", given_.name, name));
  }
  return value;
}

long double LawReader::number(std::string_view name) const {
  return number_in(value_of(name), name);
}

Dims LawReader::common_shape(const ConstView& tensor) const {
  if (shape_) {
    return *shape_;
  }
  Dims shape = tensor.shape();
  for (const ConstView& other : std::views::values(given_.tensors)) {
    shape.insert(shape.begin(), std::max(other.shape().size(), shape.size()) - shape.size(), 1);
    std::transform(other.shape().rbegin(), other.shape().rend(), shape.rbegin(), shape.rbegin(),
                   std::ranges::max);
  }
  return shape;
}

Column LawReader::column(std::string_view name) const {
  const auto tensor = given_.tensors.find(name);
  return {name, tensor == given_.tensors.end()
                    ? std::vector{static_cast<double>(number(name))}
                    : broadcast(tensor->second, common_shape(tensor->second), name)};
}

Rows LawReader::rows(std::string_view name) const {
  const auto tensor = given_.tensors.find(name);
  std::vector<std::vector<double>> found;
  if (tensor == given_.tensors.end()) {
    const std::string text = value_of(name).text();
    found.emplace_back();
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      end = std::min(text.find(',', start), text.size());
      found.back().push_back(static_cast<double>(number_in(text.substr(start, end - start), name)));
    }
    return {found};
  }
  const Dims& own = tensor->second.shape();
  const std::vector<double> all = broadcast(tensor->second, own, name);
  const std::int64_t width = own.empty() ? 1 : own.back();
  const std::int64_t count = std::ssize(all) / width;
  // As from multinomial, a call may have several samples of each row side by side.
  const bool is_column = own.size() > 2 && own[own.size() - 2] == 1;
  const bool has_samples = shape_ && count > 1 && !shape_->empty() &&
                           element_count(*shape_) == count * shape_->back() &&
                           (is_column || shape_->size() == own.size());
  if (has_samples && !is_column && shape_->back() == count) {
    throw std::invalid_argument(fmt::format(
        "the sample is square, so either its rows or its columns may have a table each: give {0} "
        "the shape ({1}, 1, {2}) for rows, or (1, {1}, {2}) for columns",
        name, count, width));
  }
  if (shape_ && !has_samples && element_count(*shape_) % count != 0) {
    throw std::invalid_argument(
        fmt::format("{} has {} rows, which the shape ({}) does not hold a whole number of times",
                    name, count, fmt::join(*shape_, ", ")));
  }
  for (auto row = all.begin(); row != all.end(); row += width) {
    found.emplace_back(row, row + width);
  }
  return {found, has_samples ? shape_->back() : 1};
}

}  // namespace samebits::conformance
