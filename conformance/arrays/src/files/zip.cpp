// Zip archives: NumPy's .npz, which holds an .npy file for each array, and PyTorch's .pt.

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "files/formats.hpp"

namespace samebits::conformance {
namespace {

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

constexpr std::string_view kSuffix = ".npy";

[[noreturn]] void refuse_damaged(std::string_view why) {
  refuse("the zip archive is truncated or damaged ({}); save or copy it again", why);
}

ZipArchive open_archive(const File& file) {
  const int descriptor = ::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  int code = 0;
  ZipArchive archive(zip_fdopen(descriptor, 0, &code), zip_discard);
  if (!archive) {
    ::close(descriptor);  // libzip takes it only on success.
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string why = zip_error_strerror(&error);
    zip_error_fini(&error);
    refuse_damaged(why);
  }
  return archive;
}

/// Reading a member to its end has libzip verify its checksum.
File extracted(zip_t* archive, zip_uint64_t index) {
  zip_stat_t status;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive, index, 0), zip_fclose);
  if (!member || zip_stat_index(archive, index, 0, &status) != 0) {
    refuse("the array cannot be unpacked ({}); save it with np.save", zip_strerror(archive));
  }
  if (status.comp_method != ZIP_CM_STORE && status.size > kMaxUnpackedGiB << 30) {
    refuse("the array unpacks to more than {} GiB; save it with np.save", kMaxUnpackedGiB);
  }
  File copy = File::temporary();
  std::string block(1 << 20, '\0');
  while (const zip_int64_t length = zip_fread(member.get(), block.data(), block.size())) {
    if (length < 0) {
      refuse_damaged(zip_file_strerror(member.get()));
    }
    if (std::cmp_greater(copy.size() + length, status.size)) {
      refuse_damaged("a member is longer than it says");
    }
    copy.append({block.data(), static_cast<std::size_t>(length)});
  }
  return copy;
}

}  // namespace

StoredArray read_zip(const File& file, const ReadOptions& options) {
  const ZipArchive archive = open_archive(file);
  std::vector<std::string> names;
  std::vector<zip_uint64_t> indices;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const char* const stored = zip_get_name(archive.get(), index, 0);
    const std::string_view name = stored != nullptr ? stored : "";
    if (name.ends_with("/data.pkl")) {
      return read_torch_file(file, options);
    }
    if (name.ends_with(kSuffix)) {
      names.emplace_back(name.substr(0, name.size() - kSuffix.size()));
      indices.push_back(index);
    }
  }
  if (names.empty()) {
    refuse("this is a zip archive or a workbook, with no .npy in it; unzip it, or save it as CSV");
  }
  require_no_column(options, "an .npz archive");
  const std::size_t chosen = chosen_tensor(names, options);
  const File member = extracted(archive.get(), indices[chosen]);
  if (member.text(0, kNpyMagic.size()) != kNpyMagic) {
    refuse("its member {} is not an .npy file", excerpt(names[chosen]));
  }
  ReadOptions of_member = options;
  of_member.tensor.clear();
  StoredArray array = read_npy(member, of_member);
  array.origin.replace(0, kSuffix.size(), fmt::format(".npz, array {}", excerpt(names[chosen])));
  return array;
}

}  // namespace samebits::conformance
