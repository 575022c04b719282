#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace samebits::reports {

/// With its dot, in lower case.
std::string extension_of(std::string_view path);

/// The descriptor that "-", /dev/stdout, /dev/fd/3 and their kin stand for.
std::optional<int> descriptor_named(std::string_view path);

/// The existing file that an OutputFile of this path would take the place of, past any links.
std::optional<std::filesystem::path> file_replaced_by(const std::string& path);

/// For a process that ends without its destructors. A signal handler may call it.
void remove_temporary_files();

/// A file that appears whole or not at all: it is written beside its path and takes its place at
/// commit(). "-" is standard output, and a pipe or a device is written in place.
/// Every failure throws std::system_error naming the path.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  /// Without a commit, leaves what was at the path as it was.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  [[noreturn]] void fail(std::string_view note = {}) const;
  void open_temporary();
  void name_temporary();
  void forget_temporary();

  std::string name_;
  /// Empty when writing in place.
  std::filesystem::path target_;
  /// The name of the file being written, if it has one yet.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

}  // namespace samebits::reports
