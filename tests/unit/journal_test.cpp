#include "base/journal.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/files.h"

namespace osmlash {
namespace {

TEST(Journal, KeepsTheNewestWholeLinesWithinTwiceItsSize) {
  const std::string file = testing::TempDir() + "journal" + std::to_string(getpid());
  write_file_atomically(file, "one\ntw");
  append_to_journal(file, "three\n", 16);
  EXPECT_EQ(read_file(file, 16), "one\ntw\nthree\n");
  append_to_journal(file, "four\nfive\nsix\nlonger than the whole file\nseven\neight\n", 16);
  EXPECT_EQ(read_file(file + ".1", 16), "four\nfive\nsix\n");
  EXPECT_EQ(read_file(file, 16), "seven\neight\n");
  std::filesystem::remove(file + ".1");
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace osmlash
