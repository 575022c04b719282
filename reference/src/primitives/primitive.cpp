#include "samebits/primitive.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "fill/parallel.hpp"
#include "primitives/table.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/philox_columns.hpp"
#include "samebits/detail/primitive_check.hpp"
#include "samebits/execution.hpp"
#include "vector/forms.hpp"

namespace samebits {
namespace {

constexpr int kMostRounds = 65535;

/// Triton takes float64 for these, but nothing fixes the results' last bits.
constexpr std::array kOnlyBoundedInFloat64 =
    std::to_array<std::string_view>({"math.exp", "math.exp2", "math.log", "math.log2", "math.cos",
                                     "math.sin", "math.rsqrt", "math.erf"});

[[noreturn]] void refuse_call(std::string_view name, std::string_view reason) {
  throw std::invalid_argument(std::string(name).append(" ").append(reason));
}

[[noreturn]] void refuse_lookup(std::string_view name, DType dtype) {
  std::vector<std::string_view> names;
  std::vector<std::string_view> dtypes;
  for (const PrimitiveRow& row : primitive_rows()) {
    if (names.empty() || names.back() != row.name) {
      names.push_back(row.name);
    }
    if (row.name == name) {
      dtypes.push_back(name_of(row.operand_dtype));
    }
  }
  if (dtypes.empty()) {
    throw std::invalid_argument("unknown primitive " + in_quotes(name) + "; choose from " +
                                joined(names, std::identity()));
  }
  if (dtype == DType::float64 && std::ranges::count(kOnlyBoundedInFloat64, name) > 0) {
    refuse_call(name, "has no bit-exact reference for float64, only an error bound");
  }
  refuse_call(name, "does not take " + std::string(name_of(dtype)) + "; choose from " +
                        joined(dtypes, std::identity()));
}

const PrimitiveRow& row_for(std::string_view name, DType dtype) {
  for (const PrimitiveRow& row : primitive_rows()) {
    if (row.name == name && row.operand_dtype == dtype) {
      return row;
    }
  }
  refuse_lookup(name, dtype);
}

template <typename AnyView>
void check_arrays(std::string_view name, std::string_view role, const std::vector<AnyView>& views,
                  std::size_t wanted, DType dtype, std::int64_t count) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) {
      refuse_call(name, std::string("needs its ").append(role).append(" to be ").append(what));
    }
  };
  require(views.size() == wanted, std::to_string(wanted) + " in number");
  for (const AnyView& view : views) {
    require(view.dtype() == dtype, name_of(dtype));
    require(view.count() == count, "as long as its first operand");
    require(view.is_packed(), "packed");
    require(view.data() != nullptr || count == 0, "non-null");
  }
}

/// The addresses of a packed array.
struct Bytes {
  explicit Bytes(const ConstView& view)
      : begin(reinterpret_cast<std::uintptr_t>(view.data())),
        end(begin + view.count() * size_of(view.dtype())) {}

  bool overlaps(const Bytes& other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Bytes&) const = default;

  std::uintptr_t begin;
  std::uintptr_t end;
};

void check_overlaps(std::string_view name, const std::vector<ConstView>& operands,
                    const std::vector<View>& results) {
  for (auto result = results.begin(); result != results.end(); ++result) {
    const Bytes written(*result);
    const auto clobbers_operand = [&](const ConstView& operand) {
      return written.overlaps(Bytes(operand)) && written != Bytes(operand);
    };
    const auto clobbers_result = [&](const View& other) { return written.overlaps(Bytes(other)); };
    if (std::ranges::any_of(operands, clobbers_operand) ||
        std::any_of(results.begin(), result, clobbers_result)) {
      refuse_call(name, "can write a result exactly over an operand, but allows no other overlap");
    }
  }
}

Kernel* vector_form([[maybe_unused]] const Primitive& primitive, [[maybe_unused]] Target target) {
#if SAMEBITS_VECTOR
  if (target != Target::scalar) {
    return vector::kernel_for(target, primitive.name, primitive.operand_dtype);
  }
#endif
  return nullptr;
}

void evaluate_range(const PrimitiveRow& row, Kernel* fast, const Elements& elements,
                    std::size_t begin, std::size_t end) {
  if (fast != nullptr) {
    const std::size_t rest = end - (end - begin) % vector::kMostLanes;
    fast(elements, begin, rest);
    begin = rest;
  }
  row.scalar_form(elements, begin, end);
}

}  // namespace

std::vector<Primitive> primitives() { return {primitive_rows().begin(), primitive_rows().end()}; }

const Primitive& primitive_named(std::string_view name, DType operand_dtype) {
  return row_for(name, operand_dtype);
}

DType detail::operand_dtype(std::string_view name, const std::vector<ConstView>& operands) {
  if (operands.empty()) {
    refuse_call(name, "was given no operands");
  }
  return operands.front().dtype();
}

void detail::check_arguments(const Primitive& primitive, const std::vector<ConstView>& operands,
                             const std::vector<View>& results, int rounds) {
  const std::string_view name = primitive.name;
  const std::int64_t count = operands.at(0).count();
  check_arrays(name, "operands", operands, primitive.operands, primitive.operand_dtype, count);
  check_arrays(name, "results", results, primitive.results, primitive.result_dtype, count);
  check_overlaps(name, operands, results);
  if (rounds < 0 || rounds > kMostRounds) {
    refuse_call(name, "needs rounds from 0 to " + std::to_string(kMostRounds));
  }
}

void evaluate(std::string_view name, const std::vector<ConstView>& operands,
              const std::vector<View>& results, Execution execution, int rounds) {
  const PrimitiveRow& row = row_for(name, detail::operand_dtype(name, operands));
  detail::check_arguments(row, operands, results, rounds);
  const std::int64_t count = operands.front().count();

  Elements elements{.operands = {}, .results = {}, .rounds = rounds};
  for (std::size_t n = 0; n < operands.size(); ++n) {
    elements.operands.at(n) = static_cast<const std::byte*>(operands[n].data());
  }
  for (std::size_t n = 0; n < results.size(); ++n) {
    elements.results.at(n) = static_cast<std::byte*>(results[n].data());
  }
  Kernel* const fast = vector_form(row, resolve(execution.target));
  share_out(count, kValuesPerThread, execution.threads, [&](std::size_t begin, std::size_t end) {
    evaluate_range(row, fast, elements, begin, end);
  });
}

void detail::philox_columns(const std::array<const std::uint32_t*, 6>& operands,
                            const std::array<std::uint32_t*, 4>& results, std::size_t count,
                            int rounds, Target target) {
  const PrimitiveRow& row = row_for("philox4x32", DType::uint32);
  Elements elements{.operands = {}, .results = {}, .rounds = rounds};
  std::ranges::transform(operands, elements.operands.begin(), [](const auto* words) {
    return reinterpret_cast<const std::byte*>(words);
  });
  std::ranges::transform(results, elements.results.begin(),
                         [](auto* words) { return reinterpret_cast<std::byte*>(words); });
  evaluate_range(row, vector_form(row, resolve(target)), elements, 0, count);
}

}  // namespace samebits
