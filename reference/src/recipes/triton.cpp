// triton.language's random functions, at offsets that count up from `offset`.

#include <array>
#include <limits>

#include "recipes/row.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits {
namespace {

using detail::CounterRule;
using detail::TritonRelease;
using detail::WideOffsets;

constexpr std::array kTritonParameters = std::to_array<Parameter>({
    {"offset-bits", "the width of the offsets' type, 32 or 64", Kind::integer, "32", 32, 64},
    {"rounds", "Philox's rounds", Kind::integer, "10", 0, 65535},
    {"triton", "the Triton version", Kind::text, "latest"},
});

constexpr std::array kTritonWords{DType::uint32, DType::int32, DType::uint64, DType::int64};
constexpr std::array kFloat32{DType::float32};

/// What the six functions have in common.
struct Stream {
  const TritonRelease* release;
  bool philox4x64;
  /// Without its transform.
  detail::BlockPlan plan;
};

std::string for_release(const Arguments& arguments) {
  return "for Triton " + arguments.text("triton");
}

bool has_wide_offsets(const Arguments& arguments, const TritonRelease& release) {
  const std::int64_t bits = arguments.integer("offset-bits");
  if (bits != 32 && bits != 64) {
    arguments.reject("offset-bits", "32 or 64");
  }
  if (bits == 64 && release.wide_offsets == WideOffsets::refused) {
    arguments.reject("offset-bits", "32 " + for_release(arguments));
  }
  return bits == 64;
}

/// The bits of an int32 or a uint32, since Triton takes both.
std::uint32_t narrow(const Arguments& arguments, std::string_view name,
                     const detail::Wording& condition) {
  const auto* value = std::get_if<std::int64_t>(&arguments.value(name).variant());
  if (value == nullptr || *value < std::numeric_limits<std::int32_t>::min() ||
      *value > std::int64_t{std::numeric_limits<std::uint32_t>::max()}) {
    arguments.reject(name, "an integer that fits 32 bits " + condition);
  }
  return static_cast<std::uint32_t>(*value);
}

int rounds_of(const Arguments& arguments, const TritonRelease& release) {
  const auto rounds = static_cast<int>(arguments.integer("rounds"));
  if (rounds != kDefaultRounds && !release.any_rounds) {
    arguments.reject("rounds", "10 " + for_release(arguments));
  }
  return rounds;
}

Stream stream_of(const Arguments& arguments, std::uint32_t outputs) {
  const TritonRelease& release = detail::triton_release(arguments.text("triton"));
  const bool wide = has_wide_offsets(arguments, release);
  const std::uint64_t offset =
      wide ? arguments.word("offset")
           : narrow(arguments, "offset", "unless " + detail::spelled("offset-bits") + " is 64");
  const detail::Layout layout{wide ? CounterRule::carried : CounterRule::low_word, offset, 1,
                              outputs, outputs};
  const std::uint64_t seed = release.wide_seed ? arguments.word("seed")
                                               : narrow(arguments, "seed", for_release(arguments));
  return {
      &release,
      wide && release.wide_offsets == WideOffsets::philox4x64,
      {{arguments.dtype}, seed, rounds_of(arguments, release), {}, {{0, arguments.count, layout}}}};
}

template <template <typename> typename Transform, typename... Settings>
detail::BlockPlan with_transform(Stream stream, Settings... settings) {
  if (stream.philox4x64) {
    stream.plan.transform = Transform<std::uint64_t>{{}, settings...};
  } else {
    stream.plan.transform = Transform<std::uint32_t>{{}, settings...};
  }
  return std::move(stream.plan);
}

template <std::uint32_t kOutputs>
Planned plan_tl_randint(const Arguments& arguments) {
  Stream stream = stream_of(arguments, kOutputs);
  const DType word = stream.philox4x64 ? DType::uint64 : DType::uint32;
  if (!arguments.has("dtype")) {
    stream.plan.dtype = word;
  } else if (size_of(arguments.dtype) != size_of(word)) {
    arguments.reject("dtype", std::string(name_of(word)) + " with these offsets and this release");
  }
  return {with_transform<detail::Bits>(std::move(stream)), {"bits", {}}};
}

template <std::uint32_t kOutputs>
Planned plan_tl_rand(const Arguments& arguments) {
  const Stream stream = stream_of(arguments, kOutputs);
  return {with_transform<detail::TritonUniform>(stream, stream.release->uniform),
          {"uniform", {{"low", 0.0}, {"high", 1.0}}}};
}

template <std::uint32_t kOutputs>
Planned plan_tl_randn(const Arguments& arguments) {
  const Stream stream = stream_of(arguments, kOutputs);
  return {with_transform<detail::TritonNormal>(stream, stream.release->uniform,
                                               stream.release->approximate),
          {"normal", {{"mean", 0.0}, {"std", 1.0}}}};
}

constexpr RecipeTraits kTritonTraits{.system = System::triton,
                                     .launch = Launch::irrelevant,
                                     .includes_upper_bound = false,
                                     .dtype_is_of_input = false,
                                     .audited = true,
                                     .max_count = at_most<>,
                                     .of_matrices = false,
                                     .order = Order::of_output,
                                     .dispatches = false};

// clang-format off
constexpr std::array kTritonRows = std::to_array<RecipeRow>({
    {"triton.randint", "tl.randint: one word an offset",
     kTritonParameters, {}, kTritonWords, plan_tl_randint<1>, kTritonTraits},
    {"triton.rand", "tl.rand: one uniform an offset",
     kTritonParameters, {}, kFloat32, plan_tl_rand<1>, kTritonTraits},
    {"triton.randn", "tl.randn: one normal an offset",
     kTritonParameters, {}, kFloat32, plan_tl_randn<1>, kTritonTraits},
    {"triton.randint4x", "tl.randint4x, interleaved",
     kTritonParameters, {}, kTritonWords, plan_tl_randint<4>, kTritonTraits},
    {"triton.rand4x", "tl.rand4x, interleaved",
     kTritonParameters, {}, kFloat32, plan_tl_rand<4>, kTritonTraits},
    {"triton.randn4x", "tl.randn4x, interleaved",
     kTritonParameters, {}, kFloat32, plan_tl_randn<4>, kTritonTraits},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> triton_rows() { return kTritonRows; }

}  // namespace samebits
