#include "conformance/check/corpus/port.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "samebits/gpu.hpp"
#include "samebits/primitive.hpp"

namespace samebits::conformance::corpus {
namespace {

using std::uint32_t;
using std::uint64_t;
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;
using Floats = std::vector<float>;
using Words = std::vector<uint32_t>;

uint32_t multiply_high(uint32_t a, uint32_t b, const Quirks& quirks) {
  const std::int64_t extended =
      std::int64_t{static_cast<std::int32_t>(a)} * static_cast<std::int32_t>(b);
  return static_cast<uint32_t>((quirks.signed_multiply32 ? extended : uint64_t{a} * b) >> 32);
}

uint64_t multiply_high(uint64_t a, uint64_t b, const Quirks& quirks) {
  const Int128 extended = Int128{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b);
  return static_cast<uint64_t>((quirks.signed_multiply64 ? extended : Uint128{a} * b) >> 64);
}

template <typename Word>
std::array<Word, 4> rounds_of(std::array<Word, 4> c, Word k0, Word k1, int rounds,
                              const Quirks& quirks) {
  constexpr bool kWide = sizeof(Word) == 8;
  constexpr auto kA = static_cast<Word>(kWide ? 0xD2E7470EE14C6C93 : 0xD2511F53);
  constexpr auto kB = static_cast<Word>(kWide ? 0xCA5A826395121157 : 0xCD9E8D57);
  for (int left = rounds - quirks.missing_rounds; left > 0; --left) {
    c = {multiply_high(kB, c[2], quirks) ^ c[1] ^ k0, kB * c[2],
         multiply_high(kA, c[0], quirks) ^ c[3] ^ k1, kA * c[0]};
    k0 += static_cast<Word>(kWide ? 0x9E3779B97F4A7C15 : 0x9E3779B9);
    k1 += static_cast<Word>(kWide ? 0xBB67AE8584CAA73B : 0xBB67AE85);
  }
  return c;
}

template <typename Word>
void answer_integers(const PrimitiveRequest& request, std::span<Output> results,
                     const Quirks& quirks) {
  for (std::int64_t i = 0; i < request.operands[0].count(); ++i) {
    const auto in = [&](int n) { return static_cast<const Word*>(request.operands[n].data())[i]; };
    const std::array<Word, 4> block =
        results.size() == 1
            ? std::array<Word, 4>{multiply_high(in(0), in(1), quirks)}
            : rounds_of<Word>({in(0), in(1), in(2), in(3)}, in(4), in(5), request.rounds, quirks);
    for (std::size_t n = 0; n < results.size(); ++n) {
      static_cast<Word*>(results[n].view().data())[i] = block[n];
    }
  }
}

template <typename Operand>
Floats on_gpu(std::string_view primitive, const std::vector<Operand>& operands) {
  Floats results(operands.size());
  evaluate(primitive, {operands}, {results}, {1});
  return results;
}

float triton_uniform(uint32_t word) {
  return static_cast<float>(word >> 31 != 0 ? ~word : word) * 0x1.fffffep-32F;
}

float curand_uniform(uint32_t word) { return static_cast<float>(word) * 0x1p-32F + 0x1p-33F; }

/// The blocks of some elements, and which output of its block each one is.
struct Draws {
  std::vector<std::array<uint64_t, 4>> blocks;
  std::vector<int> outputs;

  /// Each element's word `(output & keep) | set`.
  Words words(int keep = 3, int set = 0) const {
    Words result;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      result.push_back(static_cast<uint32_t>(blocks[i][(outputs[i] & keep) | set]));
    }
    return result;
  }
};

class Kernel {
 public:
  Kernel(const Recipe& recipe, const Quirks& quirks)
      : recipe_(recipe),
        name_(recipe.name()),
        quirks_(quirks),
        seed_(quirks.seed(number("seed"))),
        offset_(quirks.offset(number("offset"))),
        rounds_(static_cast<int>(number("rounds", 10))),
        offset_bits_(number("offset-bits", 64)),
        lanes_(name_.starts_with("torch.") ? threads() : quirks.block.value_or(number("block"))) {
    const std::string release = has("triton") ? text("triton") : "latest";
    const bool lacks_block = name_.starts_with("flaggems.") && lanes_ == 0;
    if (lacks_block || has("strides") || release.starts_with("1.") || recipe.count() >= 1 << 28) {
      throw Unsupported("not ported");
    }
    wide_ = has("triton") && offset_bits_ == 64 &&
            quirks.philox4x64.value_or(release == "2.2" || release == "3.1");
  }

  Draws draw(uint64_t first, uint64_t count) const {
    Draws draws;
    for (uint64_t i = first; i < first + count; ++i) {
      draw_one(quirks_.source ? quirks_.source(i, recipe_.count()) : i, draws);
    }
    return draws;
  }

