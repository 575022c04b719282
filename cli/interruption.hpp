#pragma once

// Ctrl-C and SIGTERM end the program at once, whatever its threads or its workers are doing.

#include <functional>
#include <string_view>
#include <thread>

namespace samebits::cli {

/// From now on, either signal ends the program with a message and kExitError.
void exit_on_interruption();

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
