// Calls into the installed libraries beyond the reference, and so links all their dependencies.

#include <samebits/conformance/check_array.hpp>
#include <samebits/cuda/device.hpp>
#include <samebits/fill.hpp>
#include <samebits/reports/writers.hpp>
#include <samebits/stats/ks.hpp>
#include <vector>

int main() {
  using namespace samebits;
  std::vector<float> values(100);
  fill(values, "triton.rand", {{"seed", 1}});
  const reports::Outcome outcome =
      conformance::check_array(values, "triton.rand", {{"seed", 2}}).outcome;
  const reports::Report report{{}, {{"seed", "memory", "recipe", outcome, ""}}};
  const cuda::GpuQuery query = cuda::query_gpu();

  const bool checked =
      verdict_of(reports::report_from_json(json_text(report))) == reports::Status::fail;
  const bool asked = query.gpu.has_value() == query.reason.empty();
  return checked && asked && stats::ks_p_value(10, 0).value == 1 ? 0 : 1;
}
