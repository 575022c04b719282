#include "scalar/whole.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>

#include "fill/inputs.hpp"
#include "fill/parallel.hpp"
#include "fill/stored_type.hpp"
#include "samebits/fill.hpp"
#include "scalar/float_mode.hpp"
#include "scalar/rows.hpp"
#include "scalar/trunc_normal.hpp"

namespace samebits::scalar {
namespace {

template <typename Function>
std::vector<std::uint64_t> all_values(const Function& function, const detail::WholePlan& plan,
                                      Execution execution) {
  const std::uint64_t rows = plan.count / plan.row_length;
  using Values = decltype(compute(function, plan, {}, execution));
  if constexpr (std::is_same_v<Values, std::vector<std::uint64_t>>) {
    if (rows == 1 && plan.dtype == DType::int64) {  // Fresh memory costs as much as a sort.
      return compute(function, plan, {0, 1}, execution);
    }
  }
  std::vector<std::uint64_t> words(words_for(plan));
  const std::span bytes = std::as_writable_bytes(std::span(words));
  // A row costs as much as its inputs do, and a few rows at a time keep those in the cache.
  const std::uint64_t cost = std::max<std::uint64_t>(
      plan.row_length, plan.inputs.empty() ? 0 : plan.inputs[0].view.count() / rows);
  const std::uint64_t at_a_time = kValuesPerThread / cost + 1;
  const Execution each_row{rows == 1 ? execution.threads : 1, execution.target};
  share_out(rows, at_a_time, execution.threads, [&](std::uint64_t first, std::uint64_t last) {
    for (; first < last; first += at_a_time) {
      const auto values =
          compute(function, plan, {first, std::min(first + at_a_time, last)}, each_row);
      std::byte* const out = &bytes[first * plan.row_length * size_of(plan.dtype)];
      if (is_integer(plan.dtype)) {
        store_all<std::uint64_t>(values, plan.dtype, out);
      } else if (plan.dtype == DType::float64) {
        store_all<double>(values, plan.dtype, out);
      } else {
        store_all<float>(values, plan.dtype, out);
      }
    }
  });
  return words;
}

std::vector<std::uint64_t> all_values(const detail::TorchRejection& rejection,
                                      const detail::WholePlan& plan, Execution execution) {
  return draw_with_rejections(rejection, plan, execution);
}

}  // namespace

std::vector<double> drawn_rows(const Recipe& source, Rows rows, std::uint64_t length,
                               Execution execution) {
  std::vector<double> values((rows.last - rows.first) * length);
  std::vector<std::byte> bytes(values.size() * size_of(source.dtype()));
  const View view(bytes.data(), source.dtype(), {std::ssize(values)});
  fill_slice(view, source, static_cast<std::int64_t>(rows.first * length), execution);
  read_input({view, {{view.count(), 1, 1}}, {}}, 0, std::span(values));
  return values;
}

std::vector<std::uint64_t> values_of(const detail::WholePlan& plan, Execution execution) {
  const DefaultFloatMode mode;
  return std::visit([&](const auto& function) { return all_values(function, plan, execution); },
                    plan.function);
}

}  // namespace samebits::scalar
