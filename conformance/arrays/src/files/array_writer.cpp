#include "samebits/conformance/detail/array_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "elements.hpp"
#include "files/foreign.hpp"
#include "files/formats.hpp"
#include "samebits/conformance/output.hpp"
#include "samebits/detail/names.hpp"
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
  const std::string version_and_length{1, 0, static_cast<char>(fields.size() % 256),
                                       static_cast<char>(fields.size() / 256)};
  return std::string(kNpyMagic) + version_and_length + fields;
}

/// The header's length, and the header, padded as the library pads it. The tensor is "values".
std::string safetensors_header(DType dtype, const Dims& shape) {
  if (dtype == DType::complex128) {
    refuse("safetensors has no complex128; name the file .npy");
  }
  std::string header = fmt::format(
      R"({{"values":{{"dtype":"{}","shape":[{}],"data_offsets":[0,{}]}}}})",
      safetensors_code(dtype), fmt::join(shape, ","), element_count(shape) * size_of(dtype));
  header.append(7 - (header.size() + 7) % 8, ' ');
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
}

std::string header_of(ArrayFormat format, DType dtype, const Dims& shape) {
  switch (format) {
    case ArrayFormat::npy:
      return npy_header(dtype, shape);
    case ArrayFormat::safetensors:
      return safetensors_header(dtype, shape);
    case ArrayFormat::json:
      return element_count(shape) == 0 ? "[]\n" : std::string(shape.size(), '[');
    default:
      return {};
  }
}

/// A float keeps its point, or else Python would read -0 as the integer 0.
void append_json(const ConstView& values, std::int64_t index, std::string& text) {
  const std::size_t start = text.size();
  append_decimal(values, index, text);
  if (parts_of(values.dtype()) > 1 || !std::isfinite(part_at(values, index))) {
    refuse("JSON has no number such as {}; name the file .npy", text.substr(start));
  }
  if (!is_integer(values.dtype()) && text.find_first_of(".e", start) == std::string::npos) {
    text += ".0";
  }
}

}  // namespace

ArrayFormat format_for(std::string_view path) {
  const std::string extension = reports::extension_of(path);
  if (const ForeignFormat* const foreign = foreign_format_named(extension)) {
    refuse(
        "{} names {}, which samebits does not write; choose .npy, .safetensors, .csv, .tsv, .txt, "
        ".json, or .bin for raw bytes",
        in_quotes(path), foreign->name);
  }
  const std::map<std::string_view, ArrayFormat> formats{
      {".npy", ArrayFormat::npy}, {".safetensors", ArrayFormat::safetensors},
      {".csv", ArrayFormat::csv}, {".tsv", ArrayFormat::tsv},
      {".txt", ArrayFormat::txt}, {".json", ArrayFormat::json}};
  return formats.contains(extension) ? formats.at(extension) : ArrayFormat::raw;
}

ArrayWriter::ArrayWriter(const std::string& path, ArrayFormat format, DType dtype, Dims shape)
    : file_(path), format_(format), shape_(std::move(shape)) {
  file_.write(header_of(format, dtype, shape_));
}

void ArrayWriter::append_separator(std::string& text) {
  // How many dimensions, from the last one, end with the element just written.
  std::size_t ended = 0;
  for (std::int64_t rest = ++written_; ended < shape_.size(); ++ended) {
    const std::int64_t size = shape_[shape_.size() - 1 - ended];
    if (rest % size != 0) {
      break;
    }
    rest /= size;
  }
  if (format_ == ArrayFormat::json) {
    text.append(ended, ']');
    if (ended == shape_.size()) {
      text += '\n';
    } else {
      text.append(ended > 0 ? ",\n" : ", ").append(ended, '[');
    }
  } else if (ended > 0 || shape_.size() < 2 || format_ >= ArrayFormat::text) {
    text += '\n';
  } else if (format_ == ArrayFormat::csv) {
    text += ',';
  } else {
    text += format_ == ArrayFormat::tsv ? '\t' : ' ';
  }
}

void ArrayWriter::write(const ConstView& elements) {
  if (format_ <= ArrayFormat::safetensors) {
    file_.write(bytes_of(elements));
    return;
  }
  constexpr std::size_t kFlushBytes = 1 << 16;
  const auto append_number = format_ == ArrayFormat::json ? append_json : append_decimal;
  const auto append = format_ == ArrayFormat::hex ? append_hex : append_number;
  const std::int64_t count = elements.count();
  std::string text;
  for (std::int64_t i = 0; i < count; ++i) {
    append(elements, i, text);
    append_separator(text);
    if (text.size() >= kFlushBytes || i + 1 == count) {
      file_.write(text);
      text.clear();
    }
  }
}

}  // namespace samebits::conformance
