#include "arrays.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "dlpack.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace samebits::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr auto kCodes = std::to_array<std::pair<DType, Code>>({
    {DType::int8, Code::Int},
    {DType::uint8, Code::UInt},
    {DType::int16, Code::Int},
    {DType::uint16, Code::UInt},
    {DType::int32, Code::Int},
    {DType::uint32, Code::UInt},
    {DType::int64, Code::Int},
    {DType::uint64, Code::UInt},
    {DType::float16, Code::Float},
    {DType::bfloat16, Code::Bfloat},
    {DType::float32, Code::Float},
    {DType::float64, Code::Float},
    {DType::complex64, Code::Complex},
    {DType::complex128, Code::Complex},
    {DType::boolean, Code::Bool},
});

nb::dlpack::dtype dlpack_type(DType dtype) {
  const Code code = std::ranges::find(kCodes, dtype, &std::pair<DType, Code>::first)->second;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

/// What is simpler to say in Python: a name in samebits._arrays, which is looked up once.
class Helper {
 public:
  constexpr explicit Helper(const char* name) : name_(name) {}

  operator nb::handle() {
    if (found_ == nullptr) {  // The GIL guards it, and an import may let go of that.
      found_ = nb::getattr(nb::module_::import_("samebits._arrays"), name_).release().ptr();
    }
    return found_;
  }

 private:
  const char* name_;
  PyObject* found_ = nullptr;
};

namespace helpers {
constinit Helper bfloat16_array("BFloat16Array");
constinit Helper numpy_array("NumpyArray");
constinit Helper numpy_empty("numpy_empty");
constinit Helper dtype_name("dtype_name");
constinit Helper exportable("exportable");
constinit Helper plain_memory("plain_memory");
}  // namespace helpers

/// The dtype of an aligned and native element of the buffer protocol's `format`.
std::optional<DType> buffer_type(std::string_view format, Py_ssize_t size) {
  constexpr auto kKinds = std::to_array<std::pair<std::string_view, Code>>(
      {{"efd", Code::Float}, {"bhilq", Code::Int}, {"BHILQ", Code::UInt}, {"?", Code::Bool}});
  for (const auto& [letters, kind] : kKinds) {
    for (const auto& [dtype, code] : kCodes) {
      if (code == kind && format.size() == 1 && letters.find(format) != std::string_view::npos &&
          std::cmp_equal(size_of(dtype), size)) {
        return dtype;
      }
    }
  }
  return std::nullopt;
}

std::optional<View> plain_numpy_view(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer,
                         PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> held(&buffer, PyBuffer_Release);
  const std::optional<DType> dtype = buffer_type(buffer.format, buffer.itemsize);
  if (!dtype) {
    return std::nullopt;
  }
  return View(buffer.buf, *dtype, Dims(buffer.shape, buffer.shape + buffer.ndim));
}

std::optional<View> plain_tensor_view(nb::handle array) {
  const nb::object memory = call(helpers::plain_memory, array);
  if (memory.is_none()) {
    return std::nullopt;
  }
  const auto [address, name, shape] =
      nb::cast<std::tuple<std::uintptr_t, std::string_view, Dims>>(memory);
  const DType dtype = dtype_named(name);
  if (address % size_of(dtype) != 0) {
    return std::nullopt;
  }
  return View(std::bit_cast<void*>(address), dtype, shape);
}

[[noreturn]] void reject_type(std::string_view name, std::string_view wanted, nb::handle given) {
  const nb::object dtype = nb::getattr(given, "dtype", nb::none());
  std::string message =
      fmt::format("{} must be {}, not {}", name, wanted, nb::type_name(given.type()).c_str());
  if (!dtype.is_none()) {
    message += fmt::format(" of {}", nb::str(dtype).c_str());
  }
  throw nb::type_error(message.c_str());
}

DType element_type(nb::dlpack::dtype type, std::string_view name, nb::handle given) {
  for (const auto& [dtype, code] : kCodes) {
    if (dlpack_type(dtype) == type) {
      return dtype;
    }
  }
  reject_type(name, "an array of a dtype that samebits has", given);
}

template <typename Void>
Borrowed<BasicView<Void>> borrow_array(nb::handle given, std::string_view name) {
  constexpr bool kWritable = !std::is_const_v<Void>;
  std::conditional_t<kWritable, nb::ndarray<>, nb::ndarray<nb::ro>> array;
  const nb::object source = call(helpers::exportable, given, name, kWritable);
  const bool is_bfloat16 = nb::isinstance(source, helpers::bfloat16_array);
  if (!nb::try_cast(is_bfloat16 ? nb::getattr(source, "bits") : source, array, false)) {
    reject_type(name, kWritable ? "a writable array of numbers" : "an array of numbers", given);
  }
  // Pinned memory is the CPU's too.
  if (array.device_type() != nb::device::cpu::value &&
      array.device_type() != nb::device::cuda_host::value) {
    throw std::invalid_argument(fmt::format("{} must be in the CPU's memory", name));
  }
  // NumPy would put fresh memory in its place.
  if (array.size() > 0 && array.data() == nullptr) {
    throw std::invalid_argument(fmt::format("{} has a shape but no memory", name));
  }
  const DType dtype = is_bfloat16 ? DType::bfloat16 : element_type(array.dtype(), name, given);
  const std::size_t alignment =
      std::min(size_of(dtype), dtype == DType::complex64 ? alignof(float) : alignof(double));
  if (array.size() > 0 && std::bit_cast<std::uintptr_t>(array.data()) % alignment != 0) {
    throw std::invalid_argument(fmt::format("{} must be aligned to {} bytes", name, alignment));
  }
  using Owner = nb::ndarray<nb::ro>;
  const nb::capsule owner(std::make_unique<Owner>(array).release(), [](void* kept) noexcept {
    const std::unique_ptr<Owner> dropped(static_cast<Owner*>(kept));
  });
  return {owner,
          {array.data(), dtype, Dims(array.shape_ptr(), array.shape_ptr() + array.ndim()),
           Dims(array.stride_ptr(), array.stride_ptr() + array.ndim())}};
}

template <typename Framework, typename Void>
nb::object exported(const BasicView<Void>& view, nb::dlpack::dtype type, nb::handle owner) {
  using Array = std::conditional_t<std::is_const_v<Void>, nb::ndarray<Framework, nb::ro>,
                                   nb::ndarray<Framework>>;
  const std::vector<std::size_t> shape(view.shape().begin(), view.shape().end());
  return Array(view.data(), shape.size(), shape.data(), owner, view.strides().data(), type)
      .cast(nb::rv_policy::reference);
}

template <typename Void>
nb::object numpy_array(const BasicView<Void>& view, nb::handle owner) {
  if (view.dtype() == DType::bfloat16) {
    return call(helpers::bfloat16_array,
                exported<nb::numpy>(view, nb::dtype<std::uint16_t>(), owner));
  }
  return exported<nb::numpy>(view, dlpack_type(view.dtype()), owner);
}

template <typename ViewType>
nb::object shared(const Borrowed<ViewType>& borrowed) {
  return numpy_array(borrowed.view, borrowed.owner);
}

nb::object as_bfloat16(nb::handle bits) {
  const nb::dlpack::dtype type = dlpack_type(DType::bfloat16);
  if (nb::cast<bool>(bits.attr("flags").attr("writeable"))) {
    return exported<nb::array_api>(writable(bits, "bits").view, type, bits);
  }
  return exported<nb::array_api>(readable(bits, "bits").view, type, bits);
}

void flag_as_copied(const nb::capsule& capsule) {
  constexpr std::uint64_t kIsCopied = 2;
  static_cast<VersionedTensor*>(capsule.data("dltensor_versioned"))->flags |= kIsCopied;
}

}  // namespace

