#include "files/formats.hpp"

#include <algorithm>
#include <bit>

#include "elements.hpp"

namespace samebits::conformance {

void require_no_tensor(const ReadOptions& options, std::string_view kind) {
  if (!options.tensor.empty()) {
    refuse("a tensor can be chosen only from a safetensors, .npz or .pt file, and this is {}",
           kind);
  }
}

void require_no_column(const ReadOptions& options, std::string_view kind) {
  if (!options.column.empty()) {
    refuse("--column is for a table of text, and this is {}; save that column by itself", kind);
  }
}

std::string how_to_choose(std::string_view flag) {
  return flag.empty() ? "save one by itself" : fmt::format("choose one with {}", flag);
}

std::size_t chosen_tensor(std::span<const std::string> names, const ReadOptions& options) {
  const std::string& wanted = options.tensor;
  if (names.empty()) {
    refuse("the file holds no tensor");
  }
  const auto is_wanted = [&](const std::string& name) { return wanted.empty() || name == wanted; };
  const auto matches = std::ranges::count_if(names, is_wanted);
  if (matches > 1) {
    refuse("the file holds several tensors ({}); {}", listed(names),
           how_to_choose(options.tensor_flag));
  }
  if (matches == 0) {
    refuse("the file has no tensor {}; choose from {}", excerpt(wanted), listed(names));
  }
  return std::ranges::find_if(names, is_wanted) - names.begin();
}

void read_elements(const StoredArray& array, std::int64_t first, const View& out) {
  const auto size = static_cast<std::int64_t>(size_of(array.dtype));
  const std::span bytes(static_cast<std::byte*>(out.data()), out.count() * size);
  array.file.read(array.offset + first * size, bytes);
  if (array.big_endian) {
    const std::size_t part_size = size_of(part_dtype(array.dtype));
    for (std::size_t i = 0; i < bytes.size(); i += part_size) {
      std::ranges::reverse(bytes.subspan(i, part_size));
    }
  }
}

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes;
  for (int value = 0; value <= static_cast<int>(DType::boolean); ++value) {
    dtypes.push_back(static_cast<DType>(value));
  }
  return dtypes;
}

void require_size(const StoredArray& array, std::int64_t bytes) {
  const std::int64_t count = element_count(array.shape);
  const auto size = static_cast<std::int64_t>(size_of(array.dtype));
  if (count == 0) {
    refuse("the array is empty");
  }
  if (bytes / size < count) {
    refuse("the file is truncated: it has {} of its {} elements; save or copy it again",
           bytes / size, count);
  }
  if (bytes > count * size) {
    refuse("{} bytes follow the array's {} elements; save one array to a file",
           bytes - count * size, count);
  }
}

}  // namespace samebits::conformance
