#include "samebits/conformance/detail/array_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "elements.hpp"
#include "files/file.hpp"
#include "samebits/conformance/output.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

static_assert(std::endian::native == std::endian::little,
              "arrays are written as they lie in memory");

/// NumPy's letter for a kind of type is the first of our name for it.
std::string npy_descr(DType dtype) {
  const char kind = dtype == DType::bfloat16 ? 'u' : name_of(dtype).front();
  return fmt::format("{}{}{}", size_of(dtype) == 1 ? '|' : '<', kind, size_of(dtype));
}

/// Format 1.0, padded as NumPy pads it.
std::string npy_header(DType dtype, const Dims& shape) {
  constexpr std::size_t kPrefixBytes = 10;
  std::string fields =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", npy_descr(dtype),
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  fields.append(63 - (kPrefixBytes + fields.size()) % 64, ' ').append("\n");
  const std::string prefix{'\x93',
                           'N',
                           'U',
                           'M',
                           'P',
                           'Y',
                           1,
                           0,
                           static_cast<char>(fields.size() % 256),
                           static_cast<char>(fields.size() / 256)};
  return prefix + fields;
}

}  // namespace

ArrayFormat format_for(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") {
    return ArrayFormat::npy;
  }
  return extension == ".csv" ? ArrayFormat::csv : ArrayFormat::raw;
}

ArrayWriter::ArrayWriter(const std::string& path, ArrayFormat format, DType dtype,
                         const Dims& shape)
    : file_(path),
      format_(format),
      line_length_(format == ArrayFormat::csv && shape.size() > 1 ? shape.back() : 1) {
  if (format == ArrayFormat::npy) {
    file_.write(npy_header(dtype, shape));
  }
}

void ArrayWriter::write(const ConstView& elements) {
  if (format_ == ArrayFormat::raw || format_ == ArrayFormat::npy) {
    file_.write(bytes_of(elements));
    return;
  }
  constexpr std::size_t kFlushBytes = 1 << 16;
  const auto append = format_ == ArrayFormat::hex ? append_hex : append_decimal;
  const std::int64_t count = elements.count();
  std::string text;
  for (std::int64_t i = 0; i < count; ++i) {
    append(elements, i, text);
    text += ++written_ % line_length_ == 0 ? '\n' : ',';
    if (text.size() >= kFlushBytes || i + 1 == count) {
      file_.write(text);
      text.clear();
    }
  }
}

}  // namespace samebits::conformance