Borrowed<ConstView> readable(nb::handle array, std::string_view name) {
  return borrow_array<const void>(array, name);
}

Borrowed<View> writable(nb::handle array, std::string_view name) {
  return borrow_array<void>(array, name);
}

std::optional<Borrowed<View>> plainly_writable(nb::handle array) {
  std::optional<View> view =
      array.type().is(helpers::numpy_array) ? plain_numpy_view(array) : plain_tensor_view(array);
  if (!view) {
    return std::nullopt;
  }
  return Borrowed<View>{nb::borrow(array), *std::move(view)};
}

Borrowed<void*> empty_array(const Dims& shape, DType dtype) {
  const bool is_bfloat16 = dtype == DType::bfloat16;
  static std::array<nb::handle, kCodes.size()> numpy_dtypes;
  nb::handle& stored = numpy_dtypes.at(static_cast<std::size_t>(dtype));
  if (!stored) {
    stored = nb::module_::import_("numpy")
                 .attr("dtype")(name_of(is_bfloat16 ? DType::uint16 : dtype))
                 .release();
  }
  const nb::object array = call(helpers::numpy_empty, shape, stored);
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) {
    throw nb::python_error();
  }
  void* const data = buffer.buf;
  PyBuffer_Release(&buffer);
  return {is_bfloat16 ? call(helpers::bfloat16_array, array) : array, data};
}

BorrowedInputs::BorrowedInputs(const nb::dict& arrays) {
  for (const auto [key, array] : arrays) {
    const std::string name = nb::str(key).c_str();
    const Borrowed<ConstView> input = readable(array, "the input " + name);
    owners.push_back(input.owner);
    views.emplace(name, input.view);
  }
}

nb::object array_of(const View& view, nb::handle owner) { return numpy_array(view, owner); }

DType dtype_from(nb::handle dtype) {
  return dtype_named(nb::cast<std::string>(call(helpers::dtype_name, dtype)));
}

void bind_arrays(nb::module_& module) {
  module.def("as_bfloat16", as_bfloat16, nb::arg("bits"),
             "A DLPack tensor of bfloat16 over a NumPy array of uint16.");
  module.def("flag_as_copied", flag_as_copied, nb::arg("capsule"),
             "Says in a versioned DLPack capsule that its memory is the consumer's alone.");
  module.def(
      "as_array",
      [](nb::handle array, std::string_view name) { return shared(readable(array, name)); },
      nb::arg("array").none(), nb::arg("name"),
      "Any array on the CPU as a read-only NumPy array or BFloat16Array, with no copy.");
  module.def(
      "as_writable",
      [](nb::handle array, std::string_view name) { return shared(writable(array, name)); },
      nb::arg("array").none(), nb::arg("name"), "The same, to be written.");
}

}  // namespace samebits::python
