#include "samebits/reports/detail/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

namespace samebits::reports {
namespace {

namespace fs = std::filesystem;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a signal handler reads them.
/// The temporary files that have names. Any beyond this many are removed only by their owners.
std::array<std::atomic<const char*>, 64> temporary_names{};
/// While it is above 0, no owner may free a name.
std::atomic<int> removers = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void replace_temporary_name(const char* old_name, const char* new_name) {
  for (std::atomic<const char*>& slot : temporary_names) {
    if (const char* expected = old_name; slot.compare_exchange_strong(expected, new_name)) {
      return;
    }
  }
}

/// Where a chain of symbolic links ends, even if nothing is there yet. It ends at a descriptor.
fs::path followed(fs::path path) {
  std::error_code unreadable;
  while (!descriptor_named(path.native()) && fs::is_symlink(path, unreadable)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

fs::path folder_of(const fs::path& file) { return file.parent_path() / "."; }

/// A copy shares the original's position, so what else is written there is neither lost nor mixed.
int copy_for_writing(int descriptor) {
  const int flags = ::fcntl(descriptor, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
    errno = EBADF;
    return -1;
  }
  return ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

/// What would stop a rename over a file that may be written, and only when all the work is done.
/// Sets errno, unless it is empty.
std::string_view obstacle_to_replacing(const fs::path& file, uid_t owner) {
#ifdef STATX_ATTR_MOUNT_ROOT
  if (struct statx status{}; ::statx(AT_FDCWD, file.c_str(), 0, 0, &status) == 0 &&
                             (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    errno = EBUSY;
    return " (it is a mount, which cannot be replaced; mount its folder)";
  }
#endif
  const uid_t user = ::geteuid();
  if (struct stat folder{}; user != 0 && user != owner &&
                            ::stat(folder_of(file).c_str(), &folder) == 0 &&
                            (folder.st_mode & S_ISVTX) != 0 && user != folder.st_uid) {
    errno = EPERM;
    return " (in its folder, only its owner may replace it)";
  }
  return {};
}

/// As far as the user may and the file system can.
void copy_access(const struct stat& from, int descriptor) {
  [[maybe_unused]] const bool has_group =
      ::fchown(descriptor, from.st_uid, from.st_gid) == 0 ||
      ::fchown(descriptor, static_cast<uid_t>(-1), from.st_gid) == 0;
  ::fchmod(descriptor, from.st_mode & 0777);
}

}  // namespace

std::string extension_of(std::string_view path) {
  std::string extension = fs::path(path).extension();
  std::ranges::transform(extension, extension.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  return extension;
}

std::optional<int> descriptor_named(std::string_view path) {
  if (path == "-" || path == "/dev/stdout") {
    return STDOUT_FILENO;
  }
  if (path == "/dev/stderr") {
    return STDERR_FILENO;
  }
  if (path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/")) {
    const std::string_view digits = path.substr(path.find("fd/") + 3);
    const char* const end = std::to_address(digits.end());
    int number = 0;
    const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, number);
    if (error == std::errc() && stop == end) {
      return number;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> file_replaced_by(const std::string& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) {
    return std::nullopt;
  }
  const fs::path file = followed(path);
  return descriptor_named(file.native()) ? std::nullopt : std::optional(file);
}

void remove_temporary_files() {
  ++removers;
  for (const std::atomic<const char*>& slot : temporary_names) {
    if (const char* const name = slot) {
      ::unlink(name);
    }
  }
  --removers;
}

OutputFile::OutputFile(const std::string& path)
    : name_(path == "-" ? "standard output" : "'" + path + "'") {
  struct stat existing{};
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    descriptor_ = copy_for_writing(*descriptor);
  } else if (::stat(path.c_str(), &existing) != 0) {
    if (errno == ENOENT && !path.empty()) {
      target_ = followed(path);
      open_temporary();
    }
  } else if (!S_ISREG(existing.st_mode)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC);
  } else if (const std::optional<int> linked = descriptor_named(followed(path).native())) {
    descriptor_ = copy_for_writing(*linked);
  } else if (::access(path.c_str(), W_OK) == 0) {
    target_ = followed(path);
    if (const std::string_view note = obstacle_to_replacing(target_, existing.st_uid);
        !note.empty()) {
      fail(note);
    }
    open_temporary();
    if (descriptor_ < 0) {
      fail(" (its replacement is made in the same folder)");
    }
    copy_access(existing, descriptor_);
  }
  if (descriptor_ < 0) {
    fail();
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
  if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
    forget_temporary();
  }
}

void OutputFile::name_temporary() {
  temporary_ = folder_of(target_) / fmt::format(".samebits-{:08x}.tmp", std::random_device()());
  replace_temporary_name(nullptr, temporary_.c_str());
}

void OutputFile::forget_temporary() {
  replace_temporary_name(temporary_.c_str(), nullptr);
  while (removers > 0) {
    std::this_thread::yield();
  }
  temporary_.clear();
}

void OutputFile::open_temporary() {
#ifdef O_TMPFILE
  // A file that has no name yet leaves nothing behind, even if the process is killed.
  if (::access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = ::open(folder_of(target_).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  }
#endif
  if (descriptor_ < 0) {
    name_temporary();
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      forget_temporary();
    }
  }
}

void OutputFile::fail(std::string_view note) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot write {}{}", name_, note));
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno == EAGAIN) {
      // Another process that shares the pipe has made it non-blocking.
      pollfd watch{descriptor_, POLLOUT, 0};
      ::poll(&watch, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  if (!target_.empty() && temporary_.empty()) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    name_temporary();
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail();
    }
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) {
    fail();
  }
  if (!target_.empty()) {
    if (::rename(temporary_.c_str(), target_.c_str()) != 0) {
      fail();
    }
    forget_temporary();
  }
}

}  // namespace samebits::reports
