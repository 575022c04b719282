#include <gmock/gmock.h>

#include "fuzz/targets.hpp"
#include "scratch_folder.hpp"

namespace samebits::fuzz {
namespace {

namespace fs = std::filesystem;

const fs::path kInputs = SAMEBITS_SOURCE_DIR "/tests/fuzz/inputs";

/// An input is accepted unless its name begins with "refused-".
TEST(Fuzz, EachInputIsAcceptedOrRefusedAsItsNameSays) {
  const std::vector<FuzzTarget> targets = all_targets();
  EXPECT_EQ(
      std::ranges::count_if(fs::directory_iterator(kInputs),
                            [](const fs::directory_entry& entry) { return entry.is_directory(); }),
      std::ssize(targets));
  for (const FuzzTarget& target : targets) {
    int accepted = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(kInputs / target.name)) {
      const fs::path& path = entry.path();
      SCOPED_TRACE(path.string());
      const bool is_sound = !path.filename().string().starts_with("refused-");
      try {
        EXPECT_EQ(target.run(contents_of(path)), is_sound);
      } catch (const std::exception& fault) {
        ADD_FAILURE() << fault.what();
      }
      accepted += is_sound ? 1 : 0;
    }
    EXPECT_GT(accepted, 0) << target.name;
  }
}

}  // namespace
}  // namespace samebits::fuzz
