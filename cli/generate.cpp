#include <fmt/core.h>

#include "commands.hpp"
#include "samebits/conformance/detail/array_writer.hpp"
#include "samebits/conformance/detail/slice.hpp"

namespace samebits::cli {
namespace {

using conformance::ArrayFormat;

ArrayFormat format_of(const GenerateCommand& command) {
  if (command.output) {
    return conformance::format_for(*command.output);
  }
  return command.hex ? ArrayFormat::hex : ArrayFormat::text;
}

}  // namespace

int execute(const GenerateCommand& command) {
  const Recipe recipe(command.recipe, command.parameters);
  const conformance::Slice slice =
      command.slice ? conformance::parse_slice(*command.slice, recipe) : conformance::whole(recipe);
  const Execution execution{command.execution.threads, resolve(command.execution.target)};
  if (command.next_offset) {
    if (!recipe.next_offset()) {
      throw std::invalid_argument(fmt::format("--next-offset: {} has no generator", recipe.name()));
    }
    print(fmt::format("{}\n", *recipe.next_offset()));
    return kExitPass;
  }

  conformance::ArrayWriter writer(command.output.value_or("-"), format_of(command), recipe.dtype(),
                                  slice.shape);
  conformance::for_each_chunk(recipe, slice, execution,
                              [&](const ConstView& chunk) { writer.write(chunk); });
  writer.commit();
  return kExitPass;
}

}  // namespace samebits::cli
