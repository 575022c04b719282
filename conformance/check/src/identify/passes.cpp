#include "identify/passes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>
#include <thread>

#include "diagnosis/candidates.hpp"
#include "diagnosis/rarity.hpp"
#include "identify/sieve.hpp"
#include "inference/parameter_fit.hpp"
#include "inference/streams.hpp"
#include "inference/word_search.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/interruption.hpp"
#include "samebits/detail/parallel_for.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits::conformance::inference {
namespace {

using Seeds = std::vector<std::uint64_t>;
using Guesses = std::vector<SeedAndOffset>;

constexpr std::uint64_t kLikelyBelow = 128;
/// Those that tutorials and papers use.
constexpr std::array<std::uint64_t, 26> kFavourites{
    666,  777,  888,   999,    1000,    1024,     1111,      1234,      1337,
    2019, 2020, 2021,  2022,   2023,    2024,     2025,      2026,      3407,
    4321, 9999, 12345, 123456, 1234567, 12345678, 123456789, 0xDEADBEEF};
constexpr std::uint64_t kSmallBelow = 10'000;
constexpr std::uint64_t kOffsets = std::uint64_t{1} << 20;
/// The values on which a seed is first tried under an unknown scale and shift.
constexpr std::int64_t kValuesFitted = 48;
constexpr std::int64_t kValuesRead = 4096;
/// A stream that lets more through is not told from chance by its first values.
constexpr std::size_t kMostConfirmed = 64;
/// A fit costs about as much as so many guesses of a sieve, and a new recipe ten times more.
constexpr double kCostOfFit = 2000;

enum class Method : std::uint8_t { fit, sift_seeds, sift_offsets };

struct Pass {
  Method method;
  std::string what;
  /// For sift_seeds, the first and the end.
  Seeds seeds;
  bool is_quick = true;
};

std::vector<Pass> passes_for(const Parameters& known, const Recipe& any) {
  const bool knows_offset = known.contains("offset");
  const std::string at = fmt::format("at offset {}", word_of(any, "offset"));
  const std::string at_each = fmt::format("at every offset below {}", kOffsets);
  Seeds likely(kLikelyBelow);
  std::iota(likely.begin(), likely.end(), 0);
  likely.insert(likely.end(), kFavourites.begin(), kFavourites.end());
  Seeds small(kSmallBelow);
  std::iota(small.begin(), small.end(), 0);
  std::string favoured =
      fmt::format("the seeds below {} and {} favourites", kLikelyBelow, kFavourites.size());
  if (known.contains("seed")) {
    likely = {word_of(any, "seed")};
    favoured = "the seed that was given";
  }
  std::vector<Pass> passes{
      {Method::fit, fmt::format("{} {}, under any scale and shift", favoured, at), likely},
      {Method::fit,
       fmt::format("the seeds below {} {}, under any scale and shift", kSmallBelow, at), small},
      {Method::sift_offsets, fmt::format("{} {}", favoured, at_each), likely},
      {Method::sift_seeds, fmt::format("the seeds below 2^25 {}", at), {0, 1 << 25}},
      {Method::sift_seeds,
       fmt::format("every 32-bit seed {}", at),
       {1 << 25, std::uint64_t{1} << 32},
       false},
      {Method::sift_offsets, fmt::format("the seeds below {} {}", kSmallBelow, at_each), small,
       false}};
  std::erase_if(passes, [&](const Pass& pass) {
    return (known.contains("seed") && pass.seeds != likely) ||
           (knows_offset && pass.method == Method::sift_offsets);
  });
  return passes;
}

Recipe at_guess(const Recipe& stream, SeedAndOffset guess) {
  return detail::with_parameters(
      stream,
      detail::changed(stream.parameters(), {{"seed", guess.seed}, {"offset", guess.offset}}));
}

/// The long passes leave out Triton 1.x, and doubles that were narrowed before they were saved.
bool is_usual(const Recipe& stream, const Data& data, const Parameters& known) {
  const std::string triton(detail::kTritonSetting.name);
  return (known.contains(triton) || !stated_parameters(stream).contains(triton)) &&
         (data.printed || is_integer(data.dtype) ||
          size_of(stream.dtype()) <= std::max<std::size_t>(size_of(data.dtype), 4));
}

/// One stream, with what the data says of it.
class Suspicion {
 public:
  Suspicion(const Recipe& stream, const Specimen& specimen, const Parameters& known)
      : stream_(stream),
        specimen_(specimen),
        formula_(stored_as(model_of(stream).formula, specimen.data.dtype)),
        has_own_key_(Sieve::suits(stream)),
        is_usual_(is_usual(stream, specimen.data, known)) {
    const Observations values =
        specimen.observe({{stream}, formula_}, 0, is_opaque() ? kValuesFitted : kValuesRead);
    sample_.assign(values.begin(),
                   values.begin() + std::min<std::ptrdiff_t>(std::ssize(values), 8));
    for (const Observation& each : probe_of(values).values) {
      if (each.index > sample_.back().index && std::ssize(sample_) < kValuesFitted) {
        sample_.push_back(each);
      }
    }
    if (has_own_key_) {
      const bool is_ranked =
          values.size() >= kFewestToRank && formula_.variate.shape != Shape::integer;
      std::vector<Clue> clues = (is_ranked ? clues_by_rank : clues_by_value)(formula_, values);
      has_its_law_ = !clues.empty();
      knows_any_scale_ = is_ranked;
      sieve_.emplace(stream, formula_, std::move(clues));
      has_its_law_ = has_its_law_ && sieve_->bits() >= 0;
    }
  }

