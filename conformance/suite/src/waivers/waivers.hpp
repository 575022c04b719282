#pragma once

#include <span>
#include <string>
#include <vector>

#include "samebits/reports/detail/waive.hpp"

namespace samebits::conformance {

/// Those of the report's file that are for this backend, and then, in a run, the built-in ones.
std::vector<reports::Waiver> waivers_for(const reports::BackendDescription& backend,
                                         const reports::Report& report,
                                         bool runs_on_nvidia = false);

/// A pattern of the report's file is no longer needed on a backend once every case that it matches
/// and that the backend can run has passed there, and then gets a failed case. `all_ids` are those
/// that it could match, whether or not they were selected. A pattern that cannot be judged gets a
/// note.
void review_waivers(reports::Report& report, std::span<const std::string> all_ids);

}  // namespace samebits::conformance
