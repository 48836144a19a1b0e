#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/limits.h"
#include "qos/partitions/flags.h"
#include "qos/partitions/reader.h"
#include "tests/fuzz_partitions/promises.h"

namespace osmlash::qos {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// Ports 1 to 3, at 10 Gb/s with MTU 2048.
Subnet three_hosts() {
  Subnet subnet;
  for (const unsigned n : {1U, 2U, 3U}) {
    subnet.ports.push_back({Guid{n}, NodeKind::Ca, fmt::format("host{}", n), 3, 4});
  }
  return subnet;
}

std::string messages(std::string_view text, const Subnet& subnet = three_hosts()) {
  std::string all;
  for (const Finding& finding : review(text, subnet).findings) {
    all += fmt::format("{}:{}: {}: {}\n", finding.line, finding.column, name_of(finding.severity),
                       finding.message);
  }
  return all;
}

// The members that the text names, as "PKEY NAME: MEMBER... " for each partition.
std::string members(std::string_view text) {
  std::string all;
  for (auto [pkey, partition] : review(text, {}).partitions) {
    if (pkey == default_pkey)
      partition.members.erase(partition.members.begin(), partition.members.begin() + 2);
    if (partition.members.empty()) continue;
    all += fmt::format("{:x} {}:", raw(pkey), partition.name);
    for (const Member& member : partition.members) {
      const std::string ports =
          member.ports == Ports::One ? std::to_string(raw(member.guid)) : ports_of(member);
      all += fmt::format(" {}={}", ports, name_of(member.membership));
    }
    all += ";";
  }
  return all;
}

std::string with_flags(std::string_view flags) {
  return fmt::format("Default=0x7fff,ipoib,{}:ALL=full;\n", flags);
}

Group broadcast(std::string_view text, const Subnet& subnet = three_hosts()) {
  return review(text, subnet).groups.at(Mgid::broadcast(default_pkey));
}

TEST(PartitionCodes, TheReservedRateRunsAsTheLowest) {
  EXPECT_THAT(messages(with_flags("rate=1")),
              AllOf(StartsWith("1:22: error"), HasSubstr("reserved"), HasSubstr("write rate=2")));
  EXPECT_EQ(broadcast(with_flags("rate=1")).rate, 2U);
}

TEST(PartitionCodes, ARateThatSaysNothingRunsAtOneThatAllCanJoin) {
  Subnet slow = three_hosts();
  slow.ports[2].rate = 5;
  for (const char* flag : {"rate=0", "rate=abc", "rate=", "rate=66", "rate=259", "rate=-3"}) {
    EXPECT_THAT(messages(with_flags(flag)), StartsWith("1:22: error")) << flag;
    EXPECT_EQ(broadcast(with_flags(flag)).rate, 3U) << flag;
    EXPECT_EQ(broadcast(with_flags(flag), slow).rate, 5U) << flag;
  }
}

TEST(PartitionCodes, AMessageSaysWhatOpenSmMakesOfTheValue) {
  EXPECT_THAT(messages(with_flags("rate=40")), HasSubstr("it gives no group"));
  EXPECT_THAT(messages(with_flags("rate=400")), HasSubstr("it gives 100 Gb/s"));
  EXPECT_THAT(messages(with_flags("rate=100")), HasSubstr("it gives whatever the slowest"));
}

TEST(PartitionCodes, ARateInGigabitsNamesItsCode) {
  for (const auto& [gbps, code] : {std::pair{40, 7U}, {56, 12U}, {100, 16U}, {400, 21U}}) {
    const std::string text = with_flags(fmt::format("rate={}", gbps));
    EXPECT_THAT(messages(text), AllOf(HasSubstr("error"),
                                      HasSubstr(fmt::format("{} Gb/s is rate={}", gbps, code))));
    EXPECT_EQ(broadcast(text).rate, 3U);
    EXPECT_EQ(broadcast(text, {}).rate, code);
  }
}

TEST(PartitionCodes, ALegalRateIsKeptEvenIfNobodyCanJoin) {
  const std::string text = with_flags("rate=10");
  EXPECT_THAT(messages(text), AllOf(StartsWith("1:22: warning"), HasSubstr("means 120 Gb/s"),
                                    HasSubstr("3 of 3 members"), HasSubstr("10 Gb/s is rate=3")));
  EXPECT_THAT(messages(text, {}), AllOf(HasSubstr("warning"), HasSubstr("10 Gb/s is rate=3")));
  EXPECT_EQ(broadcast(text).rate, 10U);
}

TEST(PartitionCodes, TheHighestRateDependsOnTheRelease) {
  EXPECT_THAT(messages(with_flags("rate=23")),
              AllOf(HasSubstr("error"), HasSubstr("800 Gb/s needs OpenSM 3.3.24")));
  Subnet newer;
  newer.highest_rate = highest_rate_3_3_24;
  EXPECT_EQ(messages(with_flags("rate=24"), newer), "");
  EXPECT_THAT(messages(with_flags("rate=25"), newer), HasSubstr("25 Gb/s is rate=15"));
}

TEST(PartitionCodes, AnUnusedRateMustBeLegalButNeedNotBeReachable) {
  EXPECT_THAT(messages("a=1,rate=30:ALL;"), AllOf(HasSubstr("error"), HasSubstr("is rate=4")));
  EXPECT_EQ(messages("a=1,rate=16:ALL;"), "");
}

TEST(PartitionCodes, MtusAreTreatedAsRatesAre) {
  EXPECT_THAT(messages(with_flags("mtu=4096")), AllOf(HasSubstr("error"), HasSubstr("is mtu=5")));
  EXPECT_EQ(broadcast(with_flags("mtu=4096")).mtu, 4U);
  EXPECT_EQ(broadcast(with_flags("mtu=4092"), {}).mtu, 5U);
  EXPECT_THAT(messages(with_flags("mtu=5")), AllOf(HasSubstr("warning"), HasSubstr("4096 bytes"),
                                                   HasSubstr("3 of 3"), HasSubstr("write mtu=4")));
  EXPECT_EQ(broadcast(with_flags("mtu=5")).mtu, 5U);
}

TEST(PartitionCodes, OneSlowLinkIsNamedWhereItIsAMember) {
  Subnet subnet = three_hosts();
  subnet.ports[1].rate = 2;
  EXPECT_THAT(messages("Default=0x7fff,ipoib:ALL=full;", subnet),
              AllOf(HasSubstr("warning"), HasSubstr("0x0000000000000002 of \"host2\""),
                    HasSubstr("write rate=2")));
  EXPECT_EQ(messages("a=1,ipoib:1,3;", subnet), "");
  EXPECT_THAT(messages("a=1,ipoib:1;\na=1:2,2;", subnet), HasSubstr("1 of 2 members"));
}

TEST(PartitionCodes, RatesCompareNetOfLineCoding) {
  EXPECT_TRUE(rates().below(4, 15));  // 30 Gb/s of SDR, 25 Gb/s of EDR
  EXPECT_TRUE(rates().below(8, 12));  // 60 Gb/s of DDR, 56 Gb/s of FDR
  EXPECT_TRUE(rates().below(10, 16));
}

TEST(PartitionGroups, AnMgidHasItsOwnCodesUnlessItIsAnIpGroup) {
  const char* text = "a=1,ipoib:\nmgid=ff12::1,rate=1,mtu=512\nmgid=ff12:401b::1,rate=2\nALL;";
  EXPECT_THAT(messages(text), AllOf(HasSubstr("2:14: error"), HasSubstr("2:21: error"),
                                    HasSubstr("3:19: error"), HasSubstr("partition's rate")));
  EXPECT_EQ(corrected(text, {}),
            "a=1,ipoib:\nmgid=ff12::1,rate=2,mtu=2\nmgid=ff12:401b::1,rate=3\nALL;");
}

TEST(PartitionGroups, EachThatOpenSmWouldSkipIsAnError) {
  EXPECT_THAT(messages("a=1:mgid=fe80::1\nALL;"), HasSubstr("not a multicast GID"));
  EXPECT_THAT(messages("a=1:mgid=ff12:401b::1\nALL;"), HasSubstr("needs a broadcast group"));
  EXPECT_THAT(messages("a=1,ipoib:mgid=ff12:401b:8002::1\nALL;"),
              HasSubstr("write mgid=ff12:401b:8001::1"));
  EXPECT_THAT(messages("a=1,ipoib:;\na=1,ipoib,rate=2:ALL;"), HasSubstr("defined earlier"));
}

TEST(PartitionGroups, TheBroadcastGroupIsLinkLocalAndSetsTheCodesForIpoib) {
  EXPECT_EQ(review(with_flags("scope=5"), {}).groups.begin()->first, Mgid::broadcast(default_pkey));
  EXPECT_THAT(messages("a=1,ipoib:;\na=1,rate=2:mgid=ff12:401b::1\nALL;"),
              AllOf(StartsWith("2:12: warning"), HasSubstr("differs from the broadcast group")));
}

TEST(PartitionRanges, SlScopeAndPKey) {
  EXPECT_THAT(messages(with_flags("sl=16")), AllOf(HasSubstr("error"), HasSubstr("0 to 15")));
  EXPECT_THAT(messages(with_flags("scope=16")), AllOf(HasSubstr("error"), HasSubstr("scope=2")));
  EXPECT_THAT(messages(with_flags("TClass=256")), HasSubstr("as TClass=0"));
  EXPECT_THAT(messages("a=0x8000:ALL;"), AllOf(HasSubstr("warning"), HasSubstr("picks a free")));
  EXPECT_THAT(messages("a=0x10002:ALL;"), AllOf(HasSubstr("error"), HasSubstr("makes it 0x0002")));
  EXPECT_EQ(members("a=0x10002:ALL;"), "2 a: ALL=limited;");
  EXPECT_EQ(review("a=0x7ffff:ALL=full;", {}).verdict, Verdict::Rejected);
  EXPECT_EQ(members("a=0x7ffff:ALL=full;"), "");
}

TEST(PartitionReader, FilesAsEditorsSaveThemMeanTheSame) {
  const std::string clean = "# \xc3\xa9\na=1, ipoib :\n 1= full,\n 2;\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : std::string("# \xe9\r\na=1, ipoib :\r\n 1= full,\r\n 2;\r\n"))
    utf16 += {c, 0};
  for (const std::string& saved : {
           std::string("# \xc3\xa9\r\na=1, ipoib :\r\n 1= full,\r\n 2;\r\n"),
           std::string("# \xc3\xa9\ra=1, ipoib :\r 1= full,\r 2;\r"),
           std::string("# \xc3\xa9\na=1,\xc2\xa0ipoib :\n 1=\xc2\xa0"
                       "full,\n 2;\n"),
           "\xef\xbb\xbf" + clean,
           utf16,
       }) {
    EXPECT_EQ(review(saved, {}).errors, 0U) << saved;
    EXPECT_EQ(review(saved, {}).for_opensm, review(clean, {}).for_opensm);
    EXPECT_EQ(corrected(saved, {}), clean);
  }
  EXPECT_THAT(messages(utf16.substr(2)), AllOf(HasSubstr("error"), HasSubstr("UTF-16")));
  EXPECT_EQ(members("a=1:1; # was\rb=2:ALL=full;\n"), "1 a: 1=limited;");
}

TEST(PartitionReader, ASyntaxErrorHasAPlaceAndCostsOnlyItsDefinition) {
  for (const auto& [broken, message] : {
           std::pair{"b=2:2=full\n", "1:11: error: expected ';'"},
           {"b=2 2=full;\n", "1:1: error: expected ':'"},
           {"b=2:1,node[01-16];\n", "1:7: error: 'node[01-16]' is not a member"},
           {"b=2:1=full d=4:ALL=full;\n", "1:5: error"},
           {"b=2,\n rate=3:ALL=full;\n", "1:1: error: expected ':'"},
           {"b=2:\n node1:1,\n 2;\n", "2:2: error"},
           {"b=0x2g:ALL;\n", "1:3: error: '0x2g' is not a P_Key"},
           {"b=2:all;\n", "1:5: error: 'all' is not a member; did you mean 'ALL'?"},
           {"b=2:mgid\n1;\n", "1:5: error"},
           {";\n", "1:1: error"},
       }) {
    const std::string text = std::string(broken) + "A=3:3;\n";
    EXPECT_THAT(messages(text), StartsWith(message));
    EXPECT_EQ(review(text, {}).verdict, Verdict::Rejected) << text;
    EXPECT_EQ(members(text), "3 A: 3=limited;") << text;
  }
}

TEST(PartitionReader, MisspellingsKeepOpenSmsMeaning) {
  EXPECT_THAT(messages(with_flags("mut=5")), AllOf(HasSubstr("warning"), HasSubstr("mean 'mtu'")));
  EXPECT_EQ(broadcast(with_flags("mut=5")).mtu, 4U);
  EXPECT_THAT(messages("a=1:ALL=fulll;"), AllOf(HasSubstr("warning"), HasSubstr("mean 'full'")));
  EXPECT_EQ(members("a=1,defmember=full:ALL=fulll;"), "1 a: ALL=limited;");
  EXPECT_THAT(messages("a=1:ALL=;"), HasSubstr("takes as full"));
  EXPECT_THAT(messages(with_flags("rate=3 mtu=2")), HasSubstr("comma between flags"));
}

TEST(PartitionReader, AcceptsWhatOpenSmAccepts) {
  for (const auto& [text, meaning] : {
           std::pair{"a=1,rat=2,defmember=full:1=limi;", "1 a: 1=limited;"},
           {"ipoib:ALL;", "1 ipoib: ALL=limited;"},
           {"a=5:1;\nb=0x8005:2=full;", "5 a: 1=limited 2=full;"},
           {"a=1:\n 1,\n 2\n 010;", "1 a: 1=limited 2=limited 8=limited;"},
           {"a=1,ipoib:\n mgid=ff12:401b::16 # IGMP, all\n SELF;", "1 a: SELF=limited;"},
           {"a=1,defmember=both:ALL_C;", "1 a: ALL_CAS=both;"},
           {"a=1:1;b:2;b:3;0x9:1;", "1 a: 1=limited;2 b: 2=limited 3=limited;9 0009: 1=limited;"},
           {"Default:ALL=full;", "7fff Default: ALL=full;"},
       }) {
    EXPECT_EQ(messages(text), "") << text;
    EXPECT_EQ(members(text), meaning);
  }
  EXPECT_EQ(broadcast(with_flags("rat=2")).rate, 2U);
  EXPECT_TRUE(review("ipoib:ALL;", {}).groups.empty());
}

TEST(PartitionReader, AFileWithoutDefinitionsIsAWarning) {
  for (const char* text : {"", "# nothing\n\n"}) {
    EXPECT_EQ(review(text, {}).verdict, Verdict::Empty);
    EXPECT_THAT(messages(text), StartsWith("1:1: warning: the file defines no partition"));
  }
}

TEST(PartitionReader, KnowsWhereOpenSmReadsPastALine) {
  EXPECT_THAT(messages("a=1:\n   ALL=full\n;\n"), StartsWith("3:1: error"));
  EXPECT_THAT(messages("a=1:\n   ALL=full\n   ;\n"), StartsWith("3:4: warning"));
  EXPECT_EQ(corrected("a=1:\nALL\n; # end\n", {}), "a=1:\nALL\nNONE; # end\n");
  const char* stale = "#------------------,mtu=2\na=1:\nmgid=ff12::1\nALL;\n";
  EXPECT_THAT(messages(stale), AllOf(StartsWith("3:1: error"), HasSubstr("mtu=2")));
  EXPECT_THAT(corrected(stale, {}), HasSubstr("mgid=ff12::1,\n"));
  const char* live = "a=1:\nmgid=ff12::1 # mtu=2\nALL;\n";
  EXPECT_THAT(messages(live), HasSubstr("although it is in a comment"));
  EXPECT_EQ(review(live, {}).groups.begin()->second.mtu, 2U);
}

TEST(PartitionReader, ALineOf48000GuidsIsReadWholeAndWrapped) {
  std::string text = "a=1:";
  for (unsigned n = 1; n <= 48'000; ++n) text += fmt::format("{:#018x},", n);
  text += "SELF; # " + std::string(9000, 'x') + "\n";
  const Review original = review(text, {});
  EXPECT_EQ(original.partitions.at(PKey{1}).members.size(), 48'001U);
  EXPECT_EQ(original.findings.at(0).kind, "long-line");
  const Review wrapped = review(original.edited, {});
  EXPECT_TRUE(wrapped.findings.empty());
  EXPECT_TRUE(same_meaning(original, wrapped));
}

TEST(PartitionReader, HasLimits) {
  EXPECT_THAT(messages("a=1:" + std::string(limits::max_partitions_entries, ',') + ";"),
              HasSubstr("the limit is"));
  std::string text;
  for (std::size_t n = 0; n < 2 * limits::max_partitions_findings; ++n) text += "a=1,rate=1:;\n";
  const Review many = review(text, {});
  EXPECT_EQ(many.errors, 2 * limits::max_partitions_findings);
  EXPECT_EQ(many.findings.size(), limits::max_partitions_findings);
  EXPECT_THAT(many.edited, Not(HasSubstr("rate=1")));
}

TEST(PartitionReader, RunningOutOfPKeysIsAnErrorAsItIsToOpenSm) {
  Subnet full;
  for (std::uint16_t key = 1; key < raw(default_pkey); ++key)
    full.partitions_in_force[PKey{key}] = "old";
  EXPECT_THAT(messages("new:ALL;", full), HasSubstr("no P_Key is left"));
}

TEST(PartitionFix, KeepsItsPromisesOnWhatTheFuzzerFound) {
  for (const char* bytes : {
           "a=1:\nmgid=ff12:x,sl=1",  // a ';' added here would make OpenSM fail
           "\xff\xfez=1:1;",          // UTF-16 of odd length
       }) {
    EXPECT_EQ(broken_promise(bytes), "") << bytes;
  }
}

TEST(PartitionFix, KeepsCommentsAndWhatItCannotCure) {
  EXPECT_EQ(corrected("# top\na=1, rate = 1 ,sl=99,mut=5 : ALL ; # end\nb=2:node1;\n", {}),
            "# top\na=1, rate=2 ,mut=5 : ALL ; # end\nb=2:node1;\n");
}

}  // namespace
}  // namespace osmlash::qos
