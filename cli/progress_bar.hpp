#pragma once

#include <chrono>
#include <string_view>

namespace samebits::cli {

/// A line on standard error, with an estimate of the time left, when that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  /// Wipes the line.
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(double fraction, std::string_view label);
  /// Clears the line on which a bar may stand.
  static void wipe();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
};

}  // namespace samebits::cli
