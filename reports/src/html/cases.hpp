#pragma once

// The parts of the page that show cases.

#include <string>
#include <vector>

#include "account.hpp"

namespace samebits::reports::html {

/// A sentence of the report's, which starts in lower case and has no full stop, with both mended.
std::string sentence(std::string_view text);
/// A sign whose shape, and not only its colour, tells the status.
std::string sign_of(Status status);
std::string definitions_of(const std::vector<Fact>& facts);

/// What a link to the case, or to the card that it is the first of, has after its '#'.
std::string anchor_of(const Report& report, const CaseResult& result);

/// Failed, waived or in error for one reason, with what that means.
std::string card_of(const Report& report, const Cases& cases);
/// Passed or skipped in one layer on one backend, folded away.
std::string list_of(const Report& report, const Cases& cases);
/// A few pictures of cases that passed. Empty if there are none.
std::string gallery_of(const Report& report);

}  // namespace samebits::reports::html
