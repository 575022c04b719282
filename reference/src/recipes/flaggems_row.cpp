#include "recipes/flaggems_row.hpp"

#include <bit>
#include <utility>

#include "recipes/torch_row.hpp"
#include "recipes/version.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits {

std::optional<bool> is_flaggems_from(const Arguments& arguments, std::string_view first) {
  if (!arguments.has(kFlagGemsVersion.name)) {
    return std::nullopt;
  }
  const std::optional<Version> version = parse_version(arguments.text(kFlagGemsVersion.name));
  if (!version || version < parse_version("5.0.2") || version > parse_version("5.3.4")) {
    arguments.reject(kFlagGemsVersion.name, "a release from 5.0.2 to 5.3.4");
  }
  return version >= parse_version(first);
}

void require_operator(const Arguments& arguments, std::string_view first) {
  if (is_flaggems_from(arguments, first) == false) {
    arguments.reject(kFlagGemsVersion.name,
                     std::string(first) + " or later, since earlier ones lack this operator");
  }
}

std::uint64_t block_of(const Arguments& arguments, std::uint64_t otherwise, std::uint64_t least) {
  if (arguments.has(kBlock.name)) {
    if (!std::has_single_bit(arguments.word(kBlock.name))) {
      arguments.reject(kBlock.name, "a power of two");
    }
    return arguments.word(kBlock.name);
  }
  if (otherwise == 0 && arguments.count * parts_of(arguments) > least) {
    throw detail::SettingNeeded(
        detail::kBlockSetting,
        "the order of so many values depends on BLOCK, which FlagGems may leave to an autotuner: "
        "name it with " +
            detail::Wording("--block, or name with --flaggems a release that fixes it",
                            "block=, or name with flaggems= a release that fixes it"));
  }
  return otherwise == 0 ? least : otherwise;
}

detail::Layout tiles_of(const Arguments& arguments, std::uint64_t block) {
  return {detail::CounterRule::low_word, arguments.word("offset"), block, 1, 4};
}

std::uint64_t offset_after(std::uint64_t offset, std::uint64_t counters) {
  return offset + ceil_div(counters, 4) * 4;
}

Planned flaggems_plan(const Arguments& arguments, const detail::Transform& transform,
                      const detail::Layout& layout, Distribution distribution) {
  const int parts = parts_of(arguments);
  const detail::Piece whole{0, arguments.count * parts, layout};
  return {detail::BlockPlan{{value_type(arguments), parts},
                            arguments.word("seed"),
                            kDefaultRounds,
                            transform,
                            {whole}},
          std::move(distribution),
          offset_after(arguments.word("offset"), ceil_div(whole.count, 4))};
}

}  // namespace samebits
