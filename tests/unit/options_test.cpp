#include "base/options.h"

#include <gmock/gmock.h>

namespace osmlash {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Options, TakesOurWordsAndLeavesOtherPlugins) {
  const auto parsed = parse_options("--port 8 osmlash.max_vls=2\tosmlash.clients=any-sl max_vls=9");
  EXPECT_EQ(parsed.options.max_vls, 2U);
  EXPECT_EQ(parsed.options.clients, Clients::AnySl);
  EXPECT_TRUE(parsed.complaints.empty());
}

TEST(Options, NamesEachBadWordAndKeepsTheDefault) {
  const auto parsed = parse_options("osmlash.max_vls=0 osmlash.lopback=off osmlash.clients");
  EXPECT_EQ(parsed.options.max_vls, Options{}.max_vls);
  EXPECT_TRUE(parsed.options.loopback);
  EXPECT_THAT(parsed.complaints, ElementsAre(HasSubstr("1 to 15"), HasSubstr("osmlash.lopback=off"),
                                             HasSubstr("any-sl, path-sl")));
}

TEST(Options, ABadValueKeepsTheOneInForce) {
  const auto old = parse_options("osmlash.drain=/etc/drain osmlash.max_vls=2");
  const auto parsed = parse_options("osmlash.drain=drain", old.values);
  EXPECT_EQ(parsed.options.drain, "/etc/drain");
  EXPECT_EQ(parsed.options.max_vls, Options{}.max_vls);
  EXPECT_THAT(parsed.complaints, ElementsAre(HasSubstr("absolute path")));
}

TEST(Options, AreFoundInOpenSmsFileAsItReadsThem) {
  EXPECT_EQ(plugin_options_in("event_plugin_options old\r\n event_plugin_name a osmlash\r\n"
                              "event_plugin_options\t\"a b\" # c\r\n#event_plugin_options d"),
            "a b");
  EXPECT_EQ(plugin_options_in("event_plugin_name osmlash"), "");
  EXPECT_EQ(plugin_options_in("#event_plugin_name osmlash\nevent_plugin_options a"), std::nullopt);
}

}  // namespace
}  // namespace osmlash
