// Every limit and default of osmlash. `osmlash limits` prints them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace osmlash::limits {

// What each one means is in the table below.
inline constexpr unsigned max_unicast_lid = 0xbfff;
inline constexpr unsigned max_port = 254;
inline constexpr unsigned max_data_vls = 15;
inline constexpr unsigned max_switches = 10'000;
inline constexpr unsigned max_layers = 8;
inline constexpr double any_sl_max_stretch = 1.01;
inline constexpr std::uint64_t search_steps_per_pass = 200'000'000;
inline constexpr unsigned default_max_threads = 4;
inline constexpr unsigned max_threads = 64;
inline constexpr double rebalance_stretch_gain = 0.01;
inline constexpr double rebalance_drift = 0.2;
inline constexpr unsigned table_send_attempts = 3;
inline constexpr std::size_t max_partitions_bytes = std::size_t{16} << 20;
inline constexpr std::size_t max_topology_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_dump_bytes = std::size_t{8} << 30;
inline constexpr std::size_t max_state_bytes = std::size_t{1} << 30;

struct Entry {
  template <class Number>
  constexpr Entry(std::string_view name, Number value, std::string_view meaning)
      : name(name), value(static_cast<double>(value)), meaning(meaning) {}

  std::string_view name;
  double value;
  std::string_view meaning;
};

inline constexpr std::array all{
    Entry("max_unicast_lid", max_unicast_lid, "the highest unicast LID"),
    Entry("max_port", max_port, "the highest port number of a node"),
    Entry("max_data_vls", max_data_vls, "the highest and the default value of osmlash.max_vls"),
    Entry("max_switches", max_switches, "a subnet with more switches is not routed"),
    Entry("max_layers", max_layers, "the most SLs that a path-sl routing uses"),
    Entry("any_sl_max_stretch", any_sl_max_stretch,
          "clients=auto keeps any-sl up to this mean path length over the shortest"),
    Entry("search_steps_per_pass", search_steps_per_pass,
          "links that one routing pass may visit in cycle searches, beyond four times its size"),
    Entry("default_max_threads", default_max_threads,
          "threads used by default, if there are that many cores"),
    Entry("max_threads", max_threads, "the highest value of osmlash.threads"),
    Entry("rebalance_stretch_gain", rebalance_stretch_gain,
          "a rebalance is advised once repairs have lengthened paths by this share"),
    Entry("rebalance_drift", rebalance_drift,
          "a rebalance is advised once repairs have placed this share of the routes"),
    Entry("table_send_attempts", table_send_attempts,
          "times, at least, that an unanswered SL2VL or arbitration table is sent in one sweep"),
    Entry("max_partitions_bytes", max_partitions_bytes, "a larger partitions.conf is refused"),
    Entry("max_topology_bytes", max_topology_bytes, "a larger topology file is refused"),
    Entry("max_dump_bytes", max_dump_bytes, "a larger routing dump is refused"),
    Entry("max_state_bytes", max_state_bytes, "a larger stored routing is ignored"),
};

}  // namespace osmlash::limits