  const Recipe& stream() const { return stream_; }
  bool knows_any_scale() const { return knows_any_scale_; }

  bool takes_part_in(const Pass& pass) const {
    if (pass.method != Method::fit) {
      return sieve_ && has_its_law_ && (pass.is_quick || is_usual_);
    }
    return !detail::has_whole_plan(stream_) ||
           stream_.count() * std::ssize(pass.seeds) <= std::int64_t{1} << 26;
  }

  double guesses_in(const Pass& pass) const {
    if (pass.method == Method::sift_seeds) {
      return static_cast<double>(pass.seeds.back() - pass.seeds.front());
    }
    return static_cast<double>(pass.seeds.size() *
                               (pass.method == Method::fit ? 1 : kOffsets / sieve_->offset_step()));
  }

  double cost_of(const Pass& pass) const {
    return guesses_in(pass) *
           (pass.method == Method::fit ? kCostOfFit * (has_own_key_ ? 1 : 10) : 1);
  }

  /// What the values could show, were they this stream's with its own parameters.
  double bits() const { return sieve_->bits(); }

  std::uint64_t tasks_in(const Pass& pass) const {
    switch (pass.method) {
      case Method::fit:
        return (pass.seeds.size() - 1) / kSeedsFittedAtOnce + 1;
      case Method::sift_seeds:
        return (pass.seeds.back() - pass.seeds.front()) / kSeedsSiftedAtOnce;
      case Method::sift_offsets:
        break;
    }
    return kOffsets / sieve_->offset_step() / Sieve::kBatch;
  }

  Guesses run_task(const Pass& pass, std::uint64_t task) const {
    const Target target = specimen_.execution.target;
    if (pass.method == Method::sift_offsets) {
      return sieve_->sift_offsets(pass.seeds, task, target);
    }
    if (pass.method == Method::sift_seeds) {
      const std::uint64_t first = pass.seeds.front() + task * kSeedsSiftedAtOnce;
      return sieve_->sift_seeds(first, first + kSeedsSiftedAtOnce, target);
    }
    const std::span rest = std::span(pass.seeds).subspan(task * kSeedsFittedAtOnce);
    const std::uint64_t offset = word_of(stream_, "offset");
    Guesses found;
    for (const std::uint64_t seed : rest.first(std::min(rest.size(), kSeedsFittedAtOnce))) {
      if (fits({seed, offset})) {
        found.push_back({seed, offset});
      }
    }
    return found;
  }

 private:
  static constexpr std::size_t kSeedsFittedAtOnce = 256;
  static constexpr std::uint64_t kSeedsSiftedAtOnce = std::uint64_t{1} << 22;

  bool is_opaque() const { return formula_.variate.shape == Shape::opaque; }

  bool fits(SeedAndOffset guess) const {
    const Recipe stream = has_own_key_ ? stream_ : at_guess(stream_, guess);
    Observations values =
        is_opaque() ? specimen_.observe({{stream}, formula_}, 0, kValuesFitted) : sample_;
    for (Observation& each : is_opaque() ? std::span<Observation>() : values) {
      PhiloxCall call = call_of(stream, each.element, each.part);
      if (has_own_key_) {
        call.key = {detail::low_half(guess.seed), detail::high_half(guess.seed)};
      }
      each.draw = {philox(call.counter, call.key, call.rounds), call.output};
    }
    return fit_all(values, formula_) || fit_parameters(with_room_for_rounding(formula_), values);
  }

  Recipe stream_;
  const Specimen& specimen_;
  Formula formula_;
  bool has_own_key_;
  bool is_usual_;
  Observations sample_;
  std::optional<Sieve> sieve_;
  bool has_its_law_ = true;
  bool knows_any_scale_ = false;
};

class PassRunner {
 public:
  explicit PassRunner(const Search& search)
      : search_(search), passes_(passes_for(search.options.known, search.streams.front())) {
    for (const Recipe& stream : search.streams) {
      detail::interruption_point(UINT32_MAX);
      suspicions_.emplace_back(stream, search.specimen, search.options.known);
    }
    for (const Pass& pass : passes_) {
      for (const Suspicion* each : taking_part(pass)) {
        total_cost_ += is_wanted(pass) && is_justified(pass, *each) ? each->cost_of(pass) : 0;
      }
    }
  }

