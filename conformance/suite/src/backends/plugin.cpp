// Loading a plug-in and calling it, inside a worker.

#include "samebits/plugin.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <filesystem>

#include "backends/worker.hpp"
#include "samebits/conformance/detail/foreign.hpp"
#include "samebits/conformance/detail/python_backend.hpp"
#include "samebits/detail/value.hpp"

namespace samebits::conformance {
namespace {

samebits_plugin_description load(const std::string& path) {
  // A name without a folder would be looked for among the system's libraries.
  const std::string absolute = std::filesystem::absolute(path);
  void* const library = ::dlopen(absolute.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread here loads libraries.
    const std::string why = ::dlerror();
    throw std::invalid_argument(why.starts_with(absolute + ": ") ? why.substr(absolute.size() + 2)
                                                                 : why);
  }
  const auto entry =
      reinterpret_cast<decltype(&samebits_plugin)>(::dlsym(library, "samebits_plugin"));
  if (entry == nullptr) {
    throw std::invalid_argument("it does not export the function samebits_plugin");
  }
  const samebits_plugin_description* const given = entry();
  if (given == nullptr) {
    throw std::invalid_argument("its samebits_plugin() returned null");
  }
  if (given->version != SAMEBITS_PLUGIN_VERSION) {
    throw std::invalid_argument(fmt::format("it is for version {} of samebits/plugin.h, not {}",
                                            given->version, SAMEBITS_PLUGIN_VERSION));
  }
  // A plug-in may have been built before the last fields were added, which are then null.
  if (given->size < offsetof(samebits_plugin_description, torch) || given->supports == nullptr) {
    throw std::invalid_argument("its samebits_plugin_description must have size and supports set");
  }
  samebits_plugin_description description{};
  std::memcpy(&description, given, std::min(given->size, sizeof description));
  return description;
}

/// Structs, and the array of pointers to them that a request has.
template <typename Struct>
class PointerList {
 public:
  template <typename Range, typename Convert>
  PointerList(const Range& items, Convert convert) {
    structs_.reserve(std::size(items));
    for (const auto& item : items) {
      pointers_.push_back(&structs_.emplace_back(convert(item)));
    }
  }

  std::size_t size() const { return pointers_.size(); }
  const Struct* const* data() const { return pointers_.data(); }

