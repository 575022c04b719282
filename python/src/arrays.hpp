#pragma once

// Python's arrays as views and back, with no copy. Every function here needs the GIL; the views
// that they give do not.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <string_view>
#include <vector>

#include "samebits/recipe.hpp"
#include "samebits/view.hpp"

namespace samebits::python {

namespace nb = nanobind;

/// A view of a Python object's memory, valid for as long as this lives.
template <typename ViewType>
struct Borrowed {
  nb::object owner;
  ViewType view;
};

/// Takes a NumPy array, a buffer or a DLPack tensor in the CPU's memory, with any strides. It
/// copies only what no view can describe, such as a lazy conjugate or swapped bytes. Raises
/// TypeError or ValueError, calling the argument `name`, for anything else.
Borrowed<ConstView> readable(nb::handle array, std::string_view name);

/// Borrows an array to be written. It never copies, and raises instead.
Borrowed<View> writable(nb::handle array, std::string_view name);

/// Borrows an ordinary row-major array of NumPy's or PyTorch's, at a tenth of writable()'s cost.
std::optional<Borrowed<View>> plainly_writable(nb::handle array);

/// An array as `samebits._arrays.empty` makes it, and its memory.
Borrowed<void*> empty_array(const Dims& shape, DType dtype);

/// A recipe's inputs, from a dictionary of arrays. The views are valid for as long as this lives.
struct BorrowedInputs {
  explicit BorrowedInputs(const nb::dict& arrays);

  std::vector<nb::object> owners;
  Inputs views;
};

/// The memory of `view` as a NumPy array or a samebits.BFloat16Array, which keeps `owner` alive.
nb::object array_of(const View& view, nb::handle owner);

/// From a name, or a dtype of NumPy, PyTorch or Triton.
DType dtype_from(nb::handle dtype);

}  // namespace samebits::python
