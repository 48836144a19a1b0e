#include <gmock/gmock.h>

#include "loopback/attributes.h"
#include "loopback/dat_conf.h"
#include "loopback/lids.h"

namespace osmlash::loopback {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(LidSet, FindsTheLowestAlignedBlockThatIsWhollyFree) {
  LidSet taken;
  EXPECT_EQ(taken.lowest_free(0), (LidBlock{Lid{1}, 0}));
  EXPECT_EQ(taken.lowest_free(2), (LidBlock{Lid{4}, 2}));
  taken.add({Lid{7}});
  taken.add({Lid{8}, 1});
  EXPECT_EQ(taken.lowest_free(2), (LidBlock{Lid{12}, 2}));
  EXPECT_EQ(taken.lowest_free(0, Lid{7}), (LidBlock{Lid{10}, 0}));
}

TEST(LidSet, StaysWithinTheUnicastLids) {
  LidSet taken;
  taken.add({Lid{0}, 3});
  taken.add({Lid{0xffff}, 7});
  EXPECT_EQ(taken.lowest_free(0), (LidBlock{Lid{1}, 0}));
  EXPECT_EQ(taken.lowest_free(7, Lid{0xbf80}), (LidBlock{Lid{0xbf80}, 7}));
  taken.add({Lid{0xbfff}, 7});
  EXPECT_EQ(taken.lowest_free(7, Lid{0xbf80}), std::nullopt);
}

TEST(PortInfo, ASetChangesTheAddressAndCommandsNothing) {
  PortInfo info{};
  info.bytes.fill(0xff);
  Attribute expected = info.bytes;
  expected[16] = 0x12;  // LID
  expected[17] = 0x30;
  expected[18] = 0x00;  // SM LID
  expected[19] = 0x09;
  expected[29] = 0x00;  // enabled widths
  expected[32] = 0xf0;  // state
  expected[33] = 0x00;  // physical state and its default
  expected[34] = 0xfa;  // LMC, beside the M_Key protection
  expected[35] = 0xf0;  // enabled speeds
  expected[51] = 0x7f;  // reregistration
  expected[63] = 0xe0;  // enabled extended speeds
  const Address address{{Lid{0x1230}, 2}, Lid{9}};
  EXPECT_EQ(info.with_address(address), expected);
  EXPECT_EQ(PortInfo{expected}.status().address, address);
}

LocalPort port(const char* adapter, std::uint8_t number, std::uint64_t guid, unsigned state) {
  return {adapter, PortNumber{number}, Guid{guid}, true, {state, 0, {}}};
}

std::vector<std::string> summary(const DatConf& conf) {
  std::vector<std::string> lines;
  lines.reserve(conf.entries.size());
  for (const DatEntry& entry : conf.entries) lines.push_back(entry.name + " " + entry.parameters);
  return lines;
}

TEST(DatConf, Version1NumbersDevicesAndInterfacesWhicheverIsActive) {
  const DatConf conf = make_dat_conf(
      DatVersion::V1_2,
      {port("mthca0", 1, 1, PortStatus::down), port("mthca1", 2, 2, PortStatus::active)},
      {{"ib0", Guid{1}, false, false}, {"ib1", Guid{2}, true, false}});
  EXPECT_THAT(
      summary(conf),
      ElementsAre("OpenIB-cma ib1 0", "OpenIB-scm mthca1 2", "OpenIB-cma1-2 ib1 0",
                  "OpenIB-scm1-2 mthca1 2", "OpenIB-cma-netdev1 ib1 0",
                  "OpenIB-scm-netdev1 mthca1 2", "OpenIB-cma0-1 ib0 0", "OpenIB-scm0-1 mthca0 1",
                  "OpenIB-cma-netdev0 ib0 0", "OpenIB-scm-netdev0 mthca0 1"));
  EXPECT_THAT(conf.text(), HasSubstr("\nOpenIB-cma u1.2 nonthreadsafe default libdaplcma.so.1 "
                                     "dapl.1.2 \"ib1 0\" \"\"\n"));
}

TEST(DatConf, AnEthernetPortGetsOnlyTheProviderThatServesIt) {
  LocalPort roce = port("mlx5_0", 1, 1, PortStatus::active);
  roce.is_infiniband = false;
  const DatConf conf =
      make_dat_conf(DatVersion::V2_0, {roce, port("mlx5_1", 1, 2, PortStatus::down)}, {});
  EXPECT_THAT(summary(conf), ElementsAre("ofa-v2-scm mlx5_0 1", "ofa-v2-scm-roe-mlx5_0-1 mlx5_0 1",
                                         "ofa-v2-ucm mlx5_1 1", "ofa-v2-mlx5_1-1 mlx5_1 1",
                                         "ofa-v2-mlx5_1-1s mlx5_1 1", "ofa-v2-mlx5_1-1u mlx5_1 1"));
  EXPECT_THAT(conf.warnings, ElementsAre(HasSubstr("no IPoIB interface")));
}

TEST(DatConf, LeavesOutANameThatWouldBreakItsLine) {
  const DatConf conf = make_dat_conf(
      DatVersion::V2_0, {}, {{"ib\"0", Guid{1}, true, false}, {"ib{1}", Guid{2}, true, false}});
  EXPECT_THAT(summary(conf), ElementsAre("ofa-v2-cma ib{1} 0", "ofa-v2-ib{1} ib{1} 0"));
  EXPECT_THAT(conf.warnings, ElementsAre(HasSubstr("ib\"0")));
}

TEST(LocalPorts, NumbersInNamesSortByValue) {
  EXPECT_TRUE(natural_less("mlx5_2", "mlx5_10"));
  EXPECT_FALSE(natural_less("ib10", "ib9"));
}

}  // namespace
}  // namespace osmlash::loopback