  std::vector<std::string> run() {
    std::vector<std::string> covered;
    for (const Pass& pass : passes_) {
      std::vector<const Suspicion*> tried;
      bool is_over = false;
      for (const Suspicion* each : taking_part(pass)) {
        if (!is_over && is_wanted(pass) && is_justified(pass, *each)) {
          tried.push_back(each);
          is_over = run_one(pass, *each);
        }
      }
      if (is_over) {
        break;
      }
      covered.push_back(account_of(pass, tried));
    }
    return covered;
  }

 private:
  bool is_wanted(const Pass& pass) const { return pass.is_quick || !search_.options.is_quick; }

  std::vector<const Suspicion*> taking_part(const Pass& pass) const {
    std::vector<const Suspicion*> some;
    for (const Suspicion& each : suspicions_) {
      if (each.takes_part_in(pass)) {
        some.push_back(&each);
      }
    }
    return some;
  }

  /// Each pass has an equal share of the chance of a false finding, and each stream of that.
  double guesses_charged(const Pass& pass, const Suspicion& each) const {
    return static_cast<double>(passes_.size() * taking_part(pass).size()) * each.guesses_in(pass);
  }

  /// A sieve is not run where whatever it found would have to be put down to chance.
  bool is_justified(const Pass& pass, const Suspicion& each) const {
    if (pass.method == Method::fit) {
      return true;
    }
    const bool has_all_values = std::cmp_less_equal(search_.specimen.data.count, kMostClues);
    return each.bits() >= std::log2(each.guesses_in(pass) / kMostConfirmed) &&
           (!has_all_values || each.bits() * search_.more_values >=
                                   kEvidenceBits + std::log2(guesses_charged(pass, each)));
  }

  bool run_one(const Pass& pass, const Suspicion& each) {
    const unsigned threads = search_.specimen.execution.threads;
    const std::uint64_t tasks = each.tasks_in(pass);
    const std::uint64_t at_once =
        std::uint64_t{2} *
        std::max(threads == 0 ? std::thread::hardware_concurrency() : threads, 1U);
    const std::string label = fmt::format("{}: {}", each.stream().name(), pass.what);
    std::size_t confirmed = 0;
    for (std::uint64_t done = 0; done < tasks; done += at_once) {
      search_.options.progress(cost_done_ / total_cost_, label);
      detail::interruption_point(UINT32_MAX);
      std::vector<Guesses> found(std::min(at_once, tasks - done));
      detail::parallel_for(found.size(), threads,
                           [&](std::uint64_t n) { found[n] = each.run_task(pass, done + n); });
      cost_done_ +=
          each.cost_of(pass) * static_cast<double>(found.size()) / static_cast<double>(tasks);
      for (const SeedAndOffset guess : found | std::views::join) {
        if (++confirmed > kMostConfirmed) {
          undecided_.insert({&pass, &each});
          return false;
        }
        if (search_.confirm(at_guess(each.stream(), guess), guesses_charged(pass, each))) {
          return true;
        }
      }
    }
    return false;
  }

  std::string account_of(const Pass& pass, std::vector<const Suspicion*> tried) const {
    if (!is_wanted(pass)) {
      return fmt::format("not searched, since the search was to be quick: {}", pass.what);
    }
    std::erase_if(tried, [&](const Suspicion* each) { return undecided_.contains({&pass, each}); });
    if (tried.empty()) {
      return fmt::format(
          "not searched, since {}: {}",
          taking_part(pass).empty()
              ? "no recipe that can be searched so far has these values' distribution"
              : "the values are too few or too coarse to rule out chance",
          pass.what);
    }
    std::set<std::string_view> names;
    for (const Suspicion* each : tried) {
      names.insert(each->stream().name());
    }
    if (pass.method == Method::fit) {
      return fmt::format("searched {}, in {} recipe{}", pass.what, names.size(),
                         names.size() == 1 ? "" : "s");
    }
    return fmt::format("searched {}, {}, in {}", pass.what,
                       std::ranges::all_of(tried, &Suspicion::knows_any_scale)
                           ? "under any positive scale and any shift"
                           : "with the parameters given or the defaults",
                       fmt::join(names, ", "));
  }

  const Search& search_;
  std::vector<Pass> passes_;
  std::vector<Suspicion> suspicions_;
  /// Those that were given up, since too many guesses fit the first values.
  std::set<std::pair<const Pass*, const Suspicion*>> undecided_;
  double total_cost_ = 1;
  double cost_done_ = 0;
};

}  // namespace

std::vector<std::string> run_passes(const Search& search) { return PassRunner(search).run(); }

}  // namespace samebits::conformance::inference
