#include "backends/built_in.hpp"
#include "backends/on_gpu.hpp"
#include "samebits/conformance/detail/environment.hpp"
#include "samebits/cuda/conj.hpp"
#include "samebits/cuda/detail/inputs.hpp"
#include "samebits/cuda/fill.hpp"
#include "samebits/cuda/primitive.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

/// A copy on the GPU of the memory under a view, misaligned as the original is.
class Mirror {
 public:
  Mirror(const ConstView& view, std::span<const std::byte> bytes)
      : padding_(reinterpret_cast<std::uintptr_t>(bytes.data()) % 16),
        buffer_(padding_ + bytes.size()),
        view_(
            buffer_.data() + padding_ + (static_cast<const std::byte*>(view.data()) - bytes.data()),
            view.dtype(), view.shape(), view.strides()) {
    buffer_.upload(bytes, padding_);
  }
  explicit Mirror(const ConstView& view) : Mirror(view, bytes_of(view)) {}
  explicit Mirror(Output& out) : Mirror(out.view(), out.storage()) {}

  const View& view() const { return view_; }
  void copy_back(Output& out) const { buffer_.download(out.storage(), padding_); }

 private:
  std::size_t padding_;
  cuda::Buffer buffer_;
  View view_;
};

template <typename AnyView>
std::vector<AnyView> views_of(const std::vector<Mirror>& mirrors) {
  std::vector<AnyView> views;
  views.reserve(mirrors.size());
  for (const Mirror& mirror : mirrors) {
    views.emplace_back(mirror.view());
  }
  return views;
}

void require_function(std::string_view name, DType dtype) {
  if (!cuda::can_evaluate(name, dtype)) {
    throw Unsupported(std::string(name).append(" is no function of this CUDA's library"));
  }
}

void require_kernel(const Recipe& recipe) {
  if (!cuda::can_fill(recipe)) {
    throw Unsupported(std::string(recipe.name()).append(" has no CUDA kernel"));
  }
}

BackendTraits cuda_traits(const cuda::GpuQuery& query) {
  // A GPU that is there but cannot be used is no reason to skip: its cases are errors.
  BackendTraits traits{.description = {"cuda"},
                       .unavailable_reason = query.is_present ? "" : query.reason,
                       .runs_on_nvidia = true};
  if (const std::optional<reports::GpuInfo> card = query.gpu ? describe_gpu() : std::nullopt) {
    traits.description = {"cuda", card->name, {{"cuda", card->cuda}, {"driver", card->driver}}};
  }
  return traits;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const cuda::GpuQuery& query) : Backend(cuda_traits(query)), query_(query) {}

  void respond(const Request& request, std::span<Output> outputs) override {
    std::visit([&](const auto& kind) { compute(kind, outputs); }, request);
  }

  void compute(const PrimitiveRequest& request, std::span<Output> results) const {
    require_gpu();
    require_function(request.name, request.operands.at(0).dtype());
    const std::vector<Mirror> inputs(request.operands.begin(), request.operands.end());
    const std::vector<Mirror> outputs(results.begin(), results.end());
    cuda::evaluate(request.name, views_of<ConstView>(inputs), views_of<View>(outputs), nullptr,
                   request.rounds);
    for (std::size_t n = 0; n < results.size(); ++n) {
      outputs[n].copy_back(results[n]);
    }
  }

  std::uint64_t digest(const DigestRequest& request) override {
    require_gpu();
    require_function(request.primitive.name, request.primitive.operand_dtype);
    return sweeper_.digest(request);
  }

  void compute(const RecipeRequest& request, std::span<Output> outputs) const {
    require_gpu();
    require_kernel(request.recipe);
    const Mirror mirror(outputs[0]);
    const Recipe recipe = cuda::with_inputs_on_gpu(request.recipe);
    if (const auto* origin = std::get_if<Dims>(&request.start)) {
      cuda::fill_shard(mirror.view(), recipe, *origin, nullptr);
    } else {
      cuda::fill_slice(mirror.view(), recipe, std::get<std::int64_t>(request.start), nullptr);
    }
    mirror.copy_back(outputs[0]);
  }

  std::shared_ptr<const HeldValues> hold(const RecipeRequest& request) override {
    require_gpu();
    require_kernel(request.recipe);
    return request.start == Start{0} ? hold_on_gpu(cuda::with_inputs_on_gpu(request.recipe))
                                     : nullptr;
  }

  void compute(const ConjRequest& request, std::span<Output> outputs) const {
    require_gpu();
    const Mirror input(request.input);
    const Mirror mirror(outputs[0]);
    if (request.imag) {
      const Mirror imag(*request.imag);
      cuda::conj(input.view(), imag.view(), mirror.view(), request.conjugate, nullptr);
      cuda::synchronize();
    } else {
      cuda::conj(input.view(), mirror.view(), request.conjugate, nullptr);
    }
    mirror.copy_back(outputs[0]);
  }

  /// Each new attempt at a context would take a good part of a second to fail.
  void require_gpu() const {
    if (!query_.gpu) {
      throw cuda::Error(query_.reason);
    }
  }

  cuda::GpuQuery query_;
  GpuSweeper sweeper_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(Execution /*execution*/) {
  return std::make_unique<CudaBackend>(cuda::query_gpu());
}

}  // namespace samebits::conformance
