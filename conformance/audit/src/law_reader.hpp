#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "samebits/recipe.hpp"

namespace samebits::conformance {

/// A parameter's values in row-major order, to be repeated over a call. A scalar has one.
struct Column {
  std::string_view name;
  std::vector<double> values;

  double at(std::uint64_t index) const {
    return values[values.size() == 1 ? 0 : index % values.size()];
  }
};

/// Tables, one for each element in turn.
struct Rows {
  std::vector<std::vector<double>> tables;
  /// So many elements in a row have each.
  std::int64_t repeat = 1;
};

/// Reads a law's parameters, each of which may be a number, a tensor or its default.
class LawReader {
 public:
  /// `defaults` has every parameter of the law. Throws std::invalid_argument for any other.
  LawReader(const Distribution& given, const Parameters& defaults, DType dtype,
            std::optional<Dims> shape);

  DType dtype() const { return dtype_; }
  const std::optional<Dims>& shape() const { return shape_; }
  bool is_given(std::string_view name) const;
  bool has_tensors() const { return !given_.tensors.empty(); }

  /// Exactly. Throws if it is a tensor.
  long double number(std::string_view name) const;
  Column column(std::string_view name) const;
  /// The rows of a tensor, or one row of numbers with commas between them.
  Rows rows(std::string_view name) const;

 private:
  const Value& value_of(std::string_view name) const;
  /// That which the tensors are broadcast to.
  Dims common_shape(const ConstView& tensor) const;

  const Distribution& given_;
  const Parameters& defaults_;
  DType dtype_;
  std::optional<Dims> shape_;
};

}  // namespace samebits::conformance
