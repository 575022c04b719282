#pragma once

#include <span>

#include "inference/other_stream.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance::inference {

/// The outcome for data that the first of `matches` gives, as the others do too.
reports::Outcome outcome_of_finding(std::span<const StreamMatch> matches, const Specimen& specimen,
                                    const std::optional<std::string>& precision);

}  // namespace samebits::conformance::inference
