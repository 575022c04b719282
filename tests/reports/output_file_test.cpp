#include "samebits/reports/detail/output_file.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "scratch_folder.hpp"

namespace samebits::reports {
namespace {

namespace fs = std::filesystem;

void save(const std::string& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

TEST(OutputFile, ChangesNothingUntilItIsCommitted) {
  const ScratchFolder folder;
  save(folder / "file", "old");
  OutputFile(folder / "file").write("new");
  EXPECT_EQ(contents_of(folder / "file"), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(OutputFile, KeepsALinkAndItsTargetsPermissions) {
  const ScratchFolder folder;
  fs::create_symlink("target", folder / "link");
  save(folder / "link", "first");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "target", private_file);
  save(folder / "link", "second");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(contents_of(folder / "target"), "second");
  EXPECT_EQ(fs::status(folder / "target").permissions(), private_file);
}

TEST(OutputFile, WritesAPipeInPlace) {
  const ScratchFolder folder;
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  const int reader = ::open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  save(folder / "pipe", "abc");
  std::array<char, 8> received{};
  EXPECT_EQ(::read(reader, received.data(), received.size()), 3);
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
  ::close(reader);
}

TEST(OutputFile, RefusesAFolderAndALoopOfLinks) {
  const ScratchFolder folder;
  fs::create_symlink("loop", folder / "loop");
  EXPECT_THROW(OutputFile(folder / "."), std::system_error);
  EXPECT_THROW(OutputFile(folder / "loop"), std::system_error);
}

}  // namespace
}  // namespace samebits::reports
