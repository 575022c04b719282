// NumPy's .npy format, versions 1 to 3.

#include <algorithm>
#include <charconv>
#include <cstring>

#include "files/formats.hpp"

namespace samebits::conformance {
namespace {

constexpr std::uint32_t kMaxNpyHeaderMiB = 1;

std::string_view after(std::string_view text, std::string_view skipped) {
  return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
}

/// The header, a Python dictionary, from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t position = header.find(key);
  if (position == std::string_view::npos) {
    refuse("the .npy header has no '{}'", key);
  }
  return after(after(header.substr(position + key.size()), "'\""), ": \t");
}

Dims parse_shape(std::string_view value) {
  Dims shape;
  std::string_view rest = value.starts_with('(') ? after(value.substr(1), " ") : "";
  while (!rest.starts_with(')')) {
    if (shape.size() == kMaxRank) {
      refuse("the .npy header's shape has more than {} dimensions", kMaxRank);
    }
    const auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), shape.emplace_back());
    if (error != std::errc()) {
      refuse("the .npy header's shape {} is not a tuple of sizes", excerpt(value));
    }
    rest = after(rest.substr(end - rest.data()), "L, ");  // Python 2 writes 3L.
  }
  return shape;
}

/// `code` is a kind and a size, such as f4.
DType npy_dtype(std::string_view code, const ReadOptions& options) {
  const std::optional<DType> wanted = wanted_dtype(options);
  if (wanted && code == fmt::format("V{}", size_of(*wanted))) {
    return *wanted;
  }
  if (code == "V2") {
    return DType::bfloat16;  // As ml_dtypes and JAX save it.
  }
  for (const DType dtype : all_dtypes()) {
    if (dtype != DType::bfloat16 &&
        code == fmt::format("{}{}", name_of(dtype).front(), size_of(dtype))) {
      return dtype;
    }
  }
  refuse("NumPy's type {} is not supported; save integers, floats or complex numbers",
         excerpt(code));
}

/// The header's text and where it ends.
std::pair<std::string, std::int64_t> read_header(const File& file) {
  const std::string prefix = file.text(0, 12);
  if (prefix.size() < 12) {
    refuse("the file is truncated inside its .npy header; save or copy it again");
  }
  const std::uint32_t length = npy_header_bytes(prefix);
  const int length_bytes = prefix[6] == 1 ? 2 : 4;
  std::string header = file.text(8 + length_bytes, length);
  if (header.size() < length) {
    refuse("the file is truncated inside its .npy header; save or copy it again");
  }
  return {std::move(header), std::int64_t{8} + length_bytes + length};
}

}  // namespace

std::uint32_t npy_header_bytes(std::string_view start) {
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) {
    refuse(".npy version {} is not supported; versions 1 to 3 are", version);
  }
  std::uint32_t length = 0;
  std::memcpy(&length, &start[8], version == 1 ? 2 : 4);
  if (length > kMaxNpyHeaderMiB << 20) {
    refuse("the .npy header has {} bytes; the limit is {} MiB", length, kMaxNpyHeaderMiB);
  }
  return length;
}

StoredArray read_npy(const File& file, const ReadOptions& options) {
  require_no_tensor(options, "a .npy file");
  require_no_column(options, "a .npy file");
  const auto [header, offset] = read_header(file);
  std::string_view descr = value_of(header, "descr");
  if (descr.starts_with('[')) {
    refuse("the array has named fields; save one of them, as in np.save(path, array['name'])");
  }
  descr = after(descr, "'\"");
  descr = descr.substr(0, descr.find_first_of("'\""));
  const std::string_view order = value_of(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) {
    refuse("the .npy header's fortran_order is neither True nor False");
  }

  StoredArray array{.file = file,
                    .offset = offset,
                    .dtype = npy_dtype(after(descr, "<>|="), options),
                    .shape = parse_shape(value_of(header, "shape")),
                    .origin = descr.starts_with('>') ? ".npy, big-endian" : ".npy",
                    .has_header = true,
                    .big_endian = descr.starts_with('>')};
  require_size(array, file.size() - offset);
  return order.starts_with("True") ? from_fortran_order(array) : array;
}

}  // namespace samebits::conformance
