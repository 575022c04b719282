#include "samebits/reports/detail/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace samebits::reports {
namespace {

namespace fs = std::filesystem;

/// /dev/stdout and its kin may lead to a regular file, which its opener means to keep writing.
bool names_a_descriptor(const std::string& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fs::path followed(fs::path path) {
  std::error_code unreadable;
  while (fs::is_symlink(path, unreadable)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

fs::path temporary_beside(const fs::path& target) {
  return target.parent_path() / fmt::format(".samebits-{:08x}.tmp", std::random_device()());
}

}  // namespace

OutputFile::OutputFile(const std::string& path)
    : name_(path == "-" ? "standard output" : "'" + path + "'") {
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (path == "-") {
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (!exists) {
    if (errno == ENOENT && !path.empty()) {
      target_ = followed(path);
      open_temporary();
    }
  } else if (!S_ISREG(existing.st_mode) || names_a_descriptor(path)) {
    descriptor_ =
        ::open(path.c_str(), O_WRONLY | O_CLOEXEC | (S_ISREG(existing.st_mode) ? O_APPEND : 0));
  } else if (::access(path.c_str(), W_OK) == 0) {
    target_ = followed(path);
    open_temporary();
    if (descriptor_ >= 0) {
      ::fchmod(descriptor_, existing.st_mode & 0777);  // Some file systems have no modes to keep.
    }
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
  }
}

void OutputFile::open_temporary() {
#ifdef O_TMPFILE
  // A file that has no name yet leaves nothing behind, even if the process is killed.
  if (::access("/proc/self/fd", X_OK) == 0) {
    descriptor_ =
        ::open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  }
#endif
  if (descriptor_ < 0) {
    temporary_ = temporary_beside(target_);
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
}

void OutputFile::fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + name_);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  if (!target_.empty() && temporary_.empty()) {
    temporary_ = temporary_beside(target_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail();
    }
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) {
    fail();
  }
  if (!temporary_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail();
  }
  temporary_.clear();
}

}  // namespace samebits::reports
