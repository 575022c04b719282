#include "backends/on_gpu.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "backends/held_values.hpp"
#include "elements.hpp"
#include "samebits/cuda/detail/resident.hpp"
#include "samebits/cuda/fill.hpp"
#include "samebits/cuda/primitive.hpp"
#include "sweep/inputs.hpp"

namespace samebits::conformance {
namespace {

/// The digest of `count` words on the GPU. The sum is formed at the start of `scratch`.
std::uint64_t digest_on_gpu(const std::byte* words, std::size_t word_size, std::uint64_t first,
                            std::int64_t count, const cuda::Buffer& scratch) {
  std::uint64_t digest = 0;
  cuda::set_bytes(scratch.data(), sizeof digest, {});
  cuda::add_digest(words, word_size, first, count, scratch.data());
  scratch.download(std::as_writable_bytes(std::span(&digest, 1)));
  return digest;
}

class GpuValues final : public HeldValues {
 public:
  explicit GpuValues(const Recipe& recipe)
      : dtype_(recipe.dtype()),
        buffer_(recipe.count() * size_of(dtype_)),
        parts_{buffer_.data(), part_dtype(dtype_), recipe.count() * parts_of(dtype_)} {
    cuda::set_bytes(buffer_.data(), buffer_.size(), Output::kPoison);
    cuda::fill(View(buffer_.data(), dtype_, recipe.shape()), recipe, nullptr);
  }

  std::uint64_t size() const override { return parts_.count; }

  std::uint64_t digest() const override {
    const std::size_t word_size = std::min(size_of(dtype_), sizeof(std::uint64_t));
    return digest_on_gpu(buffer_.data(), word_size, 0,
                         static_cast<std::int64_t>(buffer_.size() / word_size),
                         cuda::Buffer(sizeof(std::uint64_t)));
  }

  stats::detail::Tally tally(std::span<const double> edges) const override {
    auto [counts, least, greatest] = cuda::tally(parts_, edges);
    return {std::move(counts), least, greatest};
  }

  std::vector<double> fetch(std::span<const double> edges, std::span<const std::uint8_t> wanted,
                            std::uint64_t count) const override {
    return cuda::fetch(parts_, edges, wanted, count);
  }

 private:
  DType dtype_;
  cuda::Buffer buffer_;
  cuda::Resident parts_;
};

const cuda::Buffer& with_room(std::optional<cuda::Buffer>& buffer, std::size_t size) {
  return buffer && buffer->size() >= size ? *buffer : buffer.emplace(size);
}

}  // namespace

std::shared_ptr<const HeldValues> hold_on_gpu(const Recipe& recipe) {
  return std::make_shared<GpuValues>(recipe);
}

// Three kernels that meet only in memory, so that the one under test is the very one that
// cuda::evaluate gives every caller.
std::uint64_t GpuSweeper::digest(const DigestRequest& request) {
  const Primitive& primitive = request.primitive;
  const auto count = static_cast<std::int64_t>(request.count);
  const std::size_t operand_bytes = request.count * size_of(primitive.operand_dtype);
  const std::size_t result_bytes = request.count * size_of(primitive.result_dtype);

  const std::scoped_lock lock(mutex_);
  std::byte* const operands = with_room(operands_, primitive.operands * operand_bytes).data();
  const cuda::Buffer& answer = with_room(answer_, sizeof(std::uint64_t) + result_bytes);
  std::byte* const results = answer.data() + sizeof(std::uint64_t);
  cuda::set_bytes(results, result_bytes, Output::kPoison);
  cuda::write_operands(operands, size_of(primitive.operand_dtype), draw_of(primitive),
                       static_cast<int>(primitive.operands), request.first, count);
  std::vector<ConstView> views;
  views.reserve(primitive.operands);
  for (std::size_t n = 0; n < primitive.operands; ++n) {
    views.emplace_back(operands + n * operand_bytes, primitive.operand_dtype, Dims{count});
  }
  cuda::evaluate(primitive.name, views, {View(results, primitive.result_dtype, Dims{count})},
                 nullptr);
  return digest_on_gpu(results, size_of(primitive.result_dtype), request.first, count, answer);
}

}  // namespace samebits::conformance
