#include <algorithm>
#include <numeric>

#include "recipes/row.hpp"
#include "scalar/ieee.hpp"

namespace samebits {

const Value* Arguments::find(std::string_view name) const {
  for (const auto& [each, value] : values) {
    // The first letter spares most calls of memcmp.
    if (each.size() == name.size() && each.front() == name.front() && each == name) {
      return &value;
    }
  }
  return nullptr;
}

const Value& Arguments::value(std::string_view name) const {
  const Value* const found = find(name);
  if (found == nullptr) {
    throw detail::ParameterError(detail::spelled(name) + " is required");
  }
  return *found;
}

void Arguments::set(std::string_view name, Value value) {
  erase(name);
  values.emplace_back(name, std::move(value));
}

void Arguments::erase(std::string_view name) {
  std::erase_if(values, [name](const auto& each) { return each.first == name; });
}

std::uint64_t Arguments::word(std::string_view name) const {
  const auto* large = std::get_if<std::uint64_t>(&value(name).variant());
  return large != nullptr ? *large : static_cast<std::uint64_t>(integer(name));
}

float Arguments::real32(std::string_view name) const {
  const auto rounded = static_cast<float>(real(name));
  if (!scalar::is_finite(rounded)) {
    reject(name, "within the range of float32");
  }
  return rounded;
}

std::vector<std::size_t> memory_order(const Arguments& arguments) {
  std::vector<std::size_t> order(arguments.shape.size());
  std::iota(order.rbegin(), order.rend(), std::size_t{0});
  if (!arguments.has(kStrides.name)) {
    return order;
  }
  const Dims strides = detail::checked_strides(arguments.shape, arguments.dims(kStrides.name));
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return strides[a] != strides[b] ? strides[a] < strides[b] : a > b;
  });

  std::int64_t inner_reach = 0;
  for (const std::size_t dim : order) {
    if (arguments.count > 0 && arguments.shape[dim] > 1) {
      if (strides[dim] <= inner_reach) {
        arguments.reject(kStrides.name, "positive, and each must step over the smaller ones");
      }
      inner_reach += (arguments.shape[dim] - 1) * strides[dim];
    }
  }
  return order;
}

}  // namespace samebits
