#pragma once

// Ctrl-C, SIGTERM and SIGHUP end the program at once, whatever its threads or workers are doing.

#include <functional>
#include <string_view>
#include <thread>

namespace samebits::cli {

/// Makes these signals wait, so that one that comes early still finds a report to write.
void hold_interruptions();
/// From now on they end the program with a message and kExitError, as does one that has waited.
void admit_interruptions();

/// While one exists, an interruption first calls `act` with the signal's name, on a thread of its
/// own, and the program ends with the status that it returns. There is at most one at a time.
class OnInterruption {
 public:
  explicit OnInterruption(std::function<int(std::string_view signal)> act);
  /// Does not return once `act` has been called.
  ~OnInterruption();
  OnInterruption(const OnInterruption&) = delete;
  OnInterruption& operator=(const OnInterruption&) = delete;

 private:
  std::thread waiter_;
};

}  // namespace samebits::cli
