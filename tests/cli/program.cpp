#include "cli/program.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "samebits/reports/detail/text.hpp"
#include "scratch_folder.hpp"

namespace samebits {

Finished shell(const std::string& line) {
  const ScratchFolder folder;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (folder / "err").c_str(),
                                   O_WRONLY | O_CREAT, 0600);

  std::array<std::string, 4> words{"bash", "-c", "set -o pipefail; PATH=$0:$PATH; " + line,
                                   SAMEBITS_PROGRAM_DIR};
  std::array<char*, 5> argv{};
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int error = posix_spawnp(&child, "bash", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage usage{};
  if (error != 0 || wait4(child, &status, 0, &usage) != child) {
    throw std::runtime_error("cannot run " + line);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          contents_of(folder / "out"), contents_of(folder / "err"), usage.ru_maxrss};
}

Finished samebits_with(const std::vector<std::string>& arguments) {
  return shell("samebits " + reports::shell_command(arguments));
}

void expect_peak_below(const Finished& finished, long kilobytes) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  if (std::getenv("SAMEBITS_SANITIZE") == nullptr) {
    EXPECT_LT(finished.peak_kilobytes, kilobytes);
  }
}

void expect_refusal(const std::string& line, const std::string& words) {
  SCOPED_TRACE(line);
  const Finished finished = shell(line);
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, testing::HasSubstr(words));
  EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
}

}  // namespace samebits
