#pragma once

// The probes, in the order in which they run. Each allows for the faults that are known by then.

#include <cstdint>
#include <vector>

#include "live/examination.hpp"

namespace samebits::conformance::live {

// What a call owes its caller, whatever the values: contract.cpp.
void probe_bounds(Examination& exam);
void probe_generator(Examination& exam);
void probe_reproducibility(Examination& exam);
void probe_seeds(Examination& exam);

// Random words that are used twice: reuse.cpp.
void probe_successive_calls(Examination& exam);
void probe_counter_wrap(Examination& exam);
void probe_shared_streams(Examination& exam);

// The values: sample.cpp, neighbours.cpp, positions.cpp and range.cpp.
void probe_sample(Examination& exam);
void probe_strided_sample(Examination& exam);
void probe_neighbours(Examination& exam);
void probe_positions(Examination& exam);
void probe_range(Examination& exam);

/// Reports a stray write that any of the probes above met.
void report_stray_writes(Examination& exam);

// The probes' tests, on calls that the user gives.
void probe_contract_of(Examination& exam, const Script& calls);
void probe_reuse_in(Examination& exam, const Script& calls);
void probe_sample_of(Examination& exam, const Script& calls);
void probe_neighbours_in(Examination& exam, const Script& calls);
void probe_positions_in(Examination& exam, const Script& calls);

/// Every small count, and then those at and around each power of two up to `top`, ascending.
std::vector<std::int64_t> awkward_counts(std::int64_t top);

/// Calls with several dimensions, the last of them strided if the sampler takes that. No states.
Script awkward_layouts(const Examination& exam);

}  // namespace samebits::conformance::live
