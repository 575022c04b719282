#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace samebits::conformance {

/// What is wrong with a file's contents. ArrayReader puts the file's name before it.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  throw std::invalid_argument(fmt::format(cause, std::forward<Args>(args)...));
}

/// A piece of a file, short and plain enough for a one-line message.
std::string printable(std::string_view text, std::size_t max_length);
/// A short printable piece of a file, in quotes.
std::string excerpt(std::string_view text);
/// Excerpts of the first few.
std::string listed(std::span<const std::string> names);

/// Bytes that any thread can read at any position. Copies share the file.
class File {
 public:
  /// Is shown the copy of a pipe and the block just added to it, and throws if that is enough.
  using PipeWatch = std::function<void(const File& copy, std::string_view block)>;

  /// "-" is standard input. What cannot seek is copied to a temporary file.
  static File open(const std::string& path, const PipeWatch& watch);
  /// Opens a file or copies a pipe, refusing more than this size.
  static File open(const std::string& path, std::size_t most_mib);
  /// Empty and already unlinked, in TMPDIR.
  static File temporary();

  /// For a library or a program that reads the file itself. It stays this object's.
  int descriptor() const { return *descriptor_; }
  std::int64_t size() const;
  void read(std::int64_t position, std::span<std::byte> bytes) const;
  /// Fewer than `length` bytes at the end of the file.
  std::string text(std::int64_t position, std::int64_t length) const;

  void write(std::int64_t position, std::span<const std::byte> bytes) const;
  void append(std::string_view bytes) const { write(size(), std::as_bytes(std::span(bytes))); }

 private:
  File(int descriptor, std::string name);
  [[noreturn]] void fail(std::string_view action) const;

  std::shared_ptr<const int> descriptor_;
  std::string name_;
};

/// "'x.npy'" or "standard input".
std::string name_for_messages(const std::string& path);

}  // namespace samebits::conformance
