#pragma once

// Which cases a shard runs. It follows from the selection alone, so shards need not talk.

#include <optional>
#include <span>
#include <vector>

#include "samebits/conformance/detail/case.hpp"
#include "samebits/reports/detail/coverage.hpp"

namespace samebits::conformance {

struct Task {
  Case which;
  /// Set if `which` is some chunks of a case.
  std::optional<reports::Part> part{};
  /// If not, it belongs to another shard. It runs here to decide what is skipped, and is reported
  /// only if it goes wrong.
  bool is_reported = true;
};

/// Whether its failure skips the cases that need its primitive. Only quick cases do, since every
/// shard has to repeat them.
bool is_prerequisite(const Case& which);

/// In the order of `cases`.
std::vector<Task> share_of(std::span<const Case> cases, reports::Shard shard);

}  // namespace samebits::conformance
