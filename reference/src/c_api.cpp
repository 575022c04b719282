#include <algorithm>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "recipes/parameter.hpp"
#include "samebits/attention.hpp"
#include "samebits/curand.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/fill.hpp"
#include "samebits/generator.hpp"
#include "samebits/philox.hpp"
#include "samebits/samebits.h"

/// Holds what a description points to.
struct samebits_recipe {
  samebits::Recipe recipe;
  std::string dtype{name_of(recipe.dtype())};
  std::uint64_t next_offset = samebits::detail::next_offset_or(recipe, 0);
};

namespace samebits {
namespace {

samebits_status failure(samebits_status status, std::string_view message,
                        samebits_error* error) noexcept {
  if (error != nullptr) {
    error->message[message.copy(error->message, sizeof error->message - 1)] = '\0';
  }
  return status;
}

template <typename Call>
samebits_status status_of(samebits_error* error, const Call& call) noexcept {
  try {
    call();
    return SAMEBITS_OK;
  } catch (const std::invalid_argument& exception) {
    return failure(SAMEBITS_INVALID_ARGUMENT, exception.what(), error);
  } catch (const std::bad_alloc&) {
    return failure(SAMEBITS_OUT_OF_MEMORY, "out of memory", error);
  } catch (const std::exception& exception) {
    return failure(SAMEBITS_INTERNAL_ERROR, exception.what(), error);
  } catch (...) {
    return failure(SAMEBITS_INTERNAL_ERROR, "an unknown exception", error);
  }
}

template <typename T>
T* non_null(T* pointer, std::string_view name) {
  if (pointer == nullptr) {
    throw std::invalid_argument(std::string(name).append(" must not be null"));
  }
  return pointer;
}

curand::State& state_in(samebits_curand_state* state) {
  static_assert(sizeof(curand::State) <= sizeof *state &&
                std::is_trivially_copyable_v<curand::State>);
  return *std::launder(reinterpret_cast<curand::State*>(state));
}

/// An empty array may be null.
template <typename T>
std::span<T> array_of(T* pointer, std::size_t size, std::string_view name) {
  return {size > 0 ? non_null(pointer, name) : pointer, size};
}

Parameters parameters_of(const samebits_parameter* given, std::size_t count) {
  Parameters parameters;
  for (const auto& [name, value] : array_of(given, count, "parameters")) {
    non_null(name, "a parameter's name");
    if (!parameters.emplace(name, non_null(value, name)).second) {
      throw std::invalid_argument(std::string(name).append(" is given twice"));
    }
  }
  return parameters;
}

Dims dims_of(const std::int64_t* numbers, std::size_t rank, std::string_view name) {
  if (rank > kMaxRank) {
    reject("rank", std::string("at most ").append(std::to_string(kMaxRank)), rank);
  }
  const auto array = array_of(numbers, rank, name);
  return {array.begin(), array.end()};
}

/// A view of `data`, which the caller knows as `name`, if all its elements lie within `bytes`.
/// Null strides are those of a packed array.
template <typename Void>
BasicView<Void> view_within(Void* data, std::size_t bytes, std::string_view name, DType dtype,
                            const Dims& shape, const std::int64_t* given_strides) {
  const Dims strides = given_strides != nullptr ? dims_of(given_strides, shape.size(), "strides")
                                                : row_major_strides(shape);
  if (element_count(shape) > 0) {
    non_null(data, name);
    std::uint64_t room = bytes / size_of(dtype);
    bool fits = room-- > 0;
    for (std::size_t dim = 0; dim < shape.size(); ++dim) {
      if (strides[dim] < 0) {
        reject("strides", "0 or more", strides);
      }
      const auto steps = static_cast<std::uint64_t>(shape[dim] - 1);
      fits = fits && (steps == 0 || std::cmp_less_equal(strides[dim], room / steps));
      room -= steps * static_cast<std::uint64_t>(strides[dim]);
    }
    if (!fits) {
      reject(std::string(name).append("_bytes"),
             std::string("enough for ")
                 .append(name_of(dtype))
                 .append(" of shape (")
                 .append(Value(shape).text())
                 .append(") and strides (")
                 .append(Value(strides).text())
                 .append(")"),
             bytes);
    }
  }
  return {data, dtype, shape, strides};
}

Inputs inputs_of(const samebits_input* given, std::size_t count) {
  Inputs inputs;
  for (const samebits_input& input : array_of(given, count, "inputs")) {
    const std::string name = non_null(input.name, "an input's name");
    const ConstView view =
        view_within(input.data, input.data_bytes, name + "'s data",
                    dtype_named(non_null(input.dtype, name + "'s dtype")),
                    dims_of(input.shape, input.rank, name + "'s shape"), input.strides);
    if (!inputs.emplace(name, view).second) {
      throw std::invalid_argument(name + " is given twice");
    }
  }
  return inputs;
}

Generator generator_of(const samebits_generator* given) {
  const auto& [seed, offset, gpu] = *non_null(given, "generator");
  Generator generator = gpu != nullptr ? Generator(seed, gpu) : Generator(seed);
  generator.set_state({seed, offset});
  return generator;
}

template <typename Word>
void write_philox(const Word* counter, const Word* key, int rounds, Word* out) {
  non_null(counter, "counter");
  non_null(key, "key");
  if (rounds < 0) {
    reject("rounds", "0 or more", rounds);
  }
  std::ranges::copy(
      philox<Word>({counter[0], counter[1], counter[2], counter[3]}, {key[0], key[1]}, rounds),
      non_null(out, "out"));
}

}  // namespace
}  // namespace samebits

