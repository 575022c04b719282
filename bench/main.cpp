// samebits' public API on the CPU: beside MKL and Random123, on more threads, in columns and in
// small calls.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <vector>

#include "peers.hpp"
#include "ratio_reporter.hpp"
#include "samebits/fill.hpp"

namespace samebits::bench {
namespace {

struct Row {
  const char* recipe;
  Law law;
};

constexpr std::array kRows = std::to_array<Row>({
    {"triton.randint4x", Law::bits},
    {"triton.rand4x", Law::uniform},
    {"torch.uniform", Law::uniform},
    {"triton.randn4x", Law::normal},
    {"torch.normal", Law::normal},
    {"torch.exponential", Law::exponential},
    {"flaggems.cauchy", Law::cauchy},
    {"torch.cauchy", Law::cauchy},
    {"triton.randint", Law::bits},
    {"triton.rand", Law::uniform},
    {"triton.randn", Law::normal},
});

constexpr int kSmall = 16;
constexpr int kLarge = 22;
constexpr int kLargest = 26;

Recipe recipe_of(std::string_view name, const Dims& shape) {
  Parameters parameters{{"seed", kSeed}, {"shape", shape}};
  if (name.starts_with("torch.")) {
    parameters.insert({{"gpu", "h100-sxm"}, {"torch", "2.11"}});
  }
  return {name, parameters};
}

auto filling(void* out, const Recipe& recipe, Execution execution) {
  return [=] { fill(View(out, recipe.dtype(), recipe.shape()), recipe, execution); };
}

void add_one_core(RatioReporter& tables, void* out) {
  // The scalar form is there to be read, and is timed only where it is all there is.
  std::vector<Target> targets = available_targets();
  if (targets.size() > 1) {
    std::erase(targets, Target::scalar);
  }
  std::vector<Peer> peers = random123_peers();
  std::ranges::copy(mkl_peers(), std::back_inserter(peers));
  tables.add_table("ns a value, one core");
  for (const Row& row : kRows) {
    for (const int log2_count : {kSmall, kLarge}) {
      const int count = 1 << log2_count;
      const std::string name = fmt::format("{} 2^{}", row.recipe, log2_count);
      for (const Peer& peer : peers) {
        if (peer.law == row.law) {
          tables.add(name, peer.name, count, [=] { peer.draw(out, count); }, Role::peer);
        }
      }
      for (const Target target : targets) {
        tables.add(name, std::string(name_of(target)), count,
                   filling(out, recipe_of(row.recipe, {count}), {1, target}));
      }
    }
  }
}

void add_threads(RatioReporter& tables, void* out) {
  tables.add_table("ns a value, threads");
  for (const char* name : {"triton.randn4x", "torch.normal"}) {
    const Recipe recipe = recipe_of(name, {1 << kLargest});
    for (unsigned threads = 1; threads <= std::thread::hardware_concurrency(); threads *= 2) {
      tables.add(fmt::format("{} 2^{}", name, kLargest),
                 fmt::format("{} thread{}", threads, threads == 1 ? "" : "s"), recipe.count(),
                 filling(out, recipe, {threads}), threads == 1 ? Role::peer : Role::ours);
    }
  }
}

void add_columns(RatioReporter& tables, float* out) {
  constexpr std::int64_t kHeight = 1 << 16;
  tables.add_table("ns a value, of 4096 columns");
  for (const char* name : {"triton.randn4x", "torch.normal"}) {
    const Recipe matrix = recipe_of(name, {kHeight, 4096});
    const auto add = [&](const char* form, const Dims& shape, Role role) {
      const auto work = [=] { fill_shard(View(out, matrix.dtype(), shape), matrix, {0, 0}, {1}); };
      tables.add(name, form, element_count(shape), work, role);
    };
    add("whole rows", {1024, 4096}, Role::peer);
    add("one column", {kHeight, 1}, Role::ours);
    add("8 columns", {kHeight, 8}, Role::ours);
  }
}

void add_small_calls(RatioReporter& tables, float* memory) {
  const std::span out(memory, 16);
  tables.add_table("ns a call of 16 values");
  for (const char* name :
       {"triton.rand4x", "triton.randn4x", "flaggems.cauchy", "torch.uniform", "torch.normal"}) {
    tables.add(name, "a Recipe", 1,
               [out, recipe = recipe_of(name, {std::ssize(out)})] { fill(out, recipe); });
    tables.add(name, "by name", 1, [=] { fill(out, name, {{"seed", kSeed}}); });
  }
}

}  // namespace
}  // namespace samebits::bench

int main(int argc, char** argv) {
  namespace bench = samebits::bench;
  // Short turns in random order, so that a busy moment of the machine falls on both sides alike.
  // The user's flags come later, and win.
  std::array<std::string, 3> defaults{"--benchmark_repetitions=7", "--benchmark_min_time=0.03",
                                      "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> words(argv, argv + argc);
  for (std::string& flag : defaults) {
    words.insert(words.begin() + 1, flag.data());
  }
  argc = static_cast<int>(words.size());
  benchmark::Initialize(&argc, words.data());
  if (benchmark::ReportUnrecognizedArguments(argc, words.data())) {
    return 2;
  }

  // Zeroed here, so that no page is first touched while the clock runs.
  // It starts at a cache line, as PyTorch's and MKL's own memory does.
  struct alignas(64) Line {
    std::array<float, 16> values;
  };
  std::vector<Line> lines((std::size_t{1} << bench::kLargest) / 16);
  float* const out = lines.front().values.data();
  bench::RatioReporter tables;
  bench::add_one_core(tables, out);
  bench::add_threads(tables, out);
  bench::add_columns(tables, out);
  bench::add_small_calls(tables, out);
  benchmark::RunSpecifiedBenchmarks(&tables);
  benchmark::Shutdown();
}
