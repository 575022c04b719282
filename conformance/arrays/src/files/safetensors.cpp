// The safetensors format: the length of a JSON header, the header, and the tensors' bytes.

#include <algorithm>
#include <cstring>

#include "files/formats.hpp"
#include "samebits/reports/detail/json_text.hpp"
#include "samebits/reports/detail/untrusted.hpp"

namespace samebits::conformance {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t kMaxHeaderMiB = 8;

/// The library would take 2.5 for 2, and 1e30 for anything.
Dims sizes_at(const Json& tensor, const char* key) {
  const Json& list = tensor.at(key);
  const auto is_size = [](const Json& item) {
    return item.is_number_unsigned() && std::in_range<std::int64_t>(item.get<std::uint64_t>());
  };
  if (!list.is_array() || !std::ranges::all_of(list, is_size)) {
    refuse("the safetensors header is damaged: {} is not a list of sizes", key);
  }
  return list.get<Dims>();
}

std::pair<std::int64_t, std::int64_t> offsets_of(const Json& tensor) {
  const Dims offsets = sizes_at(tensor, "data_offsets");
  if (offsets.size() != 2 || offsets[1] < offsets[0]) {
    refuse("the safetensors header is damaged: a tensor has impossible offsets");
  }
  return {offsets[0], offsets[1]};
}

DType parse_dtype(const std::string& code) {
  for (const DType dtype : all_dtypes()) {
    if (code == safetensors_code(dtype)) {
      return dtype;
    }
  }
  refuse("the type {} is not supported; save integers, floats or complex numbers", excerpt(code));
}

StoredArray locate(const File& file, Json header, std::int64_t start, const ReadOptions& options) {
  header.erase("__metadata__");
  std::vector<std::string> names;
  for (const auto& item : header.items()) {
    names.push_back(item.key());
  }
  const std::string& name = names[chosen_tensor(names, options)];
  const std::int64_t available = file.size() - start;
  std::int64_t used = 0;
  for (const Json& tensor : header) {
    used = std::max(used, offsets_of(tensor).second);
  }
  if (used != available) {
    refuse("the tensors take {} bytes, but {} follow the header; the file is {}", used, available,
           used > available ? "truncated" : "damaged");
  }
  const Json& tensor = header.at(name);
  const auto [begin, end] = offsets_of(tensor);
  StoredArray array{.file = file,
                    .offset = start + begin,
                    .dtype = parse_dtype(tensor.at("dtype").get<std::string>()),
                    .shape = sizes_at(tensor, "shape"),
                    .origin = fmt::format("safetensors, tensor {}", excerpt(name)),
                    .has_header = true};
  require_size(array, end - begin);
  return array;
}

}  // namespace

std::string safetensors_code(DType dtype) {
  if (dtype == DType::boolean) {
    return "BOOL";
  }
  const auto letter = static_cast<char>(name_of(dtype).front() - 'a' + 'A');
  return fmt::format("{}{}{}", letter, dtype == DType::bfloat16 ? "F" : "", 8 * size_of(dtype));
}

std::uint32_t safetensors_header_bytes(std::string_view start) {
  std::uint64_t length = 0;
  std::memcpy(&length, start.data(), sizeof length);
  if (length > kMaxHeaderMiB << 20) {
    refuse("the safetensors header has {} bytes; the limit is {} MiB", length, kMaxHeaderMiB);
  }
  return static_cast<std::uint32_t>(length);
}

StoredArray read_safetensors(const File& file, const ReadOptions& options) {
  require_no_column(options, "a safetensors file");
  const std::uint32_t length = safetensors_header_bytes(file.text(0, 12));
  const std::string text = file.text(8, length);
  if (text.size() < length) {
    refuse("the file is truncated inside its safetensors header; save or copy it again");
  }
  reports::require_json_limits(text, "the safetensors header");
  try {
    return locate(file, reports::parse_json(text), 8 + std::ssize(text), options);
  } catch (const Json::exception& error) {
    refuse("the safetensors header is damaged: {}", printable(error.what(), 160));
  }
}

}  // namespace samebits::conformance
