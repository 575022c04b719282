#include "waivers/built_in.hpp"

#include <array>

namespace samebits::conformance {
namespace {

constexpr std::string_view kFlagGemsOverlap =
    "FlagGems reserves too few counters for a partly filled tile; samebits.cauchy is the repair";
constexpr std::string_view kFlagGemsTile =
    "FlagGems reserves too few counters for a partly filled tile";
constexpr std::string_view kFlagGemsBound =
    "FlagGems lets a uniform round up to its upper bound when it narrows it to 16 bits";
constexpr std::string_view kFlagGemsTuning = "FlagGems' order follows its autotuned BLOCK";
constexpr std::string_view kFlagGemsBlock =
    "FlagGems' order follows its autotuned BLOCK; samebits.cauchy is the repair";

constexpr BuiltInWaiver tritons_negation(std::string_view cases,
                                         std::string_view backend = "triton") {
  return {.cases = cases,
          .cause = Cause::signed_zero,
          .reason = "up to 3.7, Triton compiles -x as 0 - x",
          .link = "https://github.com/triton-lang/triton/pull/10270",
          .backend = backend,
          .end_triton = "3.8"};
}

constexpr std::array kWaivers = std::to_array<BuiltInWaiver>({
    {"audit.flaggems.cauchy", Cause::stream_overlap, kFlagGemsOverlap},
    {"audit.flaggems.cauchy.*float*", Cause::stream_overlap, kFlagGemsOverlap},
    {"audit.flaggems.cauchy", Cause::not_reproducible, kFlagGemsBlock},
    {"audit.flaggems.cauchy.*float*", Cause::not_reproducible, kFlagGemsBlock},
    {"audit.flaggems.cauchy.block-1", Cause::stream_overlap,
     "FlagGems' counter wraps at 2^32; samebits.cauchy is the repair"},
    {"audit.flaggems.rand*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.uniform*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.dropout*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.*normal*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.exponential*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.bernoulli*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.geometric*", Cause::stream_overlap, kFlagGemsTile},
    {"audit.flaggems.log_normal*", Cause::not_reproducible, kFlagGemsTuning},
    {"audit.flaggems.exponential*", Cause::not_reproducible, kFlagGemsTuning},
    {"audit.flaggems.exponential*", Cause::repeats, "FlagGems' exponential_ draws tiles twice"},
    {"audit.flaggems.exponential.*float16", Cause::out_of_range,
     "FlagGems' exponential_ gives 87 for a uniform of 0"},
    // Its audit.* and ks.* cases.
    {"[ak]*.flaggems.exponential*", Cause::wrong_distribution,
     "FlagGems' exponential_ takes four terms of a series for its logarithm"},
    {"audit.flaggems.geometric*", Cause::out_of_range,
     "FlagGems takes the logarithm of a uniform that can be 0"},
    {"audit.flaggems.randint.range-2p40", Cause::wrong_distribution,
     "FlagGems' randint has 32 random bits"},
    {"audit.flaggems.poisson.*", Cause::stream_overlap,
     "FlagGems' poisson reserves a quarter of its counters"},
    {"audit.flaggems.poisson.rate-4", Cause::truncated_tail,
     "FlagGems' poisson stops 2.5 deviations and 2 above the rate"},
    {"audit.flaggems.poisson.rate-30", Cause::wrong_distribution,
     "above a rate of 20, the mean of FlagGems' poisson is 1/6 too high"},
    {"audit.curand.[!d]*.float64", Cause::stream_overlap,
     "the offset of cuRAND's host API counts words, of which a double takes two"},
    {"audit.flaggems.rand.*float16", Cause::out_of_range, kFlagGemsBound},
    {"audit.flaggems.uniform.*float16", Cause::out_of_range, kFlagGemsBound},
    {"audit.torch.randint.range-2e8", Cause::modulo_bias,
     "PyTorch reduces a 32-bit word modulo any range below 2^28"},
    {"audit.torch.dropout*", Cause::stream_overlap,
     "at a width of 2 or 8, PyTorch's dropout uses more blocks than it reserves"},
    {"audit.torch.attention_math.float64", Cause::stream_overlap,
     "math attention calls dropout, which at a width of 2 uses more blocks than it reserves"},
    {"audit.torch.poisson.rate-50", Cause::correlated,
     "PyTorch's poisson reserves 20 words, and below a rate of 64 a count of k reads k + 1"},
    {"audit.torch.attention_cudnn*", Cause::repeats,
     "cuDNN's attention uses every row of its dropout mask four times"},
    {"audit.torch.attention_flash.p-0.1", Cause::wrong_distribution,
     "flash attention keeps a whole number of 256ths: 230, where it scales for 230.4"},
    {"audit.*triton*1?1?1*", Cause::out_of_range,
     "Triton 1.1.1 and 1.1.2 scale by 2^-31, which rounds the top words up to 1"},
    {"audit.box_muller.radius.*", Cause::truncated_tail,
     "Triton clamps the radius's uniform at 10^-7, which cuts its normal at 5.678"},
    {"audit.cauchy.*", Cause::truncated_tail, "FlagGems clamps its uniform 10^-7 from either end"},
    tritons_negation("*.math.neg.*"),
    tritons_negation("conj.*"),
    tritons_negation("conj.*", "flaggems"),
    {.cases = "bitwise.math.fma.float64.edges",
     .cause = Cause::nan_bits,
     .reason = "the assembler may put the factors in either order",
     .backend = "triton"},
    {.cases = "conj.*",
     .cause = Cause::nan_bits,
     .reason = "PyTorch negates with the GPU's adder, which does not keep a NaN's bits",
     .backend = "torch",
     .only_on_nvidia = true},
});

}  // namespace

std::span<const BuiltInWaiver> built_in_waivers() { return kWaivers; }

}  // namespace samebits::conformance
