// What torch.save writes is a pickle, which only PyTorch can load safely. The Python package has it
// do so, and hands the tensor back as safetensors (python/samebits/_torch_file.py).

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "files/formats.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.

namespace samebits::conformance {
namespace {

/// Runs the loader with these standard streams, and returns whether it succeeded.
bool run_loader(std::string python, std::string tensor, std::string advice,
                const std::array<File, 3>& streams) {
  // -P keeps the working folder, where the file may have come with others, off Python's path.
  std::array<std::string, 3> flags{"-P", "-m", "samebits._torch_file"};
  const std::array<char*, 7> words{python.data(), flags[0].data(), flags[1].data(), flags[2].data(),
                                   tensor.data(), advice.data(),   nullptr};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    ::posix_spawn_file_actions_adddup2(&actions, streams.at(number).descriptor(), number);
  }
  pid_t pid = -1;
  const int error = ::posix_spawnp(&pid, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + python);
  }
  int status = -1;
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

std::string last_line(const File& file) {
  constexpr std::int64_t kLongest = 400;
  std::string text = file.text(std::max<std::int64_t>(file.size() - kLongest, 0), kLongest);
  text.erase(text.find_last_not_of('\n') + 1);
  return printable(text.substr(text.rfind('\n') + 1), kLongest);
}

}  // namespace

StoredArray read_torch_file(const File& file, const ReadOptions& options) {
  require_no_column(options, "a file of torch.save's");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* const python = std::getenv("SAMEBITS_PYTHON");
  if (python == nullptr || *python == 0) {
    refuse(
        "this is a file of torch.save's, which only PyTorch can load; use the samebits command of "
        "the Python package, installed beside PyTorch, or np.save(path, x.cpu().numpy())");
  }
  const File tensor = File::temporary();
  const File messages = File::temporary();
  if (!run_loader(python, options.tensor, how_to_choose(options.tensor_flag),
                  {file, tensor, messages})) {
    refuse("this file of torch.save's cannot be loaded: {}",
           messages.size() > 0 ? last_line(messages) : "Python crashed");
  }
  ReadOptions of_copy = options;
  of_copy.tensor.clear();
  StoredArray array = read_safetensors(tensor, of_copy);
  array.origin = options.tensor.empty() ? ".pt" : ".pt, tensor " + excerpt(options.tensor);
  return array;
}

}  // namespace samebits::conformance