  /// The bits of the elements.
  std::vector<uint64_t> transform(const Draws& draws) const {
    std::vector<uint64_t> bits;
    if (recipe_.dtype() == DType::float32) {
      for (const float value : floats(draws)) {
        bits.push_back(
            std::bit_cast<uint32_t>(quirks_.finish ? quirks_.finish(value, bits.size()) : value));
      }
      return bits;
    }
    if (name_ == "flaggems.dropout" && real("p") > 0) {
      std::ranges::transform(draws.words(), std::back_inserter(bits),
                             [p = real("p")](uint32_t word) { return triton_uniform(word) > p; });
      return bits;
    }
    const bool is_randint = name_ == "torch.randint" && number("high") - number("low") < 1 << 28;
    if (!is_randint && !name_.starts_with("triton.randint") && name_ != "curand.bits") {
      throw Unsupported("not ported");
    }
    const uint64_t low = number("low");
    const uint64_t range = number("high") - low;
    for (std::size_t i = 0; i < draws.blocks.size(); ++i) {
      const uint64_t word = draws.blocks[i][draws.outputs[i]];
      bits.push_back(is_randint ? low + word % range : word);
    }
    return bits;
  }

 private:
  bool has(const char* name) const { return recipe_.parameters().contains(name); }
  std::string text(const char* name) const { return recipe_.parameters().at(name).text(); }
  uint64_t number(const char* name, uint64_t otherwise = 0) const {
    return has(name) ? std::stoull(text(name)) : otherwise;
  }
  float real(const char* name) const { return static_cast<float>(std::stod(text(name))); }

  uint64_t threads() const {
    const Gpu gpu = has("gpu") ? gpu_named(text("gpu"))
                               : Gpu{static_cast<int>(number("sm-count", 100)),
                                     static_cast<int>(number("threads-per-sm", 1024))};
    const uint64_t resident = quirks_.resident_threads.value_or(gpu.sm_count * gpu.threads_per_sm);
    return std::min<uint64_t>((recipe_.count() + 255) / 256 * 256, resident);
  }

  void draw_one(uint64_t i, Draws& draws) const {
    uint64_t start = offset_;
    uint64_t step = i / 4;
    uint64_t subsequence = 0;
    uint64_t output = i % 4;
    bool carries = offset_bits_ == 64;
    if (name_.starts_with("torch.")) {
      start = offset_ / 4;
      step = i / lanes_ / 4;
      subsequence = i % lanes_;
      output = i / lanes_ % 4;
    } else if (name_.starts_with("curand.")) {
      start = 0;
      step = (offset_ + i) / 4 / 65536;
      subsequence = (offset_ + i) / 4 % 65536;
      output = (offset_ + i) % 4;
    } else if (name_.starts_with("flaggems.")) {
      step = i / (4 * lanes_) * lanes_ + i % lanes_;
      output = i / lanes_ % 4;
      carries = false;
    } else if (name_.starts_with("triton.") && !name_.ends_with("4x")) {
      step = i;
      output = 0;
    }
    start = offset_bits_ == 32 ? start & UINT32_MAX : start;
    uint64_t low = carries ? start + step : (start >> 32 << 32) | ((start + step) & UINT32_MAX);
    low = quirks_.counter ? quirks_.counter(start, step) : low;

    const auto half = [](uint64_t x, int which) { return static_cast<uint32_t>(x >> 32 * which); };
    if (wide_) {
      draws.blocks.push_back(rounds_of<uint64_t>({low, 0, 0, 0}, seed_, 0, rounds_, quirks_));
    } else {
      const auto block = rounds_of<uint32_t>({half(low, 0), half(low, 1), half(subsequence, 0), 0},
                                             half(seed_, 0), half(seed_, 1), rounds_, quirks_);
      draws.blocks.push_back({block[0], block[1], block[2], block[3]});
    }
    draws.outputs.push_back(quirks_.outputs.at(output));
  }

  Floats floats(const Draws& draws) const {
    const auto each = [&](auto value_of) {
      Floats values(draws.blocks.size());
      std::ranges::transform(draws.words(), values.begin(), value_of);
      return values;
    };
    if (wide_ && (name_ == "triton.rand" || name_ == "triton.rand4x")) {
      std::vector<uint64_t> words;
      words.reserve(draws.blocks.size());
      for (std::size_t i = 0; i < draws.blocks.size(); ++i) {
        words.push_back(draws.blocks[i][draws.outputs[i]]);
      }
      return on_gpu("uniform.triton64", words);
    }
    if (name_ == "flaggems.uniform") {
      return scaled(each(triton_uniform));
    }
    if (name_ == "triton.rand" || name_ == "triton.rand4x" || name_ == "flaggems.rand") {
      return quirks_.mantissa_uniform ? each([](uint32_t word) {
        return static_cast<float>(word & 0x7FFFFF) * 0x1p-23F;
      })
                                      : each(triton_uniform);
    }
    if (name_ == "curand.uniform") {
      return each(curand_uniform);
    }
    if (name_ == "torch.bernoulli") {
      return each(
          [p = real("p")](uint32_t word) { return curand_uniform(word) < p ? 1.0F : 0.0F; });
    }
    if (name_.ends_with("s.cauchy") && real("median") == 0 && real("sigma") == 1) {
      return quirks_.maths == Maths::gpu
                 ? on_gpu("cauchy", draws.words())
                 : each([](uint32_t word) {
                     const float u = std::clamp(triton_uniform(word), 1e-7F, 1 - 1e-7F);
                     return std::tan((u - 0.5F) * std::numbers::pi_v<float>);
                   });
    }
    if (name_.starts_with("triton.randn") && !wide_) {
      return triton_normals(draws);
    }
    if (name_ == "torch.normal" && quirks_.maths == Maths::libm && real("mean") == 0 &&
        real("std") == 1) {
      return torch_normals(draws);
    }
    throw Unsupported("not ported");
  }

