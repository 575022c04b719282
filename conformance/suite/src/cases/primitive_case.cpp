#include "cases/primitive_case.hpp"

#include <fmt/format.h>

#include "cases/needs.hpp"
#include "samebits/detail/triton_primitives.hpp"

namespace samebits::conformance {

Layer layer_of(std::string_view name) {
  for (const Layer layer :
       {Layer::umulhi, Layer::philox, Layer::uniform, Layer::sfu, Layer::math}) {
    if (name.starts_with(name_of(layer))) {
      return layer;
    }
  }
  return name.starts_with("narrow.") || name.starts_with("cuda.") ? Layer::math : Layer::transform;
}

Case primitive_case(std::string_view kind, const Primitive& primitive, std::string_view suffix,
                    std::function<reports::Outcome(const Trial&)> run) {
  const std::string name = fmt::format("{}.{}", primitive.name, name_of(primitive.operand_dtype));
  Case result{fmt::format("{}.{}{}", kind, name, suffix), layer_of(name), std::move(run)};
  result.subject = primitive.name;
  result.primitive = name;
  result.needs = needs_of(name);
  result.holds_for_triton = [primitive](std::string_view version) {
    // Every release owes a true negation. That it subtracts before 3.8 is a known fault.
    return primitive.name == "math.neg" || detail::triton_computes(version, primitive);
  };
  return result;
}

}  // namespace samebits::conformance
