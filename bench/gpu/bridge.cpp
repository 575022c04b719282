// The public CUDA calls as C functions, for gpu_table.py. They queue work on the default stream,
// and return an error's message or null.

#include <cstdint>
#include <exception>
#include <string>

#include "samebits/cuda/conj.hpp"
#include "samebits/cuda/fill.hpp"

namespace {

template <typename Call>
const char* error_of(Call call) {
  static std::string message;
  try {
    call();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

/// `words` has the recipe's name, each parameter's name and value, and then null. `input` is
/// the recipe's one input, of the output's type and shape, or null.
extern "C" const char* bridge_fill(void* out, const void* input, const char* const* words) {
  return error_of([&] {
    samebits::Parameters parameters;
    for (const char* const* word = words + 1; *word != nullptr; word += 2) {
      parameters[word[0]] = word[1];
    }
    const samebits::Recipe recipe(words[0], parameters);
    samebits::Inputs inputs;
    if (input != nullptr) {
      inputs.emplace(samebits::recipe_info(words[0]).inputs.front().name,
                     samebits::ConstView(input, recipe.dtype(), recipe.shape()));
    }
    samebits::cuda::fill(samebits::View(out, recipe.dtype(), recipe.shape()), recipe, inputs);
  });
}

/// Conjugates a complex64 matrix with any strides, into a packed one.
extern "C" const char* bridge_conj(const void* input, void* output, std::int64_t rows,
                                   std::int64_t columns, std::int64_t row_stride,
                                   std::int64_t column_stride) {
  return error_of([&] {
    constexpr auto kType = samebits::DType::complex64;
    samebits::cuda::conj(
        samebits::ConstView(input, kType, {rows, columns}, {row_stride, column_stride}),
        samebits::View(output, kType, {rows, columns}));
  });
}
