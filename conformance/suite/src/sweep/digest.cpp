#include <algorithm>

#include "cases/primitive_judge.hpp"
#include "samebits/conformance/detail/backend.hpp"
#include "sweep/inputs.hpp"

namespace samebits::conformance {

std::uint64_t Backend::digest(const DigestRequest& request) {
  const Primitive& primitive = request.primitive;
  std::uint64_t sum = 0;
  for (std::uint64_t done = 0; done < request.count; done += kRequestSize) {
    const auto count = static_cast<std::int64_t>(std::min(kRequestSize, request.count - done));
    const Columns operands(primitive.operands, primitive.operand_dtype, count);
    sweep_operands(primitive.name, request.first + done, operands.views());
    Columns results(1, primitive.result_dtype, count);
    answer(PrimitiveRequest{std::string(primitive.name), operands.const_views()},
           results.outputs());
    sum += digest_of(results.views()[0], request.first + done);
  }
  return sum;
}

}  // namespace samebits::conformance
