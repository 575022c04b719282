// bitwise.RECIPE.recorded.*: a backend against what Triton, FlagGems, PyTorch and cuRAND drew.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cases/catalogue.hpp"
#include "cases/recipe_case.hpp"
#include "compare.hpp"
#include "diagnosis/recipe.hpp"
#include "recordings/recordings.hpp"
#include "recordings/sha256.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;

/// A longer recording is asked for in chunks, and only from level `full` on.
constexpr std::int64_t kChunkElements = std::int64_t{1} << 23;

/// All of an answer, in brief.
struct Fingerprint {
  std::string sha256;
  std::size_t stray_bytes = 0;

  bool operator==(const Fingerprint&) const = default;
};

struct RecordedCase {
  RecordedCase(const Recording& recorded, Recipe call)
      : recording(recorded),
        recipe(std::move(call)),
        slice(recorded.slice.empty() ? whole(recipe) : parse_slice(recorded.slice, recipe)),
        count(element_count(slice.shape)) {}

  /// Calls `visit(start, done, out)` with the backend's answer for each chunk.
  template <typename Visit>
  Fingerprint for_each_answer(const Trial& trial, Visit visit) const {
    Sha256 hash;
    std::size_t stray_bytes = 0;
    std::int64_t done = 0;
    do {
      const Slice chunk = next_chunk(slice, done, kChunkElements);
      Output out(recipe.dtype(), chunk.shape);
      trial.backend.answer(RecipeRequest{recipe, chunk.start}, out);
      hash.add(bytes_of(out.view()));
      stray_bytes += out.stray_bytes();
      visit(chunk.start, done, out);
      done += out.view().count();
    } while (done < count);
    return {hash.finish(), stray_bytes};
  }

  /// Held in memory if it is one chunk, and else asked for again whenever a part is wanted.
  Outcome with_diagnosis(Outcome outcome, const Trial& trial) const {
    if (!has_wrong_elements(outcome)) {
      return outcome;
    }
    const auto ask = [&](std::int64_t first, std::int64_t length) {
      const Slice part = next_chunk(slice, first, length);
      Output out(recipe.dtype(), part.shape);
      trial.backend.answer(RecipeRequest{recipe, part.start}, out);
      return data_of(out.view()).read(0, length);
    };
    const ArrayChunk held = count <= kChunkElements ? ask(0, count) : ArrayChunk{};
    return diagnosed(std::move(outcome), {recipe, slice.start}, slice.shape,
                     held.bytes.empty() ? Data{recipe.dtype(), count, ask} : data_of(held.view()),
                     trial);
  }

  /// A digest cannot say where or how far an answer is wrong, but the scalar form can.
  Outcome locate_failure(const Trial& trial, const Fingerprint& seen) const {
    BitComparison comparison;
    const auto again =
        for_each_answer(trial, [&](const Start& start, std::int64_t done, Output& out) {
          const Output expected(recipe.dtype(), out.view().shape());
          fill_from(expected.view(), recipe, start, {trial.threads, Target::scalar});
          const auto* first = std::get_if<std::int64_t>(&start);
          comparison.add(expected.view(), out, first != nullptr ? *first : done, {},
                         bound_for(recipe, start, trial.threads));
        });
    Outcome outcome = comparison.outcome(trial.require);
    if (outcome.status == Status::pass && (again != seen || outcome.comparison->mismatches == 0)) {
      return failure(
          Cause::unknown,
          fmt::format("the SHA-256 is {} where {} was recorded, though asked again it {}",
                      seen.sha256, recording.sha256,
                      outcome.comparison->mismatches == 0 ? "equals the scalar reference"
                                                          : "gives other bits, within bounds"));
    }
    return with_diagnosis(std::move(outcome), trial);
  }

  Outcome operator()(const Trial& trial) const {
    if (name_of(recipe.dtype()) != recording.dtype ||
        recipe.next_offset() != recording.next_offset) {
      return failure(
          Cause::unknown,
          fmt::format("the recording is {} with next offset {}, but the recipe {} with {}",
                      recording.dtype, recording.next_offset.value_or(0), name_of(recipe.dtype()),
                      recipe.next_offset().value_or(0)));
    }
    const Fingerprint seen = for_each_answer(trial, [&](const Start&, std::int64_t done, Output&) {
      trial.progress(static_cast<double>(done) / static_cast<double>(count + 1));
    });
    if (seen != Fingerprint{recording.sha256}) {
      return locate_failure(trial, seen);
    }
    return {Status::pass, "", "", reports::Comparison{static_cast<std::uint64_t>(count)}};
  }

  Recording recording;
  Recipe recipe;
  Slice slice;
  std::int64_t count;
};

/// Tells recordings apart by their contents, so that an id outlasts the order of the files.
std::string tag_of(const Recording& recording) {
  std::string text = recording.sha256 + recording.slice;
  for (const auto& [name, value] : recording.parameters) {
    text += fmt::format(" {}={}", name, value.text());
  }
  Sha256 hash;
  hash.add(std::as_bytes(std::span(text)));
  return hash.finish().substr(0, 8);
}

}  // namespace

void add_recorded_cases(std::vector<Case>& cases) {
  std::set<std::string> ids;
  for (const Recording& recording : recordings()) {
    // The inputs can be large, so only a case that runs makes them.
    const RecordedCase check(recording, call_of(recording));
    const std::string id = fmt::format("bitwise.{}.recorded.n{}.{}", recording.recipe,
                                       check.recipe.count(), tag_of(recording));
    if (ids.insert(id).second) {
      cases.push_back(recipe_case(id, Layer::recipe, check.recipe, [recording](const Trial& trial) {
        return RecordedCase(recording, recipe_of(recording))(trial);
      }));
      cases.back().cost += static_cast<double>(check.count);
      cases.back().level = check.count > kChunkElements ? Level::full : Level::quick;
    }
  }
}

}  // namespace samebits::conformance
