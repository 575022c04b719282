#include "files/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "samebits/detail/names.hpp"

namespace samebits::conformance {

std::string printable(std::string_view text, std::size_t max_length) {
  std::string shown(text.substr(0, max_length));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return shown.append(text.size() > max_length ? "..." : "");
}

std::string excerpt(std::string_view text) { return in_quotes(printable(text, 40)); }

std::string listed(std::span<const std::string> names) {
  const auto shown = names.first(std::min<std::size_t>(names.size(), 8));
  return joined(shown, excerpt).append(shown.size() < names.size() ? " and more" : "");
}

std::string name_for_messages(const std::string& path) {
  return path == "-" ? "standard input" : in_quotes(path);
}

File::File(int descriptor, std::string name) : name_(std::move(name)) {
  if (descriptor < 0) {
    fail("open");
  }
  descriptor_ = std::shared_ptr<const int>(new int(descriptor), [](const int* owned) {
    ::close(*owned);
    delete owned;
  });
}

void File::fail(std::string_view action) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", action, name_));
}

File File::open(const std::string& path, const PipeWatch& watch) {
  File file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC),
            name_for_messages(path));
  const int descriptor = *file.descriptor_;
  struct stat status{};
  if (::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
      ::lseek(descriptor, 0, SEEK_CUR) == 0) {
    return file;
  }
  const bool is_device = S_ISCHR(status.st_mode) && ::isatty(descriptor) == 0;
  File copy = temporary();
  std::string buffer(1 << 20, '\0');
  while (const ssize_t length = ::read(descriptor, buffer.data(), buffer.size())) {
    if (length > 0 && is_device) {
      refuse("it is a device, which has no end; take a part of it with head -c");
    } else if (length > 0) {
      const std::string_view block(buffer.data(), length);
      copy.append(block);
      watch(copy, block);
    } else if (errno != EINTR) {
      file.fail("read");
    }
  }
  return copy;
}

File File::open(const std::string& path, std::size_t most_mib) {
  const auto require_small = [&](const File& file, std::string_view /*block*/) {
    if (std::cmp_greater(file.size(), most_mib << 20)) {
      refuse("it is larger than {} MiB", most_mib);
    }
  };
  File file = open(path, require_small);
  require_small(file, {});
  return file;
}

File File::temporary() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  std::string name = fmt::format("a temporary file in '{}' (TMPDIR chooses the folder)", folder);
  std::string path = folder + "/samebits-XXXXXX";
  File file(::mkostemp(path.data(), O_CLOEXEC), std::move(name));
  ::unlink(path.c_str());
  return file;
}

std::int64_t File::size() const {
  struct stat status{};
  if (::fstat(*descriptor_, &status) != 0) {
    fail("read");
  }
  return status.st_size;
}

void File::read(std::int64_t position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t length = ::pread(*descriptor_, bytes.data(), bytes.size(), position);
    if (length > 0) {
      bytes = bytes.subspan(length);
      position += length;
    } else if (length == 0) {
      refuse("{} shrank while it was being read", name_);
    } else if (errno != EINTR) {
      fail("read");
    }
  }
}

std::string File::text(std::int64_t position, std::int64_t length) const {
  std::string text(std::clamp<std::int64_t>(size() - position, 0, length), '\0');
  read(position, std::as_writable_bytes(std::span(text)));
  return text;
}

void File::write(std::int64_t position, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t length = ::pwrite(*descriptor_, bytes.data(), bytes.size(), position);
    if (length >= 0) {
      bytes = bytes.subspan(length);
      position += length;
    } else if (errno != EINTR) {
      fail("write");
    }
  }
}

}  // namespace samebits::conformance
