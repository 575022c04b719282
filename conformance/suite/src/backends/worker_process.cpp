#include "backends/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <thread>

extern char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.

namespace samebits::conformance {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// For a worker that has been told to go, to close its device and flush what it printed.
constexpr Seconds kTimeToLeave = 2s;

/// Clear of the numbers that a worker's descriptors are moved to, and not inherited by any other.
Descriptor set_aside(const Descriptor& descriptor) {
  return Descriptor(checked(::fcntl(descriptor.number(), F_DUPFD_CLOEXEC, kWorkerMemory + 1),
                            "cannot start a worker"));
}

Descriptor nameless_file() {
#ifdef __linux__
  return Descriptor(checked(::memfd_create("samebits", MFD_CLOEXEC), "cannot share memory"));
#else
  std::string path = std::filesystem::temp_directory_path() / "samebits-XXXXXX";
  Descriptor file(checked(::mkstemp(path.data()), "cannot share memory"));
  ::unlink(path.c_str());
  return file;
#endif
}

pid_t spawn(std::vector<std::string>& command, int socket, int memory) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, socket, kWorkerSocket);
  ::posix_spawn_file_actions_adddup2(&actions, memory, kWorkerMemory);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = -1;
  const int error = ::posix_spawnp(&pid, words[0], &actions, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
  }
  return pid;
}

std::string signal_name(int signal) {
  const std::map<int, std::string_view> names{
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGILL, "SIGILL"},
      {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}};
  return names.contains(signal) ? fmt::format("signal {} ({})", signal, names.at(signal))
                                : fmt::format("signal {}", signal);
}

/// Calls pread or pwrite until all the bytes have moved.
template <typename Byte, typename Move>
void move_all(int file, std::size_t at, std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    const ssize_t count = checked(move(file, bytes.data(), bytes.size(), static_cast<off_t>(at)),
                                  "cannot share memory with the worker");
    if (count == 0) {
      throw std::runtime_error("the worker has cut the shared memory short");
    }
    at += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace

WorkerProcess::WorkerProcess(std::vector<std::string> command)
    : memory_(set_aside(nameless_file())) {
  Descriptor theirs;
  {
    std::array<int, 2> ends{};
    checked(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "cannot start a worker");
    const std::array inheritable{Descriptor(ends[0]), Descriptor(ends[1])};
    socket_ = set_aside(inheritable[0]);
    theirs = set_aside(inheritable[1]);
  }
  channel_ = Channel(socket_.number());
  pid_ = spawn(command, theirs.number(), memory_.number());
}

WorkerProcess::~WorkerProcess() {
  if (pid_ < 0) {
    return;
  }
  ::shutdown(socket_.number(), SHUT_WR);
  for (const auto start = Clock::now(); !has_ended() && Clock::now() - start < kTimeToLeave;) {
    std::this_thread::sleep_for(1ms);
  }
  end();
}

void WorkerProcess::write_memory(std::size_t at, std::span<const std::byte> bytes) const {
  move_all(memory_.number(), at, bytes, ::pwrite);
}

void WorkerProcess::read_memory(std::size_t at, std::span<std::byte> bytes) const {
  move_all(memory_.number(), at, bytes, ::pread);
}

nlohmann::json WorkerProcess::receive(Seconds timeout) {
  // A child of the worker can hold the socket open, so its end is looked for as well.
  constexpr auto kBetweenLooks = 50ms;
  const Clock::time_point start = Clock::now();
  for (bool ended = false; !ended && !channel_.is_closed();) {
    ended = has_ended();
    if (std::optional<nlohmann::json> message = channel_.receive(kBetweenLooks)) {
      return std::move(*message);
    }
    if (Clock::now() - start > timeout) {
      end();
      throw WorkerTimeout(
          fmt::format("the worker timed out: no answer in {:g} s (--timeout)", timeout.count()));
    }
  }
  const int status = end();
  throw std::runtime_error(
      WIFSIGNALED(status) ? "the worker crashed with " + signal_name(WTERMSIG(status))
                          : fmt::format("the worker exited with status {}", WEXITSTATUS(status)));
}

bool WorkerProcess::has_ended() const {
  siginfo_t info{};
  // It is left unreaped, so that its number cannot go to another process before end().
  return ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int WorkerProcess::end() {
  const pid_t pid = std::exchange(pid_, -1);
  ::kill(-pid, SIGKILL);
  ::kill(pid, SIGKILL);  // In case it has left its group.
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace samebits::conformance
