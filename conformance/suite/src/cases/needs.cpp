#include "cases/needs.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "samebits/detail/plan.hpp"

namespace samebits::conformance {
namespace {

using Names = std::vector<std::string>;

struct Use {
  std::string_view user;
  std::string_view used;
};

constexpr std::array kUses = std::to_array<Use>({
    {"philox4x32.uint32", "umulhi.uint32"},
    {"philox4x64.uint64", "umulhi.uint64"},
    {"math.exp.float32", "sfu.ex2.float32"},
    {"math.exp2.float32", "sfu.ex2.float32"},
    {"math.sqrt.float32", "sfu.sqrt.float32"},
    {"math.rsqrt.float32", "sfu.rsqrt.float32"},
    {"math.fdiv.float32", "sfu.rcp.float32"},
    {"cuda.exp.float32", "sfu.ex2.float32"},
    {"cuda.pow.float32", "sfu.rcp.float32"},
    {"cuda.erfinv.float32", "sfu.lg2.float32"},
    {"cuda.erfinv.float32", "sfu.rsqrt.float32"},
    {"box_muller.radius.uint32", "uniform.triton.uint32"},
    {"box_muller.radius.uint32", "math.log.float32"},
    {"box_muller.radius.uint32", "sfu.sqrt.float32"},
    {"box_muller.cos.uint32", "uniform.triton.uint32"},
    {"box_muller.cos.uint32", "math.cos.float32"},
    {"box_muller.sin.uint32", "uniform.triton.uint32"},
    {"box_muller.sin.uint32", "math.sin.float32"},
    {"cauchy.uint32", "uniform.triton.uint32"},
    {"cauchy.uint32", "math.sin.float32"},
    {"cauchy.uint32", "math.cos.float32"},
    {"cauchy.uint32", "sfu.rcp.float32"},
});

Names with_their_needs(Names names) {
  for (std::size_t n = 0; n < names.size(); ++n) {
    for (const Use& use : kUses) {
      if (use.user == names[n]) {
        names.emplace_back(use.used);
      }
    }
  }
  return names;
}

template <typename Word>
const char* triton_uniform(detail::UniformRule rule) {
  if (sizeof(Word) == 8) {
    return "uniform.triton64.uint64";
  }
  if (rule == detail::UniformRule::folded) {
    return "uniform.triton.uint32";
  }
  if (rule == detail::UniformRule::curand_complement) {
    return "uniform.curand.uint32";
  }
  return rule == detail::UniformRule::mantissa ? "uniform.triton_1_1.uint32"
                                               : "uniform.triton_1_1_1.uint32";
}

/// The primitives that a transform's traits list. None of float64 has a case.
template <typename Transform>
Names listed_by(const Transform& /*transform*/, std::uint32_t /*outputs*/) {
  Names names;
  for (const std::string_view name : Transform::kTraits.primitives) {
    if (!name.empty() && std::is_same_v<typename Transform::Real, float>) {
      names.emplace_back(name);
    }
  }
  return names;
}

/// Triton's Box-Muller depends on its release and on its words.
template <typename Word>
Names listed_by(const detail::TritonNormal<Word>& normal, std::uint32_t outputs) {
  const auto& listed = detail::TritonNormal<Word>::kTraits.primitives;
  Names names(listed.begin(), std::ranges::find(listed, std::string_view{}));
  if (normal.approximate) {
    names = {"sfu.lg2.float32", "sfu.cos.float32", "sfu.sin.float32"};
  } else if (sizeof(Word) == 8) {
    names = {"sfu.sqrt.float32", "math.log.float32", "math.cos.float32", "math.sin.float32"};
  }
  if (outputs == 1) {
    names.pop_back();  // The first of a pair takes no sine.
  }
  return names;
}

template <typename Transform>
Names used_by(const Transform& transform, std::uint32_t outputs) {
  using detail::Variate;
  constexpr Variate kVariate = Transform::kTraits.variate;
  Names names = listed_by(transform, outputs);
  if constexpr (kVariate == Variate::triton_uniform || kVariate == Variate::triton_pair) {
    names.emplace_back(triton_uniform<typename Transform::Word>(transform.rule));
  } else if constexpr (kVariate == Variate::curand_uniform || kVariate == Variate::curand_pair ||
                       kVariate == Variate::curand_complement) {
    if (std::is_same_v<typename Transform::Real, float>) {
      names.emplace_back("uniform.curand.uint32");
    }
  } else {
    static_assert(kVariate == Variate::word);
  }
  return names;
}

Names used_by(const detail::BlockPlan& plan) {
  const std::uint32_t outputs = plan.pieces.empty() ? 4 : plan.pieces.front().layout.outputs;
  Names names =
      plan.transform.visit([&](const auto& transform) { return used_by(transform, outputs); });
  names.emplace_back(uses_philox4x64(plan) ? "philox4x64.uint64" : "philox4x32.uint32");
  return names;
}

Names used_by(const detail::TilePlan& /*plan*/) { return {"philox4x32.uint32"}; }

Names used_by(const detail::LanePlan& plan) {
  Names names = std::visit([](const auto& sampler) { return used_by(sampler, 4); }, plan.sampler);
  names.emplace_back("philox4x32.uint32");
  return names;
}

Names used_by(const detail::StatePlan& plan) {
  Names names =
      std::visit([](const auto& function) { return used_by(function, 4); }, plan.function);
  if (plan.generator == curand::Generator::philox) {
    names.emplace_back("philox4x32.uint32");
  }
  return names;
}

Names used_by(const detail::WholePlan& plan) {
  Names names{"philox4x32.uint32"};
  for (const Recipe& source : plan.sources) {
    std::ranges::move(needs_of(source), std::back_inserter(names));
  }
  return names;
}

}  // namespace

Names needs_of(std::string_view primitive) {
  Names names = with_their_needs({std::string(primitive)});
  names.erase(names.begin());
  return names;
}

Names needs_of(const Recipe& recipe) {
  Names names = std::visit([](const auto& plan) { return used_by(plan); }, detail::plan_of(recipe));
  if (const DType dtype = recipe.dtype(); dtype == DType::float16 || dtype == DType::bfloat16) {
    names.push_back(std::string("narrow.").append(name_of(dtype)).append(".float32"));
  }
  return with_their_needs(std::move(names));
}

}  // namespace samebits::conformance
