#include "samebits/conformance/detail/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "elements.hpp"
#include "files/array_file.hpp"

namespace samebits::conformance {
namespace {

std::optional<DType> real_float_named_in(const Parameters& parameters) {
  const auto given = parameters.find("dtype");
  if (given == parameters.end()) {
    return std::nullopt;
  }
  const DType dtype = dtype_named(given->second.text());
  return is_integer(dtype) || parts_of(dtype) > 1 ? std::nullopt : std::optional(dtype);
}

ArrayReader read_input(const ArrayFile& file, const std::string& tensor,
                       std::optional<DType> named) {
  ReadOptions options{.tensor = tensor,
                      .expected_dtype = named.value_or(DType::float32),
                      .tensor_flag = "--input-tensor",
                      .column_flag = ""};
  // No stated type is converted, but .npy has bfloat16 only as its bits.
  for (const DType dtype : all_dtypes()) {
    if (dtype != DType::uint16 || named != DType::bfloat16) {
      options.kept_dtypes.push_back(dtype);
    }
  }
  ArrayReader reader = file.read(options);
  if (named || !reader.decimal_places()) {
    return reader;
  }
  options.expected_dtype = DType::float64;
  return file.read(options);
}

}  // namespace

InputFiles::InputFiles(const std::map<std::string, std::string>& paths, const std::string& tensor,
                       const Parameters& parameters) {
  for (const auto& [name, path] : paths) {
    const ArrayReader reader = read_input(ArrayFile(path), tensor, real_float_named_in(parameters));
    held_.push_back({name, reader, reader.read(0, reader.count()).bytes});
  }
}

Inputs InputFiles::views() const {
  Inputs inputs;
  for (const auto& [name, reader, bytes] : held_) {
    inputs.emplace(name, ConstView(bytes.data(), reader.dtype(), reader.shape()));
  }
  return inputs;
}

std::string InputFiles::how_read() const {
  std::string clauses;
  for (const Held& input : held_) {
    clauses += fmt::format("; the input {} was read as {}", input.name, input.reader.description());
  }
  return clauses;
}

Parameters InputFiles::with_shape(Parameters parameters) const {
  if (!held_.empty() && !parameters.contains("count")) {
    const auto count = [](const Held& input) { return input.reader.count(); };
    parameters.try_emplace("shape", std::ranges::max_element(held_, {}, count)->reader.shape());
  }
  return parameters;
}

Parameters InputFiles::with_dtype(std::string_view recipe, Parameters parameters) const {
  for (const Held& input : held_) {
    const DType dtype = input.reader.dtype();
    if (input.reader.has_header() && std::ranges::count(recipe_info(recipe).dtypes, dtype) > 0) {
      parameters.try_emplace("dtype", dtype);
    }
  }
  return parameters;
}

}  // namespace samebits::conformance
