#pragma once

// The streams that a faulty implementation of a recipe may have drawn.

#include <cstdint>
#include <optional>
#include <vector>

#include "diagnosis/explanation.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::conformance {

/// Philox is tried with every number of rounds up to this.
inline constexpr int kMostRounds = 32;

struct Candidate {
  Explanation explanation;
  Recipe recipe;
};

using Candidates = std::vector<Candidate>;

/// Adds `recipe` under the explanation's flags, unless it refuses them or then has another dtype.
void add_with_flags(Candidates& candidates, const Recipe& recipe, Explanation explanation);

/// The word that a recipe's `seed` or `offset` stands for.
std::uint64_t word_of(const Recipe& recipe, std::string_view parameter);

/// How far the offset moves when the counter moves by 1. It is 0 if the offset makes the key.
std::uint64_t offsets_per_counter(const Recipe& recipe);

/// Whether its offsets are 32-bit integers, which wrap.
bool has_narrow_offsets(const Recipe& recipe);

/// How many of a block's outputs some element takes.
unsigned outputs_used(const Recipe& recipe);

using AddCandidates = void (*)(Candidates& candidates, const Recipe& recipe);

/// The faults worth trying first that the recipe's plan can express. Only a block plan has
/// counters, rounds and a layout to vary. Any plan can be given other parameters.
std::vector<AddCandidates> common_faults_of(const Recipe& recipe);
/// Those of them that change the stream and leave its launch and offset alone.
std::vector<AddCandidates> stream_faults_of(const Recipe& recipe);

Explanation wrong_rounds(const Recipe& recipe, int rounds, int own);
Explanation wrong_offset(const Recipe& recipe, std::uint64_t offset);

/// `signed-umulhi` and `wrong-rounds`.
void add_philox_faults(Candidates& candidates, const Recipe& recipe);
void add_truncated_seeds(Candidates& candidates, const Recipe& recipe);
void add_truncated_offsets(Candidates& candidates, const Recipe& recipe);
/// `other-recipe`: each other word that a parameter may be, such as cuRAND's other generator.
void add_other_choices(Candidates& candidates, const Recipe& recipe);
void add_releases(Candidates& candidates, const Recipe& recipe);
/// `wrong-offset`, where the stream starts from `offset`.
void add_offset(Candidates& candidates, const Recipe& recipe, std::uint64_t offset);
/// Adds the offsets that are wrong in a common way, however far that takes them.
void add_common_offsets(Candidates& candidates, const Recipe& recipe);

/// `wrong-block` and `other-gpu`: the launches that flags can ask for.
void add_launches(Candidates& candidates, const Recipe& recipe);
/// Adds the launches but for the large GPUs that have no name, of which there are thousands.
void add_common_launches(Candidates& candidates, const Recipe& recipe);
/// `wrong-order`, for the interleavings that have names.
void add_orders(Candidates& candidates, const Recipe& recipe);

}  // namespace samebits::conformance
