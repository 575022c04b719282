#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "samebits/dtype.hpp"

namespace samebits {

/// One number per dimension, outermost first: a shape, strides in elements, or an index.
using Dims = std::vector<std::int64_t>;

inline constexpr std::size_t kMaxRank = 64;

/// The product of `shape`. Throws std::invalid_argument if an extent is negative, the rank is
/// above kMaxRank or the product overflows.
std::int64_t element_count(const Dims& shape);

/// The strides of a packed row-major array.
Dims row_major_strides(const Dims& shape);

namespace detail {

/// Returns `strides`, or throws std::invalid_argument if they do not suit `shape`.
Dims checked_strides(const Dims& shape, Dims strides);

/// Whether the strides are those of a packed row-major array, wherever an extent is above 1.
inline bool is_row_major(const Dims& shape, const Dims& strides) {
  std::int64_t packed = 1;
  for (std::size_t dim = shape.size(); dim-- > 0; packed *= shape[dim]) {
    if (shape[dim] > 1 && strides[dim] != packed) {
      return false;
    }
  }
  return true;
}

/// Eigen's matrices, arrays, maps and blocks, recognised without including Eigen.
template <typename M>
concept Matrix = requires(M matrix) {
  matrix.data();
  matrix.rows();
  matrix.cols();
  matrix.rowStride();
  matrix.colStride();
};

}  // namespace detail

/// A strided array that someone else owns. `data` points at the element with index (0, ..., 0);
/// strides count elements and may be zero or negative.
template <typename Void>
class BasicView {
 public:
  BasicView(Void* data, DType dtype, Dims shape, Dims strides)
      : data_(data),
        dtype_(dtype),
        shape_(std::move(shape)),
        strides_(detail::checked_strides(shape_, std::move(strides))) {}

  /// Packed, row-major.
  BasicView(Void* data, DType dtype, Dims shape)
      : data_(data),
        dtype_(dtype),
        shape_(std::move(shape)),
        strides_(detail::checked_strides(shape_, row_major_strides(shape_))) {}

  template <typename T>
  BasicView(T* data, Dims shape, Dims strides)
      : BasicView(data, dtype_of<T>, std::move(shape), std::move(strides)) {}

  template <typename T>
  BasicView(T* data, Dims shape) : BasicView(data, dtype_of<T>, std::move(shape)) {}

  /// A std::span, std::vector or array, as one dimension.
  template <std::ranges::contiguous_range R>
    requires(!detail::Matrix<R> &&
             std::convertible_to<decltype(std::ranges::data(std::declval<R&>())), Void*>)
  BasicView(R&& range) : BasicView(std::ranges::data(range), Dims{std::ranges::ssize(range)}) {}

  /// An Eigen matrix, map or block, as (rows, columns) whatever its storage order.
  template <detail::Matrix M>
  BasicView(M&& matrix)
      : BasicView(matrix.data(), Dims{matrix.rows(), matrix.cols()},
                  Dims{matrix.rowStride(), matrix.colStride()}) {}

  /// A writable view is also a readable one.
  template <std::same_as<void> Writable>
    requires std::is_const_v<Void>
  BasicView(const BasicView<Writable>& view)
      : BasicView(view.data(), view.dtype(), view.shape(), view.strides()) {}

  Void* data() const { return data_; }
  DType dtype() const { return dtype_; }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  std::int64_t count() const { return element_count(shape_); }
  /// Whether the elements lie one after another in row-major order.
  bool is_packed() const { return detail::is_row_major(shape_, strides_) || count() == 0; }

 private:
  Void* data_;
  DType dtype_;
  Dims shape_;
  Dims strides_;
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

}  // namespace samebits