using namespace samebits;

samebits_status samebits_recipe_create(const char* name, const samebits_parameter* parameters,
                                       size_t parameter_count, samebits_recipe** recipe,
                                       samebits_error* error) {
  return status_of(error, [&] {
    non_null(recipe, "recipe");
    *recipe = new samebits_recipe{
        Recipe(non_null(name, "name"), parameters_of(parameters, parameter_count))};
  });
}

void samebits_recipe_destroy(samebits_recipe* recipe) { delete recipe; }

samebits_status samebits_recipe_describe(const samebits_recipe* recipe,
                                         samebits_description* description, samebits_error* error) {
  return status_of(error, [&] {
    const auto& [held, dtype, next_offset] = *non_null(recipe, "recipe");
    *non_null(description, "description") = {
        dtype.c_str(),       size_of(held.dtype()), held.count(),
        held.shape().size(), held.shape().data(),   held.next_offset() ? &next_offset : nullptr};
  });
}

samebits_status samebits_fill_slice(const samebits_recipe* recipe, int64_t first, int64_t count,
                                    void* out, size_t out_bytes, unsigned threads,
                                    samebits_error* error) {
  return samebits_fill_slice_with_inputs(recipe, nullptr, 0, first, count, out, out_bytes, threads,
                                         error);
}

samebits_status samebits_fill_slice_with_inputs(const samebits_recipe* recipe,
                                                const samebits_input* inputs, size_t input_count,
                                                int64_t first, int64_t count, void* out,
                                                size_t out_bytes, unsigned threads,
                                                samebits_error* error) {
  return status_of(error, [&] {
    const Recipe& held = non_null(recipe, "recipe")->recipe;
    if (count < 0) {
      reject("count", "0 or more", count);
    }
    fill_slice(view_within(out, out_bytes, "out", held.dtype(), {count}, nullptr), held, first,
               inputs_of(inputs, input_count), {threads});
  });
}

samebits_status samebits_fill_shard(const samebits_recipe* recipe, const samebits_shard* shard,
                                    void* out, size_t out_bytes, unsigned threads,
                                    samebits_error* error) {
  return samebits_fill_shard_with_inputs(recipe, nullptr, 0, shard, out, out_bytes, threads, error);
}

samebits_status samebits_fill_shard_with_inputs(const samebits_recipe* recipe,
                                                const samebits_input* inputs, size_t input_count,
                                                const samebits_shard* shard, void* out,
                                                size_t out_bytes, unsigned threads,
                                                samebits_error* error) {
  return status_of(error, [&] {
    const Recipe& held = non_null(recipe, "recipe")->recipe;
    const std::size_t rank = non_null(shard, "shard")->rank;
    const Dims shape = dims_of(shard->shape, rank, "shape");
    fill_shard(view_within(out, out_bytes, "out", held.dtype(), shape, shard->strides), held,
               dims_of(shard->origin, rank, "origin"), inputs_of(inputs, input_count), {threads});
  });
}

