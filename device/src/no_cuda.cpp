// The whole device library when there is no CUDA compiler, so that its users need no #if.

#include "samebits/cuda/conj.hpp"
#include "samebits/cuda/detail/properties.hpp"
#include "samebits/cuda/detail/resident.hpp"
#include "samebits/cuda/device.hpp"
#include "samebits/cuda/fill.hpp"
#include "samebits/cuda/flaggems.hpp"
#include "samebits/cuda/primitive.hpp"

namespace samebits::cuda {
namespace {

constexpr const char* kReason = "built without CUDA";

[[noreturn]] void unavailable() { throw Error(kReason); }

}  // namespace

GpuProperties current_gpu() { unavailable(); }
GpuQuery query_gpu() { return {std::nullopt, kReason}; }
void synchronize(Stream /*stream*/) { unavailable(); }

Buffer::Buffer(std::size_t /*size*/) { unavailable(); }
void Buffer::Free::operator()(std::byte* /*data*/) const noexcept {}
// NOLINTBEGIN(readability-convert-member-functions-to-static): they use `this` with CUDA.
void Buffer::upload(std::span<const std::byte> /*from*/, std::size_t /*offset*/) { unavailable(); }
void Buffer::download(std::span<std::byte> /*to*/, std::size_t /*offset*/) const { unavailable(); }
// NOLINTEND(readability-convert-member-functions-to-static)

void conj(const ConstView& /*input*/, const View& /*output*/, Conjugate /*conjugate*/,
          Stream /*stream*/) {
  unavailable();
}
void conj(const ConstView& /*real*/, const ConstView& /*imag*/, const View& /*output*/,
          Conjugate /*conjugate*/, Stream /*stream*/) {
  unavailable();
}

bool can_fill(const Recipe& /*recipe*/) { return false; }
void fill(const View& /*out*/, const Recipe& /*recipe*/, Stream /*stream*/) { unavailable(); }
void fill_slice(const View& /*out*/, const Recipe& /*recipe*/, std::int64_t /*first*/,
                Stream /*stream*/) {
  unavailable();
}
void fill_shard(const View& /*out*/, const Recipe& /*recipe*/, const Dims& /*origin*/,
                Stream /*stream*/) {
  unavailable();
}

bool can_evaluate(std::string_view /*name*/, DType /*operand_dtype*/) { return false; }
void evaluate(std::string_view /*name*/, const std::vector<ConstView>& /*operands*/,
              const std::vector<View>& /*results*/, Stream /*stream*/, int /*rounds*/) {
  unavailable();
}

void set_bytes(std::byte* /*first*/, std::size_t /*count*/, std::byte /*value*/) { unavailable(); }
void write_operands(std::byte* /*words*/, std::size_t /*word_size*/, detail::sweep::Draw /*draw*/,
                    int /*arity*/, std::uint64_t /*first*/, std::int64_t /*count*/) {
  unavailable();
}
void add_digest(const std::byte* /*words*/, std::size_t /*word_size*/, std::uint64_t /*first*/,
                std::int64_t /*count*/, std::byte* /*sum*/) {
  unavailable();
}
Tally tally(const Resident& /*values*/, std::span<const double> /*edges*/) { unavailable(); }
std::vector<double> fetch(const Resident& /*values*/, std::span<const double> /*edges*/,
                          std::span<const std::uint8_t> /*wanted*/, std::uint64_t /*count*/) {
  unavailable();
}

void flaggems::uniform(std::span<float> /*out*/, std::uint64_t /*seed*/,
                       std::uint64_t /*philox_offset*/, std::span<const std::uint32_t> /*offsets*/,
                       Stream /*stream*/) {
  unavailable();
}

}  // namespace samebits::cuda
