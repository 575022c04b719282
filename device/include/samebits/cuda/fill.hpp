#pragma once

#include <cstdint>

#include "samebits/cuda/device.hpp"
#include "samebits/fill.hpp"

namespace samebits::cuda {

/// Whether there is a kernel for the recipe. False for all in a build without CUDA.
bool can_fill(const Recipe& recipe);

// The calls of samebits/fill.hpp for views of device memory, queued on `stream`. The pointer must
// be aligned to its type, or to the real type of a complex one. They throw Error unless can_fill().

void fill(const View& out, const Recipe& recipe, Stream stream = nullptr);
void fill_slice(const View& out, const Recipe& recipe, std::int64_t first, Stream stream = nullptr);
void fill_shard(const View& out, const Recipe& recipe, const Dims& origin, Stream stream = nullptr);

// Inputs are views of device memory too. If one has limits, as probabilities do, the call waits for
// the stream while it checks the elements.

void fill(const View& out, const Recipe& recipe, const Inputs& inputs, Stream stream = nullptr);
void fill_slice(const View& out, const Recipe& recipe, std::int64_t first, const Inputs& inputs,
                Stream stream = nullptr);
void fill_shard(const View& out, const Recipe& recipe, const Dims& origin, const Inputs& inputs,
                Stream stream = nullptr);

enum class Processor : std::uint8_t { cpu, gpu };

/// Fills host memory: on the GPU when there is one and it has a kernel for the recipe, and else on
/// the CPU, with the same bits. Returns which it was.
Processor fill_host(const View& out, const Recipe& recipe);
/// The inputs are in host memory too.
Processor fill_host(const View& out, const Recipe& recipe, const Inputs& inputs);

}  // namespace samebits::cuda