  Floats scaled(Floats uniforms) const {
    const float low = real("low");
    const float range = real("high") - low;
    for (float& u : uniforms) {
      u = quirks_.fuses ? std::fma(u, range, low) : u * range + low;
    }
    return uniforms;
  }

  Floats triton_normals(const Draws& draws) const {
    const Words first = draws.words(2, 0);
    const Words second = draws.words(2, 1);
    Floats values = on_gpu("box_muller.radius", first);
    const std::array turns{on_gpu("box_muller.cos", second), on_gpu("box_muller.sin", second)};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const bool sine = draws.outputs[i] % 2 == 1;
      if (quirks_.maths == Maths::gpu) {
        values[i] *= turns.at(sine ? 1 : 0)[i];
        continue;
      }
      const float u = std::max(triton_uniform(first[i]), 1e-7F);
      const float z = (u - 1) / (u + 1);
      const float log = quirks_.maths == Maths::libm ? std::log(u) : 2 * (z + z * z * z / 3);
      const float angle = 2 * std::numbers::pi_v<float> * triton_uniform(second[i]);
      values[i] = std::sqrt(-2 * log) * (sine ? std::sin(angle) : std::cos(angle));
    }
    return values;
  }

  static Floats torch_normals(const Draws& draws) {
    const Words first = draws.words(2, 0);
    const Words second = draws.words(2, 1);
    Floats values;
    for (std::size_t i = 0; i < first.size(); ++i) {
      const float angle = 2 * std::numbers::pi_v<float> * curand_uniform(second[i]);
      values.push_back(std::sqrt(-2 * std::log(curand_uniform(first[i]))) *
                       (draws.outputs[i] % 2 == 0 ? std::sin(angle) : std::cos(angle)));
    }
    return values;
  }

  const Recipe& recipe_;
  std::string_view name_;
  const Quirks& quirks_;
  uint64_t seed_;
  uint64_t offset_;
  int rounds_;
  uint64_t offset_bits_;
  uint64_t lanes_;
  bool wide_ = false;
};

/// In elements, from the first to the one with this row-major index.
std::int64_t distance_to(std::int64_t index, const ConstView& view) {
  std::int64_t distance = 0;
  for (std::size_t dim = view.shape().size(); dim-- > 0; index /= view.shape()[dim]) {
    distance += index % view.shape()[dim] * view.strides()[dim];
  }
  return distance;
}

}  // namespace

void Port::answer(const PrimitiveRequest& request, std::span<Output> results) {
  if (request.name != "umulhi" && !request.name.starts_with("philox")) {
    throw Unsupported("not ported");
  }
  const bool wide = size_of(request.operands[0].dtype()) == 8;
  (wide ? answer_integers<uint64_t> : answer_integers<uint32_t>)(request, results, quirks_);
}

void Port::answer(const RecipeRequest& request, Output& out) {
  const auto* first = std::get_if<std::int64_t>(&request.start);
  if (first == nullptr) {
    throw Unsupported("not ported");
  }
  const View& view = out.view();
  const Kernel kernel(request.recipe, quirks_);
  const std::vector<uint64_t> bits = kernel.transform(kernel.draw(*first, view.count()));
  const auto size = static_cast<std::int64_t>(size_of(view.dtype()));
  for (std::int64_t i = 0; i < std::ssize(bits); ++i) {
    const bool stored = !quirks_.stores || quirks_.stores(i, bits.size());
    const uint64_t value = stored ? bits[i] : quirks_.cleared_to.value_or(0);
    if (stored || quirks_.cleared_to) {
      std::memcpy(static_cast<std::byte*>(view.data()) + distance_to(i, view) * size, &value, size);
    }
  }
}

void Port::answer(const ConjRequest& request, Output& out) {
  if (request.imag || request.input.dtype() != DType::complex64) {
    throw Unsupported("not ported");
  }
  const std::int64_t count = request.input.count();
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t strided = 2 * distance_to(i, request.input);
    const float* from = static_cast<const float*>(request.input.data()) +
                        (quirks_.address ? quirks_.address(i, strided) : strided);
    float* to = static_cast<float*>(out.view().data()) + 2 * distance_to(i, out.view());
    if (!quirks_.stores || quirks_.stores(i, count)) {
      to[0] = from[0];
      to[1] = request.conjugate == Conjugate::yes ? quirks_.negate(from[1]) : from[1];
    }
  }
}

}  // namespace samebits::conformance::corpus
