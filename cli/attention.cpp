#include "samebits/attention.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "flags.hpp"
#include "samebits/detail/value.hpp"

namespace samebits::cli {
namespace {

int execute_attention(const Parameters& call) {
  const std::string_view backend = attention_backend(call);
  const auto dtype = call.find("dtype");
  const double scale =
      attention_scale(backend, detail::as_real(call.at("p")).value(),
                      dtype == call.end() ? DType::float32 : dtype_named(dtype->second.text()));
  print(fmt::format("backend {0}\nrecipe  torch.attention_{0}\nscale   {1}\n", backend, scale));
  return kExitPass;
}

}  // namespace

void add_attention(const Parser& program) {
  const Parser flags = program.command(
      "attention", "Say which attention backend PyTorch picks, and how it scales its dropout");
  Parameters& call = flags.carries_out(execute_attention);
  add_parameter(flags, "shape", "batches,heads,queries,keys", call).required();
  add_parameter(flags, "dtype", "the inputs' type (default: float32)", call);
  for (const ParameterInfo& each : recipe_info("torch.attention").parameters) {
    const bool is_p = each.name == "p";
    const std::string note = default_note(is_p ? "" : each.default_value);
    const Flag flag = add_parameter(flags, each.name, fmt::format("{}{}", each.help, note), call);
    if (is_p) {
      flag.required();
    }
  }
}

}  // namespace samebits::cli
