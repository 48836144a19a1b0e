#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstdlib>

#include "base/files.h"
#include "base/limits.h"
#include "qos/partitions/guard.h"

namespace osmlash::qos {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr std::string_view good = "a=1,ipoib:1=full,2=full;\nb=2:3=full;\n";

std::string copy_of(std::string_view text) { return review(text, {}).for_opensm; }
std::string closed() { return copy_of(""); }
std::string wide_open() { return copy_of("Default=0x7fff,ipoib:ALL=full;"); }

std::string log_of(const Decision& decision) {
  std::string log;
  for (const Note& note : decision.notes) log += note.text + "\n";
  return log;
}

class PartitionGuard : public testing::Test {
 protected:
  static fs::path new_folder() {
    std::string name = testing::TempDir() + "osmlash-XXXXXX";
    return mkdtemp(name.data());
  }
  ~PartitionGuard() override { fs::remove_all(folder); }

  void write(std::string_view text) const { write_file_atomically(file, text); }
  // As an OpenSM that has just started.
  Decision decide() const { return Guard(file, folder).repair({}); }
  fs::path stored() const { return LastGood(folder, file).path(); }
  void start_with_good_file() const {
    write(good);
    ASSERT_EQ(decide().for_opensm, copy_of(good));
    fs::remove(file);
  }

  // The file grants nothing by itself, and leaves a last good one in force.
  void expect_unusable(const std::string& cause) const {
    EXPECT_EQ(decide().for_opensm, closed());
    EXPECT_THAT(log_of(decide()), HasSubstr(cause));
    LastGood(folder, file).keep(std::string(good));
    EXPECT_EQ(decide().for_opensm, copy_of(good));
  }

  const fs::path folder = new_folder();
  const fs::path file = folder / "partitions.conf";
};

TEST_F(PartitionGuard, RepairsACopyAndLeavesTheFile) {
  write("a=1,rate=1:ALL;");
  EXPECT_EQ(decide().for_opensm, copy_of("a=1,rate=2:ALL;"));
  EXPECT_THAT(log_of(decide()), HasSubstr("partitions.conf:1:5: 'rate=1' is a reserved code"));
  EXPECT_THAT(log_of(decide()), HasSubstr("running as rate=2"));
  EXPECT_EQ(read_file(file, 100), "a=1,rate=1:ALL;");
}

TEST_F(PartitionGuard, TheLastGoodFileOutlastsEveryBadOne) {
  start_with_good_file();
  EXPECT_THAT(log_of(decide()), HasSubstr("is missing; the last good file stays in force"));
  for (const std::string& bad : {std::string("a=1:node[01-16];\n"), std::string("# later\n"),
                                 std::string(), std::string(64, '\0'), std::string("c=3:ALL")}) {
    write(bad);
    EXPECT_EQ(decide().for_opensm, copy_of(good)) << bad;
  }
}

TEST_F(PartitionGuard, AFileCutInsideADefinitionIsHeldBack) {
  start_with_good_file();
  for (std::size_t size = 0; size < good.find(';'); ++size) {
    write(good.substr(0, size));
    EXPECT_EQ(decide().for_opensm, copy_of(good)) << size;
  }
  write("c=3:ALL\n");
  EXPECT_EQ(decide().for_opensm, copy_of("c=3:ALL;"));
}

TEST_F(PartitionGuard, WithNoLastGoodFileOnlySoundDefinitionsApply) {
  write("Default=0x7fff ALL=full;\nb=2:3=full;\n");
  EXPECT_EQ(decide().for_opensm, copy_of("b=2:3=full;"));
  write("b=2:3=full;\nDefault=0x7fff:ALL=");
  EXPECT_EQ(decide().for_opensm, copy_of("b=2:3=full;"));
  EXPECT_FALSE(fs::exists(stored()));
}

TEST_F(PartitionGuard, ASubnetThatNeverHadPartitionsKeepsOpenSmsDefault) {
  EXPECT_EQ(decide().for_opensm, wide_open());
  EXPECT_EQ(log_of(decide()), "");
  write("# none yet\n");
  EXPECT_EQ(decide().for_opensm, wide_open());
  EXPECT_THAT(log_of(decide()), HasSubstr("defines no partition"));
}

TEST_F(PartitionGuard, AFifo) {
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  expect_unusable("not a regular file");
}

TEST_F(PartitionGuard, ADirectory) {
  fs::create_directory(file);
  expect_unusable("not a regular file");
}

TEST_F(PartitionGuard, ADanglingLink) {
  fs::create_symlink(folder / "unmounted", file);
  expect_unusable("cannot read");
}

TEST_F(PartitionGuard, AHugeFile) {
  write("a=1:ALL=full;");
  fs::resize_file(file, limits::max_partitions_bytes + 1);
  expect_unusable("the limit is");
}

TEST_F(PartitionGuard, ADamagedLastGoodFileGrantsNothingAndIsWrittenAnew) {
  start_with_good_file();
  fs::resize_file(stored(), fs::file_size(stored()) - good.size() + good.find("b="));
  EXPECT_EQ(decide().for_opensm, closed());
  EXPECT_THAT(log_of(decide()), HasSubstr("is damaged"));
  start_with_good_file();
  EXPECT_EQ(decide().for_opensm, copy_of(good));
}

TEST_F(PartitionGuard, ReadsFormatOne) {
  write_file_atomically(
      stored(),
      "# osmlash last good partitions.conf, format 1, checksum d0f6099f95fd4642\na=1:1;\n");
  EXPECT_EQ(decide().for_opensm, copy_of("a=1:1;"));
  EXPECT_EQ(LastGood(folder, "/etc/opensm/partitions.conf").path().filename(),
            "osmlash-partitions-9e30efaf3968447b.last-good");
}

TEST_F(PartitionGuard, WithoutAWritableCacheTheLastGoodFileStaysInMemory) {
  Guard guard(file, folder / "cache");
  write(good);
  EXPECT_THAT(log_of(guard.repair({})), HasSubstr("will not outlast a restart"));
  write("broken");
  EXPECT_EQ(guard.repair({}).for_opensm, copy_of(good));
}

TEST_F(PartitionGuard, SubnetsThatShareACacheDoNotShareALastGoodFile) {
  start_with_good_file();
  EXPECT_EQ(Guard(folder / "other.conf", folder).repair({}).for_opensm, wide_open());
}

}  // namespace
}  // namespace osmlash::qos
