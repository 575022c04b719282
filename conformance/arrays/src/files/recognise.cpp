// Which format a file is in. Its contents decide; its name counts only where they cannot.

#include <algorithm>
#include <utility>

#include "files/foreign.hpp"
#include "files/formats.hpp"
#include "files/text/number.hpp"

namespace samebits::conformance {
namespace {

using namespace std::string_view_literals;

/// How much of a file decides its format.
constexpr std::int64_t kStartBytes = 4096;

[[noreturn]] void refuse_foreign(const ForeignFormat& format) {
  if (format.unpacker.empty()) {
    refuse("this is {}, which samebits does not read; load the array and save it with np.save",
           format.name);
  }
  refuse("this is {}; unpack it, or pipe the output of {} FILE to '-'", format.name,
         format.unpacker);
}

bool is_pickle(std::string_view start) {
  return start.size() > 4 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
}

bool is_safetensors(std::string_view start) {
  return start.size() >= 10 && start.substr(4, 5) == "\0\0\0\0{"sv &&
         (start[9] == '"' || start[9] == '}' || start[9] == ' ' || start[9] == '\n') &&
         start.substr(9, 3).find('\0') == std::string_view::npos;
}

bool is_plain(unsigned char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

bool is_text(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    // In UTF-16, every other byte of a number is zero.
    return 4 * std::ranges::count(start, '\0') >= std::ssize(start);
  }
  const auto is_control = [](unsigned char byte) { return byte < ' ' && !is_plain(byte); };
  if (std::ranges::any_of(start, is_control)) {
    return false;
  }
  // Numbers under a title in another script, or typeset ones, may be mostly beyond ASCII.
  const bool ends_as_text = start.size() > 8 && has_any(start.substr(start.size() - 1), "\n]") &&
                            has_any(start.substr(start.size() - 3), kDigits);
  if (ends_as_text || (start.size() >= 32 && has_typography(start))) {
    return true;
  }
  // A few raw bytes are printable by chance, but seldom end a line or spell a number.
  if (start.size() < 32 && !start.starts_with("\xEF\xBB\xBF")) {
    return std::ranges::all_of(start, is_plain) &&
           (start.size() > 8 || start.ends_with('\n') ||
            start.find_first_not_of("0123456789abcdefinx+-.,[] \r\n") == std::string_view::npos);
  }
  return 3 * std::ranges::count_if(start, is_plain) > 2 * std::ssize(start) ||
         start.starts_with("\xEF\xBB\xBF");
}

/// Lines of digits with a few other bytes among them, such as a terminal's colours, or the zeros of
/// UTF-16 that has no byte order mark. They are for the text reader to refuse.
bool is_spoilt_text(std::string_view start) {
  const auto bytes = std::ssize(start) - std::ranges::count(start, '\0');
  const auto digits =
      std::ranges::count_if(start, [](char byte) { return byte >= '0' && byte <= '9'; });
  return bytes >= 8 && has_any(start, "\n") && 3 * digits > bytes &&
         5 * std::ranges::count_if(start, is_plain) > 4 * bytes;
}

StoredArray read_raw(const File& file, const ReadOptions& options) {
  require_no_tensor(options, "raw bytes");
  require_no_column(options, "raw bytes");
  const std::optional<DType> dtype = wanted_dtype(options);
  if (!dtype) {
    refuse("raw bytes do not say what they hold; give {}", options.dtype_flag);
  }
  const auto size = static_cast<std::int64_t>(size_of(*dtype));
  if (file.size() % size != 0) {
    refuse(
        "{} raw bytes are not a whole number of {} elements; it is truncated, or needs another "
        "{}",
        file.size(), name_of(*dtype), options.dtype_flag);
  }
  return {.file = file, .dtype = *dtype, .shape = {file.size() / size}, .origin = "raw bytes"};
}

/// A pipe is copied to disk before it is read, so one that has no end must be stopped on the way.
class PipeLimits {
 public:
  explicit PipeLimits(std::optional<std::int64_t> expected_count)
      : expected_count_(expected_count) {}

