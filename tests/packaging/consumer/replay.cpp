// replay CASES [--whole]: holds every target to the file that write_cases.cpp makes. Of a large
// case it computes only the windows, and of a slow one nothing, unless told otherwise. It needs
// only the reference, so it builds wherever that does.

#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <samebits/samebits.hpp>

#include "checksum.hpp"

namespace {

using namespace samebits;

struct Array {
  DType dtype;
  std::vector<char> bytes;

  View view() {
    return {bytes.data(), dtype, {static_cast<std::int64_t>(bytes.size() / size_of(dtype))}};
  }
  bool operator==(const Array&) const = default;
};

Array poisoned(DType dtype, std::size_t bytes) { return {dtype, std::vector<char>(bytes, 0x5A)}; }

template <typename T>
T read(std::istream& file) {
  T value{};
  file >> value;
  return value;
}

std::vector<Array> read_arrays(std::istream& file, DType dtype, std::size_t count) {
  std::vector<Array> arrays(count, {dtype, {}});
  for (Array& array : arrays) {
    array.bytes.resize(read<std::size_t>(file));
    file.ignore().read(array.bytes.data(), std::ssize(array.bytes));
  }
  return arrays;
}

template <typename AnyView>
std::vector<AnyView> views_of(std::vector<Array>& arrays) {
  std::vector<AnyView> views;
  views.reserve(arrays.size());
  for (Array& array : arrays) {
    views.emplace_back(array.view());
  }
  return views;
}

std::string read_quoted(std::istream& file) {
  std::string text;
  file >> std::quoted(text);
  return text;
}

/// A count, and a list that is repeated up to it.
std::vector<double> read_input(std::istream& file) {
  std::vector<double> elements(read<std::size_t>(file));
  const std::vector<char> list = read_arrays(file, DType::float64, 1).front().bytes;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    std::memcpy(&elements[i], &list[i * sizeof(double) % list.size()], sizeof(double));
  }
  return elements;
}

/// Returns the number of targets on which `matches` is false.
template <typename Matches>
int count_failures(std::string_view what, Matches matches) {
  int failures = 0;
  for (const Target target : available_targets()) {
    if (!matches(Execution{.threads = 2, .target = target})) {
      std::cout << what << " differs on " << name_of(target) << '\n';
      ++failures;
    }
  }
  return failures;
}

int replay_recipe(std::istream& file, bool whole) {
  const auto name = read<std::string>(file);
  std::string what = name;
  Parameters parameters;
  for (int left = read<int>(file); left > 0; --left) {
    const auto key = read<std::string>(file);
    parameters[key] = read_quoted(file);
    what.append(" --").append(key).append("=").append(parameters[key].text());
  }
  std::map<std::string, std::vector<double>> lists;
  for (int left = read<int>(file); left > 0; --left) {
    std::vector<double>& list = lists[read<std::string>(file)];
    list = read_input(file);
  }
  const Inputs inputs(lists.begin(), lists.end());
  const Recipe recipe(name, parameters);
  const std::string next_offset = recipe.next_offset() ? std::to_string(*recipe.next_offset()) : "";
  const bool ends_as_recorded = read_quoted(file) == next_offset;

  const bool is_slow = read<bool>(file);
  const int windows = read<int>(file);
  int failures = 0;
  for (int i = 0; i <= windows; ++i) {
    const auto first = read<std::int64_t>(file);
    const auto count = read<std::size_t>(file);
    const auto expected = read<std::uint64_t>(file);
    if (whole || (!is_slow && (i > 0 || windows == 0))) {
      failures += count_failures(what, [&](Execution execution) {
        Array out = poisoned(recipe.dtype(), count * size_of(recipe.dtype()));
        fill_slice(out.view(), recipe, first, inputs, execution);
        return ends_as_recorded && checksum(out.bytes.data(), out.bytes.size()) == expected;
      });
    }
  }
  return failures;
}

int replay_primitive(std::istream& file) {
  const auto name = read<std::string>(file);
  const Primitive primitive = primitive_named(name, dtype_named(read<std::string>(file)));
  std::vector<Array> operands = read_arrays(file, primitive.operand_dtype, primitive.operands);
  const std::vector<Array> expected = read_arrays(file, primitive.result_dtype, primitive.results);
  const std::string what = (name + ' ').append(name_of(primitive.operand_dtype));
  return count_failures(what, [&](Execution execution) {
    std::vector<Array> results(expected.size(),
                               poisoned(primitive.result_dtype, expected[0].bytes.size()));
    evaluate(name, views_of<ConstView>(operands), views_of<View>(results), execution);
    return results == expected;
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const bool whole = argc == 3 && std::string_view(argv[2]) == "--whole";
  std::ifstream file(argc == 2 || whole ? argv[1] : "", std::ios::binary);
  file.exceptions(std::ios::failbit);
  int cases = 0;
  int failures = 0;
  for (std::string kind; file >> kind && kind != "end"; ++cases) {
    failures += kind == "recipe" ? replay_recipe(file, whole) : replay_primitive(file);
  }
  std::cout << cases << " cases, " << failures << " failures, on";
  for (const Target target : available_targets()) {
    std::cout << ' ' << name_of(target);
  }
  std::cout << '\n';
  return cases > 0 && failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cout << "replay: " << error.what() << '\n';
  return 2;
}
