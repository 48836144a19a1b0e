#include "base/watched_file.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>
#include <future>

#include "base/files.h"
#include "base/ticker.h"

namespace osmlash {
namespace {

class WatchedFileTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(watched_path); }

  const std::filesystem::path watched_path =
      testing::TempDir() + "osmlash-watched-" + std::to_string(getpid());
  WatchedFile file{10};
};

TEST_F(WatchedFileTest, ABurstOfWritesCountsOnceItHasEnded) {
  file.follow(watched_path);
  EXPECT_TRUE(file.content().is_missing);
  for (const char* text : {"a", "ab", "abc"}) {
    write_file_atomically(watched_path, text);
    EXPECT_FALSE(file.poll());
  }
  EXPECT_TRUE(file.poll());
  EXPECT_EQ(file.content().text, "abc");
  write_file_atomically(watched_path, "abc");
  EXPECT_FALSE(file.poll() || file.poll());
}

TEST_F(WatchedFileTest, AFileThatNeverStandsStillIsReadAllTheSame) {
  file.follow(watched_path);
  std::vector<std::string> delivered;
  for (std::string text = "a"; text.size() <= 8; text += 'a') {
    write_file_atomically(watched_path, text);
    if (file.poll()) delivered.push_back(file.content().text);
  }
  EXPECT_THAT(delivered, testing::ElementsAre("aaaa", "aaaaaaaa"));
}

TEST_F(WatchedFileTest, ARestlessFileIsNotReadWhileItIsCutToNothing) {
  file.follow(watched_path);
  for (const char* text : {"a", "ab", "abc", ""}) {
    std::ofstream(watched_path) << text;
    EXPECT_FALSE(file.poll());
  }
  std::ofstream(watched_path) << "abcd";
  EXPECT_TRUE(file.poll());
}

TEST_F(WatchedFileTest, APipeOrALargeFileIsAProblem) {
  ASSERT_EQ(mkfifo(watched_path.c_str(), 0600), 0);
  file.follow(watched_path);
  EXPECT_THAT(file.content().problem, testing::HasSubstr("not a regular file"));
  write_file_atomically(watched_path, "eleven bytes");
  file.follow(watched_path);
  EXPECT_THAT(file.content().problem, testing::HasSubstr("larger than the limit"));
  EXPECT_FALSE(file.content().is_missing);
}

TEST(Ticker, TicksAgainAndAgain) {
  std::promise<void> third;
  int ticks = 0;
  const Ticker ticker(std::chrono::milliseconds(1), [&] {
    if (++ticks == 3) third.set_value();
  });
  EXPECT_EQ(third.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

}  // namespace
}  // namespace osmlash