  void operator()(const File& copy, std::string_view block) {
    const std::int64_t size = copy.size();
    if (size >= kStartBytes && size - std::ssize(block) < kStartBytes) {
      examine(copy.text(0, kStartBytes));
    }
    if (is_text_) {
      measure_lines(block);
    }
    const std::int64_t excess = size - (kSpareMiB << 20);
    if (expected_count_ && excess > 0 && (excess - 1) / kBytesOfElement >= *expected_count_) {
      refuse(
          "the pipe has more than {} MiB and {} bytes for each of the {} elements; cut it with "
          "head, or save it to a file",
          kSpareMiB, kBytesOfElement, *expected_count_);
    }
    if (!expected_count_ && std::cmp_greater(size, kMaxUnpackedGiB << 30)) {
      refuse("the pipe has more than {} GiB; cut it with head, or save it to a file",
             kMaxUnpackedGiB);
    }
  }

 private:
  static constexpr std::int64_t kSpareMiB = 128;
  static constexpr std::int64_t kBytesOfElement = 256;

  void examine(std::string_view start) {
    if (start.starts_with(kNpyMagic)) {
      npy_header_bytes(start);
    } else if (is_safetensors(start)) {
      safetensors_header_bytes(start);
    } else {
      is_text_ = is_text(start);
    }
  }

  void measure_lines(std::string_view block) {
    const std::size_t end = line_end(block);
    line_bytes_ += end;
    if (line_bytes_ > kMaxLineMiB << 20) {
      refuse("a line is longer than {} MiB; save the array as .npy", kMaxLineMiB);
    }
    if (end < block.size()) {
      line_bytes_ = block.size() - block.find_last_of("\r\n") - 1;
    }
  }

  std::optional<std::int64_t> expected_count_;
  bool is_text_ = false;
  std::size_t line_bytes_ = 0;
};

}  // namespace

File open_array_file(const std::string& path, std::optional<std::int64_t> expected_count) {
  return File::open(path, PipeLimits(expected_count));
}

StoredArray read_any_format(const File& file, std::string_view extension,
                            const ReadOptions& options) {
  const std::string start = file.text(0, kStartBytes);
  const auto named = [&](auto... extensions) { return ((extension == extensions) || ...); };
  if (start.empty()) {
    refuse("the file is empty");
  }
  if (start.starts_with(kNpyMagic)) {
    return read_npy(file, options);
  }
  if (is_safetensors(start)) {
    return read_safetensors(file, options);
  }
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return read_zip(file, options);
  }
  // torch.save's format before 1.6 begins with a pickled magic number.
  if (is_pickle(start) && start.substr(2, 16).find("\x8A\x0Al\xFC") != std::string::npos) {
    return read_torch_file(file, options);
  }
  // Raw bytes can start as a pickle does, so its end has to match too.
  if (is_pickle(start) && file.text(file.size() - 1, 1) == ".") {
    refuse_foreign(*foreign_format_named(".pkl"));
  }
  if (const ForeignFormat* const format = foreign_format_of(start)) {
    refuse_foreign(*format);
  }
  const bool named_raw = named(".bin", ".raw");
  const bool named_text = named(".csv", ".tsv", ".txt", ".json");
  if ((is_text(start) && (!named_raw || start.size() > 8)) ||
      (is_spoilt_text(start) && !named_raw) || (named_text && !has(start, '\0'))) {
    return read_text(file, options);
  }
  if (named_text || named(".npy", ".safetensors")) {
    refuse("the contents are not those of a {} file; save it again, or name raw bytes .bin",
           extension);
  }
  if (const ForeignFormat* const format = foreign_format_named(extension)) {
    refuse(
        "by its name this is {}, but not one that samebits reads; save the array with np.save, "
        "or name raw bytes .bin",
        format->name);
  }
  return read_raw(file, options);
}

}  // namespace samebits::conformance