samebits_status samebits_generator_next(samebits_generator* generator, const char* name,
                                        const samebits_parameter* parameters,
                                        size_t parameter_count, samebits_recipe** recipe,
                                        samebits_error* error) {
  return status_of(error, [&] {
    non_null(recipe, "recipe");
    Generator advanced = generator_of(generator);
    *recipe = new samebits_recipe{
        advanced.next(non_null(name, "name"), parameters_of(parameters, parameter_count))};
    generator->offset = advanced.offset();
  });
}

samebits_status samebits_generator_get_rng_state(const samebits_generator* generator, uint8_t* out,
                                                 size_t out_bytes, samebits_error* error) {
  return status_of(error, [&] {
    if (out_bytes < SAMEBITS_RNG_STATE_BYTES) {
      reject("out_bytes", "16 or more", out_bytes);
    }
    std::ranges::copy(generator_of(generator).get_rng_state(), non_null(out, "out"));
  });
}

samebits_status samebits_generator_set_rng_state(samebits_generator* generator,
                                                 const uint8_t* state, size_t state_bytes,
                                                 samebits_error* error) {
  return status_of(error, [&] {
    Generator restored(0);
    restored.set_rng_state(array_of(state, state_bytes, "state"));
    non_null(generator, "generator")->seed = restored.seed();
    generator->offset = restored.offset();
  });
}

samebits_status samebits_attention_backend(const samebits_parameter* parameters,
                                           size_t parameter_count, const char** backend,
                                           samebits_error* error) {
  return status_of(error, [&] {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each name is a whole literal.
    *non_null(backend, "backend") =
        attention_backend(parameters_of(parameters, parameter_count)).data();
  });
}

samebits_status samebits_attention_scale(const char* backend, double p, const char* dtype,
                                         double* scale, samebits_error* error) {
  return status_of(error, [&] {
    *non_null(scale, "scale") =
        attention_scale(non_null(backend, "backend"), p, dtype_named(non_null(dtype, "dtype")));
  });
}

samebits_status samebits_curand_init(const char* generator, uint64_t seed, uint64_t subsequence,
                                     uint64_t offset, samebits_curand_state* state,
                                     samebits_error* error) {
  return status_of(error, [=] {
    const auto chosen = curand::generator_named(non_null(generator, "generator"));
    new (non_null(state, "state")) curand::State(chosen, seed, subsequence, offset);
  });
}

void samebits_curand_skipahead(uint64_t words, samebits_curand_state* state) {
  state_in(state).skip(words);
}

void samebits_curand_skipahead_sequence(uint64_t count, samebits_curand_state* state) {
  state_in(state).skip_subsequences(count);
}

uint32_t samebits_curand(samebits_curand_state* state) { return state_in(state).word(); }

float samebits_curand_uniform(samebits_curand_state* state) { return state_in(state).uniform(); }

float samebits_curand_normal(samebits_curand_state* state) { return state_in(state).normal(); }

float samebits_curand_log_normal(samebits_curand_state* state, float mean, float std) {
  return state_in(state).log_normal(mean, std);
}

double samebits_curand_uniform_double(samebits_curand_state* state) {
  return state_in(state).uniform_double();
}

double samebits_curand_normal_double(samebits_curand_state* state) {
  return state_in(state).normal_double();
}

double samebits_curand_log_normal_double(samebits_curand_state* state, double mean, double std) {
  return state_in(state).log_normal_double(mean, std);
}

samebits_status samebits_curand_poisson(samebits_curand_state* state, double rate, uint32_t* count,
                                        samebits_error* error) {
  return status_of(
      error, [=] { *non_null(count, "count") = state_in(non_null(state, "state")).poisson(rate); });
}

samebits_status samebits_philox4x32(const uint32_t counter[4], const uint32_t key[2], int rounds,
                                    uint32_t out[4], samebits_error* error) {
  return status_of(error, [=] { write_philox(counter, key, rounds, out); });
}

samebits_status samebits_philox4x64(const uint64_t counter[4], const uint64_t key[2], int rounds,
                                    uint64_t out[4], samebits_error* error) {
  return status_of(error, [=] { write_philox(counter, key, rounds, out); });
}