 private:
  std::vector<Struct> structs_;
  std::vector<const Struct*> pointers_;
};

samebits_plugin_array c_array(const SharedArray& array) {
  const View& view = array.view;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are string literals.
  const char* const dtype = name_of(view.dtype()).data();
  return {sizeof(samebits_plugin_array),
          view.data(),
          dtype,
          view.count(),
          view.shape().size(),
          view.shape().data(),
          view.strides().data(),
          array.storage.data(),
          array.storage.size()};
}

samebits_plugin_parameter c_parameter(const std::pair<const std::string, std::string>& entry) {
  const auto& [name, text] = entry;
  const Value::Variant integer = detail::as_integer(text).value_or(0).variant();
  const auto* const fits_signed = std::get_if<std::int64_t>(&integer);
  return {sizeof(samebits_plugin_parameter), name.c_str(), text.c_str(),
          fits_signed != nullptr ? *fits_signed : std::get<std::uint64_t>(integer),
          detail::as_real(text).value_or(0)};
}

/// Empty if the plug-in has none for the operation.
std::function<int(const samebits_plugin_request*)> function_for(
    const samebits_plugin_description& plugin, Operation operation,
    std::span<const SharedArray> outputs) {
  if (operation != Operation::sample || plugin.sample == nullptr) {
    const std::array<decltype(plugin.fill), 5> functions{
        plugin.fill, plugin.evaluate, plugin.conjugate, nullptr, plugin.transform};
    return functions.at(static_cast<std::size_t>(operation));
  }
  return [&plugin, states = outputs[1].view.data()](const samebits_plugin_request* request) {
    std::array<samebits_plugin_generator, 2> generators{
        {{samebits_plugin_find_parameter(request, "seed")->integer,
          samebits_plugin_find_parameter(request, "offset")->integer}}};
    samebits_plugin_request values_only = *request;
    values_only.output_count = 1;
    const int status = plugin.sample(&values_only, generators.data());
    if (plugin.default_generator != nullptr) {
      generators[1] = plugin.default_generator();
    }
    std::memcpy(states, generators.data(), sizeof generators);
    return status;
  };
}

std::vector<std::string> lines_of(const char* const* list) {
  std::vector<std::string> lines;
  for (; list != nullptr && *list != nullptr; ++list) {
    lines.emplace_back(*list);
  }
  return lines;
}

std::map<std::string, std::string> versions_of(const samebits_plugin_description& plugin) {
  std::map<std::string, std::string> versions;
  for (const std::string& line : lines_of(plugin.versions)) {
    const std::size_t space = line.find(' ');
    if (space == std::string::npos) {
      throw std::invalid_argument(
          fmt::format("its version '{}' must be a name, a space and a version", line));
    }
    versions[line.substr(0, space)] = line.substr(space + 1);
  }
  return versions;
}

void call(const samebits_plugin_description& plugin, const Question& question,
          std::span<const SharedArray> inputs, std::span<const SharedArray> outputs) {
  const auto function = function_for(plugin, question.operation, outputs);
  if (function == nullptr) {
    throw std::runtime_error(fmt::format("the plug-in declares {}, but its {} is null",
                                         question.name, name_of(question.operation)));
  }
  const PointerList<samebits_plugin_parameter> parameters(question.parameters, c_parameter);
  const PointerList<samebits_plugin_array> c_inputs(inputs, c_array);
  const PointerList<samebits_plugin_array> c_outputs(outputs, c_array);
  const Start start = question.start.value_or(0);
  const auto* const origin = std::get_if<Dims>(&start);
  std::array<char, 512> reason{};
  const samebits_plugin_request request{sizeof(samebits_plugin_request),
                                        question.name.c_str(),
                                        parameters.size(),
                                        parameters.data(),
                                        c_inputs.size(),
                                        c_inputs.data(),
                                        c_outputs.size(),
                                        c_outputs.data(),
                                        origin == nullptr ? std::get<std::int64_t>(start) : 0,
                                        origin == nullptr ? nullptr : origin->data(),
                                        reason.data(),
                                        reason.size() - 1};
  const int status = function(&request);
  const std::string why = reason[0] != 0 ? reason.data() : "it gave no reason";
  if (status == SAMEBITS_PLUGIN_UNSUPPORTED) {
    throw Unsupported("the plug-in declined: " + why);
  }
  if (status != SAMEBITS_PLUGIN_DONE) {
    throw std::runtime_error(fmt::format("the plug-in failed with status {}: {}", status, why));
  }
}

}  // namespace

void serve_plugin(const std::string& path) {
  serve([&]() -> Service {
    const samebits_plugin_description plugin = load(path);
    Declaration declaration{plugin.flags, lines_of(plugin.supports),
                            plugin.triton != nullptr ? plugin.triton : "latest",
                            lines_of(plugin.configurations)};
    declaration.device = plugin.device != nullptr ? plugin.device : "";
    declaration.torch = plugin.torch != nullptr ? plugin.torch : "";
    declaration.versions = versions_of(plugin);
    return {declaration, std::bind_front(call, plugin)};
  });
}

std::string plugin_path(const std::string& argument) {
  const std::size_t end = argument.find_first_of("=./");
  std::error_code ignored;
  const bool is_named = end != 0 && end != std::string::npos && argument[end] == '=' &&
                        end + 1 < argument.size() && !std::filesystem::exists(argument, ignored);
  return is_named ? argument.substr(end + 1) : argument;
}

std::unique_ptr<Worker> make_plugin_worker(const std::string& argument, const std::string& program,
                                           double timeout_seconds) {
  // Loading a library and opening a device can be slow however quick the answers are.
  constexpr double kSecondsToStart = 5;
  const std::string path = plugin_path(argument);
  const std::string name = path == argument ? path : argument.substr(0, argument.find('='));
  // Reports and waivers go by these names.
  if (name == "file" || is_python_backend(name) ||
      std::ranges::count(backends(), name, &BackendInfo::name) > 0) {
    throw std::invalid_argument(
        fmt::format("the name '{}' is taken: give the plug-in another", name));
  }
  return make_worker_backend(name, {program, "worker", "--", path}, timeout_seconds,
                             kSecondsToStart, argument);
}

std::unique_ptr<Backend> make_plugin_backend(const std::string& argument,
                                             const std::string& program, double timeout_seconds) {
  return make_plugin_worker(argument, program, timeout_seconds);
}

}  // namespace samebits::conformance
