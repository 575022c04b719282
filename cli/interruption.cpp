#include "interruption.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "commands.hpp"
#include "samebits/reports/detail/output_file.hpp"

namespace samebits::cli {
namespace {

struct Signal {
  int number;
  std::string_view name;
};

constexpr std::array kSignals =
    std::to_array<Signal>({{SIGINT, "SIGINT"}, {SIGTERM, "SIGTERM"}, {SIGHUP, "SIGHUP"}});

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
  reports::remove_temporary_files();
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
    std::_Exit(act(std::ranges::find(kSignals, signal, &Signal::number)->name));
  } catch (const std::exception&) {
    complain_of_exception();
    leave(signal);
  }
}

void change_mask(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const Signal& signal : kSignals) {
    sigaddset(&signals, signal.number);
  }
  ::pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

void hold_interruptions() {
  change_mask(SIG_BLOCK);
  for (const Signal& signal : kSignals) {
    // What a shell ignores in a background job, or nohup does, stays ignored.
    if (std::signal(signal.number, on_signal) == SIG_IGN) {
      std::signal(signal.number, SIG_IGN);
    }
  }
}

void admit_interruptions() { change_mask(SIG_UNBLOCK); }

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
