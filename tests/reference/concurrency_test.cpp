#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <latch>
#include <thread>

#include "reference/stream_recordings.hpp"

namespace samebits {
namespace {

/// Large enough for every target to share it among threads.
RecordedSlice large_recording() { return stream_recordings(1 << 20, 1 << 22).at(0); }

void expect_a_child_to_match(const RecordedSlice& slice, const Recipe& inherited) {
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    alarm(300);  // A deadlock ends as a failure.
    expect_as_recorded(inherited, slice.entry, {.threads = 3});
    expect_as_recorded(slice, {.threads = 3});
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(Threads, ManyMakeRecipesAndShareOneAtOnce) {
  constexpr std::size_t kThreads = 16;
  const std::vector<RecordedSlice> small = stream_recordings(0, 5000);
  const RecordedSlice large = large_recording();
  const Recipe shared = recipe_of(large);
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      const std::vector<Target> targets = available_targets();
      for (std::size_t i = thread % 4; i < small.size(); i += 4) {
        expect_as_recorded(small[i], {.target = targets[thread / 4 % targets.size()]});
      }
      expect_as_recorded(shared, large.entry, {.threads = 3});
    });
  }
}

TEST(Fork, AChildMatchesBeforeAndAfterTheParentUsedThreads) {
  const RecordedSlice slice = large_recording();
  const Recipe recipe = recipe_of(slice);
  expect_a_child_to_match(slice, recipe);
  expect_as_recorded(recipe, slice.entry, {.threads = 3});
  expect_a_child_to_match(slice, recipe);
  expect_as_recorded(recipe, slice.entry, {.threads = 3});
}

TEST(Fork, AChildMatchesThoughAnotherThreadWasInsideACall) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  if (std::getenv("SAMEBITS_SANITIZE") != nullptr) {
    GTEST_SKIP() << "TSan starts no thread after such a fork, and ASan may leave its locks taken";
  }
  const RecordedSlice slice = large_recording();
  const Recipe recipe = recipe_of(slice);
  expect_as_recorded(slice);  // The checker's own libraries take locks when they are first used.
  std::latch busy(1);
  const std::jthread worker([&](const std::stop_token& stop) {
    busy.count_down();
    while (!stop.stop_requested()) {
      bytes_of(Recipe(slice.recipe, slice.parameters), slice.first, slice.last, {.threads = 2});
    }
  });
  busy.wait();
  for (int round = 0; round < 5; ++round) {
    expect_a_child_to_match(slice, recipe);
  }
}

}  // namespace
}  // namespace samebits
