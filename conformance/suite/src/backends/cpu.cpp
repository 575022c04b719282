#include <algorithm>

#include "backends/built_in.hpp"
#include "bounds/bounds.hpp"
#include "cases/primitive_judge.hpp"
#include "elements.hpp"
#include "samebits/primitive.hpp"

namespace samebits::conformance {
namespace {

/// A float64 function that has no reference is answered as a port to a CPU would: by the C library.
void answer_from_c_library(const ErrorBound& function, const ConstView& operand, const View& out) {
  std::ranges::transform(widened(operand), static_cast<double*>(out.data()),
                         [&](double x) { return function.truth.in_double(x, 0, 0); });
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Execution execution)
      : Backend({.description = {"cpu", std::string(name_of(resolve(execution.target)))},
                 .reference_target = resolve(execution.target)}),
        execution_(execution) {}

 private:
  void respond(const Request& request, std::span<Output> outputs) override {
    std::visit([&](const auto& kind) { compute(kind, outputs); }, request);
  }

  void compute(const PrimitiveRequest& request, std::span<Output> results) const {
    const DType dtype = request.operands.at(0).dtype();
    if (const ErrorBound* function = find_error_bound(request.name, dtype);
        function != nullptr && !has_reference(request.name, dtype)) {
      answer_from_c_library(*function, request.operands[0], results[0].view());
      return;
    }
    std::vector<View> views;
    for (const Output& result : results) {
      views.push_back(result.view());
    }
    evaluate(request.name, request.operands, views, execution_, request.rounds);
  }

  void compute(const RecipeRequest& request, std::span<Output> outputs) const {
    fill_from(outputs[0].view(), request.recipe, request.start, execution_);
  }

  static void compute(const ConjRequest& request, std::span<Output> outputs) {
    if (request.imag) {
      conj(request.input, *request.imag, outputs[0].view(), request.conjugate);
    } else {
      conj(request.input, outputs[0].view(), request.conjugate);
    }
  }

  Execution execution_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(Execution execution) {
  return std::make_unique<CpuBackend>(execution);
}

}  // namespace samebits::conformance
