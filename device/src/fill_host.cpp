#include <algorithm>
#include <memory>
#include <vector>

#include "samebits/conj.hpp"
#include "samebits/cuda/detail/inputs.hpp"
#include "samebits/cuda/fill.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/detail/region.hpp"

namespace samebits::cuda {
namespace {

/// Elements on the GPU at a time, so that a tensor may be larger than its memory.
constexpr std::int64_t kChunkElements = std::int64_t{1} << 24;

/// From a view's lowest element to the end of its highest.
std::span<const std::byte> memory_under(const ConstView& view) {
  const auto size = static_cast<std::int64_t>(size_of(view.dtype()));
  const auto* first = static_cast<const std::byte*>(view.data());
  if (view.count() == 0) {
    return {first, first};
  }
  const std::byte* last = first;
  for (std::size_t dim = 0; dim < view.shape().size(); ++dim) {
    (view.strides()[dim] < 0 ? first : last) +=
        (view.shape()[dim] - 1) * view.strides()[dim] * size;
  }
  return {first, last + size};
}

void download_packed(std::byte* out, const Recipe& recipe) {
  const std::size_t size = size_of(recipe.dtype());
  const Buffer chunk(std::min(recipe.count(), kChunkElements) * size);
  for (std::int64_t first = 0; first < recipe.count(); first += kChunkElements) {
    const std::int64_t count = std::min(recipe.count() - first, kChunkElements);
    cuda::fill_slice(View(chunk.data(), recipe.dtype(), {count}), recipe, first, nullptr);
    chunk.download({out + first * size, count * size});
  }
}

}  // namespace

Recipe with_inputs_on_gpu(const Recipe& recipe) {
  Inputs inputs = detail::inputs_of(recipe);
  if (inputs.empty()) {
    return recipe;
  }
  const auto buffers = std::make_shared<std::vector<Buffer>>();
  for (auto& [name, view] : inputs) {
    const std::span<const std::byte> bytes = memory_under(view);
    const std::ptrdiff_t origin = static_cast<const std::byte*>(view.data()) - bytes.data();
    view = {buffers->emplace_back(bytes).data() + origin, view.dtype(), view.shape(),
            view.strides()};
  }
  return detail::with_inputs(recipe, inputs, buffers);
}

void fill(const View& out, const Recipe& recipe, const Inputs& inputs, Stream stream) {
  cuda::fill(out, detail::with_inputs(recipe, inputs), stream);
}

void fill_slice(const View& out, const Recipe& recipe, std::int64_t first, const Inputs& inputs,
                Stream stream) {
  cuda::fill_slice(out, detail::with_inputs(recipe, inputs), first, stream);
}

void fill_shard(const View& out, const Recipe& recipe, const Dims& origin, const Inputs& inputs,
                Stream stream) {
  cuda::fill_shard(out, detail::with_inputs(recipe, inputs), origin, stream);
}

Processor fill_host(const View& out, const Recipe& recipe, const Inputs& inputs) {
  return fill_host(out, detail::with_inputs(recipe, inputs));
}

Processor fill_host(const View& out, const Recipe& recipe) {
  if (detail::whole_regions(out, recipe).empty() || !can_fill(recipe) || !query_gpu().gpu) {
    samebits::fill(out, recipe);
    return Processor::cpu;
  }
  // An element of an input may be refused after the first chunk, and then nothing must be written.
  if (out.is_packed() && detail::tensor_of(recipe).inputs.empty()) {
    download_packed(static_cast<std::byte*>(out.data()), recipe);
  } else {
    std::vector<std::byte> packed(recipe.count() * size_of(recipe.dtype()));
    download_packed(packed.data(), with_inputs_on_gpu(recipe));
    samebits::conj(ConstView(packed.data(), out.dtype(), out.shape()), out, Conjugate::no);
  }
  return Processor::gpu;
}

}  // namespace samebits::cuda
