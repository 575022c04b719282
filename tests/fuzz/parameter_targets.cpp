// What a user types or a program passes: parameters, slices and the states of generators.

#include <cmath>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "fuzz/targets.hpp"
#include "law.hpp"
#include "samebits/conformance/detail/slice.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/detail/triton_release.hpp"
#include "samebits/detail/value.hpp"
#include "samebits/engine.hpp"
#include "samebits/fill.hpp"
#include "samebits/generator.hpp"
#include "samebits/samebits.h"
#include "samebits/stats/detail/traits.hpp"

namespace samebits::fuzz {
namespace {

using namespace conformance;
using Bytes = std::vector<std::byte>;

constexpr std::int64_t kFew = 9;

/// A line for each, as NAME=VALUE. C's strings end at a zero.
Parameters parameters_in(std::string_view input) {
  Parameters parameters;
  for (input = input.substr(0, input.find('\0')); !input.empty();) {
    const std::string line = take_until(input);
    std::string_view value = line;
    const std::string name = take_until(value, "=");
    parameters.emplace(name, value);
  }
  return parameters;
}

Bytes scalar_values(const Recipe& recipe, std::int64_t first, std::int64_t count) {
  Bytes bytes(count * size_of(recipe.dtype()));
  fill_slice(View(bytes.data(), recipe.dtype(), {count}), recipe, first, {1, Target::scalar});
  return bytes;
}

using CRecipe = std::unique_ptr<samebits_recipe, void (*)(samebits_recipe*)>;

CRecipe c_recipe(const std::string& name, const Parameters& parameters) {
  std::vector<samebits_parameter> list;
  for (const auto& [key, value] : parameters) {
    list.push_back({key.c_str(), std::get<std::string>(value.variant()).c_str()});
  }
  samebits_recipe* made = nullptr;
  samebits_error error{};
  const samebits_status status =
      samebits_recipe_create(name.c_str(), list.data(), list.size(), &made, &error);
  require(status == (made != nullptr ? SAMEBITS_OK : SAMEBITS_INVALID_ARGUMENT) &&
              (made != nullptr) == (error.message[0] == '\0'),
          "C gives a recipe, or else the reason");
  return {made, samebits_recipe_destroy};
}

/// The recipe's name, and then its parameters.
bool recipe(std::string_view input) {
  input = input.substr(0, input.find('\0'));
  const std::string name = take_until(input);
  const Parameters given = parameters_in(input);
  const auto made = unless_refused([&] { return Recipe(name, given); });
  const CRecipe in_c = c_recipe(name, given);
  require(made.has_value() == (in_c != nullptr), "C and C++ accept the same");
  if (!made) {
    return false;
  }
  Parameters as_text;
  for (const auto& [key, value] : made->parameters()) {
    as_text.emplace(key, value.text());
  }
  const Recipe again(name, as_text);
  require(again.shape() == made->shape() &&
              detail::next_offset_or(again, 0) == detail::next_offset_or(*made, 0),
          "the parameters' text gives the same call");
  const std::int64_t count = std::min(kFew, made->count());
  for (const std::int64_t first : {std::int64_t{0}, made->count() - count}) {
    Bytes bytes(count * size_of(made->dtype()));
    require(samebits_fill_slice(in_c.get(), first, count, bytes.data(), bytes.size(), 1, nullptr) ==
                    SAMEBITS_OK &&
                bytes == scalar_values(again, first, count),
            "C and the scalar form give the same bits");
  }
  return true;
}

/// One value, as each kind. Numbers are held to the C library's reading.
bool value(std::string_view input) {
  const std::string text = take_until(input);
  const std::optional<Value> integer = detail::as_integer(text);
  const std::optional<double> real = detail::as_real(text);
  const std::optional<Dims> dims = detail::as_dims(text);
  if (real && !std::isnan(*real)) {
    require(*real == std::strtod(text.c_str(), nullptr), "strtod agrees");
    require(real == detail::as_real(Value(*real).text()), "a real's text reads the same");
  }
  if (integer) {
    require(real == std::stod(integer->text()), "an integer is the same real");
  }
  if (dims) {
    require(dims == detail::as_dims(Value(*dims).text()), "a shape's text reads the same");
  }
  const auto gpu = unless_refused([&] { return gpu_named(text); });
  require(!gpu || std::ranges::count(gpus(), *gpu, &NamedGpu::gpu) > 0, "a GPU is a known one");
  const auto release = unless_refused([&] { return detail::triton_release(text).first; });
  require(!release || !detail::triton_is_before(text, *release), "a version has its release");
  const auto dtype = unless_refused([&] { return dtype_named(text); });
  require(!dtype || name_of(*dtype) == text, "a dtype has one name");
  return real || dims || gpu || release || dtype;
}

/// The distribution's name, and then its parameters.
bool distribution(std::string_view input) {
  const std::string name = take_until(input);
  const auto law =
      unless_refused([&] { return law_of({name, parameters_in(input)}, DType::int64); });
  require(
      !law || (law->name == name && std::isfinite(stats::traits_of(law->distribution).location)),
      "a law has finite parameters");
  return law.has_value();
}

/// A shape, and then a slice of it.
bool slice(std::string_view input) {
  const std::string shape = take_until(input);
  const std::string text = take_until(input);
  const auto tensor =
      unless_refused([&] { return Recipe("triton.randint", {{"seed", 1}, {"shape", shape}}); });
  const auto part =
      tensor ? unless_refused([&] { return parse_slice(text, *tensor); }) : std::nullopt;
  if (!part) {
    return false;
  }
  const std::int64_t count = element_count(part->shape);
  require(count <= tensor->count(), "a slice lies in its tensor");
  if (count > 0) {
    const Slice last = next_chunk(*part, count - 1, 1);
    Bytes bytes(size_of(tensor->dtype()));
    fill_from(View(bytes.data(), tensor->dtype(), last.shape), *tensor, last.start, {1});
    const std::int64_t index =
        tensor_index(part->start, part->shape, row_major_strides(tensor->shape()), count - 1);
    require(bytes == scalar_values(*tensor, index, 1), "a slice ends with the tensor's element");
  }
  return true;
}

/// As torch.cuda.get_rng_state() gives it.
bool generator_state(std::string_view input) {
  std::vector<std::uint8_t> bytes(input.begin(), input.end());
  Generator generator(1, "h200");
  const auto restored = unless_refused([&] {
    generator.set_rng_state(bytes);
    return generator.get_rng_state();
  });
  samebits_generator in_c{1, 0, nullptr};
  const samebits_status status =
      samebits_generator_set_rng_state(&in_c, bytes.data(), bytes.size(), nullptr);
  require(status == (restored ? SAMEBITS_OK : SAMEBITS_INVALID_ARGUMENT) &&
              in_c.seed == generator.seed() && in_c.offset == generator.offset(),
          "C and C++ agree");
  if (!restored) {
    require(generator.seed() == 1 && generator.offset() == 0, "a refusal changes nothing");
    return false;
  }
  bytes.resize(restored->size());
  require(std::ranges::equal(bytes, *restored), "the state is saved as it was read");
  scalar_values(generator.next("torch.normal", {{"count", kFew}}), 0, kFew);
  return true;
}

template <typename Engine>
bool read_engine(std::string_view input) {
  Engine engine;
  if (!(std::istringstream(std::string(input)) >> engine)) {
    require(engine == Engine(), "a refusal changes nothing");
    return false;
  }
  // Past the end of a block, so that the text alone must give the next.
  for (int draw = 0; draw < 5; ++draw) {
    std::stringstream text;
    Engine copy;
    require(text << engine && text >> copy && copy == engine && copy() == engine(),
            "an engine's text gives the same engine");
  }
  return true;
}

bool engine(std::string_view input) {
  const bool narrow = read_engine<Philox4x32>(input);
  return read_engine<Philox4x64>(input) || narrow;
}

}  // namespace

std::vector<FuzzTarget> parameter_targets() {
  return {{"recipe", recipe},
          {"value", value},
          {"distribution", distribution},
          {"slice", slice},
          {"generator", generator_state},
          {"engine", engine}};
}

}  // namespace samebits::fuzz
