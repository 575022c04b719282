#include "interruption.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "commands.hpp"

namespace samebits::cli {
namespace {

/// In case the report cannot be written, as to a pipe that nobody reads.
constexpr unsigned kSecondsToAct = 10;
constexpr int kNobodyWaits = -1;
constexpr int kActing = -2;

/// The end of the pipe that wakes the waiting thread, since a handler may do little else. Whoever
/// exchanges it first decides whether the program is interrupted.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<int> wake_up = kNobodyWaits;

extern "C" void leave(int /*signal*/) {
  constexpr std::string_view kMessage = "samebits: interrupted\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::_Exit(kExitError);
}

/// `timeout` and Slurm send a signal to the process and to its group, so a second one is no news.
extern "C" void on_signal(int signal) {
  const int pipe = wake_up.exchange(kActing);
  if (pipe == kNobodyWaits) {
    leave(signal);
  } else if (pipe != kActing) {
    const auto byte = static_cast<char>(signal);
    [[maybe_unused]] const auto written = ::write(pipe, &byte, 1);
  }
}

void wait_and_act(int pipe, const std::function<int(std::string_view)>& act) {
  char signal = 0;
  while (::read(pipe, &signal, 1) < 0 && errno == EINTR) {
  }
  ::close(pipe);
  if (signal == 0) {
    return;
  }
  std::signal(SIGALRM, leave);
  ::alarm(kSecondsToAct);
  try {
    std::_Exit(act(signal == SIGINT ? "SIGINT" : "SIGTERM"));
  } catch (const std::exception& error) {
    complain(error.what());
    leave(signal);
  }
}

}  // namespace

void exit_on_interruption() {
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell starts its background jobs with Ctrl-C ignored, and so they stay.
    if (std::signal(signal, on_signal) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

OnInterruption::OnInterruption(std::function<int(std::string_view)> act) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  }
  for (const int end : ends) {
    ::fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  try {
    waiter_ = std::thread(wait_and_act, ends[0], std::move(act));
    wake_up = ends[1];
  } catch (const std::system_error&) {
    // The system has no more threads. The work can still be done, if nothing interrupts it.
    ::close(ends[0]);
    ::close(ends[1]);
  }
}

OnInterruption::~OnInterruption() {
  if (!waiter_.joinable()) {
    return;
  }
  int pipe = wake_up;
  if (pipe != kActing && wake_up.compare_exchange_strong(pipe, kNobodyWaits)) {
    ::close(pipe);
  }
  waiter_.join();
}

}  // namespace samebits::cli
