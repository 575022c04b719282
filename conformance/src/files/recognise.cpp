// Which format a file is in. Its contents decide; its name counts only where they cannot.

#include <algorithm>

#include "files/formats.hpp"
#include "files/text/lines.hpp"

namespace samebits::conformance {
namespace {

using namespace std::string_view_literals;

/// How much of a file decides its format.
constexpr std::int64_t kStartBytes = 4096;
constexpr std::string_view kSaveAsNpy = "np.save(path, x.cpu().numpy()), or with safetensors";

void refuse_containers(std::string_view start, const File& file) {
  const bool zip = start.starts_with("PK\3\4");
  if (zip && start.find(".npy") != std::string_view::npos) {
    refuse("this is an .npz archive; unzip it, or save the one array with np.save");
  }
  if (zip && start.find("data.pkl") == std::string_view::npos) {
    refuse("this is a zip archive or a workbook; unzip it, or save the sheet as CSV");
  }
  // Raw bytes can start as a pickle does, so its end or its first frame has to match too.
  const bool pickle =
      start.size() > 4 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5 &&
      (start.substr(2).starts_with("\x8A\x0Al") || file.text(file.size() - 1, 1) == ".");
  if (zip || pickle) {
    refuse("this is a pickle, as torch.save writes, which only Python can load; save it with {}",
           kSaveAsNpy);
  }
  if (start.starts_with("\x1F\x8B\x08") && start.size() >= 18 && (start[3] & 0xE0) == 0) {
    refuse("this is compressed with gzip; gunzip it, or pipe zcat's output to '-'");
  }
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
  // A few raw bytes are printable by chance, but seldom end a line or spell a number.
  if (start.size() < 32 && !start.starts_with("\xEF\xBB\xBF")) {
    return std::ranges::all_of(start, is_plain) &&
           (start.size() > 8 || start.ends_with('\n') ||
            start.find_first_not_of("0123456789abcdefinx+-.,[] \r\n") == std::string_view::npos);
  }
  return 3 * std::ranges::count_if(start, is_plain) > 2 * std::ssize(start) ||
         start.starts_with("\xEF\xBB\xBF");
}

StoredArray read_raw(const File& file, const ReadOptions& options) {
  require_no_tensor(options, "raw bytes");
  require_no_column(options, "raw bytes");
  const std::optional<DType> dtype = wanted_dtype(options);
  if (!dtype) {
    refuse("raw bytes do not say what they hold; give --dtype");
  }
  const auto size = static_cast<std::int64_t>(size_of(*dtype));
  if (file.size() % size != 0) {
    refuse(
        "{} raw bytes are not a whole number of {} elements; it is truncated, or needs another "
        "--dtype",
        file.size(), name_of(*dtype));
  }
  return {.file = file, .dtype = *dtype, .shape = {file.size() / size}, .origin = "raw bytes"};
}

/// A pipe is copied to disk before it is read, so one that has no end must be stopped on the way.
class PipeLimits {
 public:
  explicit PipeLimits(const ReadOptions& options) : expected_count_(options.expected_count) {}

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
    if (!expected_count_ && size > kMaxGiB << 30) {
      refuse("the pipe has more than {} GiB; cut it with head, or save it to a file", kMaxGiB);
    }
  }

 private:
  static constexpr std::int64_t kMaxGiB = 16;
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

StoredArray read_any_format(const std::string& path, const ReadOptions& options) {
  const File file = File::open(path, PipeLimits(options));
  const std::string start = file.text(0, kStartBytes);
  const std::string extension = extension_of(path);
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
  refuse_containers(start, file);
  const bool short_and_raw = start.size() <= 8 && named(".bin", ".raw");
  if (is_text(start) && !short_and_raw) {
    return read_text(file, options);
  }
  if (named(".npy", ".safetensors", ".pt", ".csv", ".tsv", ".txt", ".json")) {
    if (named(".csv", ".tsv", ".txt", ".json") && start.find('\0') == std::string::npos) {
      return read_text(file, options);
    }
    refuse("the contents are not those of a {} file; save it again, or name raw bytes .bin",
           extension);
  }
  return read_raw(file, options);
}

}  // namespace samebits::conformance
