#pragma once

// Running the samebits program as a user would.

#include <string>
#include <vector>

namespace samebits {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
  /// The most memory that any process of the command had.
  long peak_kilobytes = 0;
};

/// Runs a line of shell in which `samebits` is the program under test.
Finished shell(const std::string& line);

/// Runs the program with these very arguments.
Finished samebits_with(const std::vector<std::string>& arguments);

/// Expects nothing under a sanitizer, whose own memory would count.
void expect_peak_below(const Finished& finished, long kilobytes);

/// Expects exit status 2, no output, and one line on standard error that has `words` in it.
void expect_refusal(const std::string& line, const std::string& words);

}  // namespace samebits
