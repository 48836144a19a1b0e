// Every limit and default of osmlash. `osmlash limits` prints them.
#pragma once

#include <array>
#include <chrono>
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
inline constexpr std::uint64_t search_steps_per_pass = 200'000'000;
inline constexpr unsigned default_max_threads = 4;
inline constexpr unsigned max_threads = 64;
inline constexpr unsigned repair_detour = 8;
inline constexpr double rebalance_stretch_gain = 0.01;
inline constexpr double rebalance_drift = 0.2;
inline constexpr double reroute_growth = 0.5;
inline constexpr double boot_growth = 0.1;
inline constexpr double boot_wave_growth = 0.005;
inline constexpr std::chrono::seconds boot_window{900};
inline constexpr std::size_t few_batches_on_trees = 8;
inline constexpr std::size_t few_batches = 32;
inline constexpr std::size_t table_writes_at_once = 8;
inline constexpr std::size_t max_waiting_packets = 20'000;
inline constexpr unsigned table_send_attempts = 3;
inline constexpr unsigned table_retry_sweeps = 10;
inline constexpr std::size_t max_partitions_bytes = std::size_t{16} << 20;
inline constexpr std::size_t max_topology_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_dump_bytes = std::size_t{8} << 30;
inline constexpr std::size_t max_state_bytes = std::size_t{1} << 30;

inline constexpr std::size_t max_partitions_entries = 1'000'000;
inline constexpr std::size_t max_partitions_findings = 100;

inline constexpr unsigned max_lmc = 7;
inline constexpr int max_local_adapters = 1024;
inline constexpr int local_smp_attempts = 3;
inline constexpr std::chrono::milliseconds local_smp_timeout{500};
inline constexpr std::chrono::seconds loopback_poll_period{10};
inline constexpr std::chrono::seconds max_loopback_retry_wait{600};
inline constexpr std::size_t max_lid_record_bytes = std::size_t{1} << 20;

inline constexpr std::chrono::milliseconds file_poll_period{250};
inline constexpr std::chrono::seconds heartbeat_period{10};
inline constexpr std::chrono::seconds max_heartbeat_age{120};
inline constexpr std::size_t max_drain_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_drain_entries = 1000;
inline constexpr std::chrono::seconds default_flap_hold{300};
inline constexpr std::chrono::seconds max_flap_hold{86'400};
inline constexpr unsigned max_flap_doublings = 6;
inline constexpr unsigned flap_memory_holds = 12;
inline constexpr double max_held_share = 0.25;
inline constexpr double allowed_bit_error_rate = 2e-12;
inline constexpr double error_burst = 100;
inline constexpr double errors_per_link_error = 50;
inline constexpr unsigned error_readings = 3;
inline constexpr std::size_t max_waiting_readings = 500'000;
inline constexpr std::size_t max_history_bytes = std::size_t{4} << 20;
inline constexpr std::size_t max_listed_parts = 2000;
inline constexpr std::size_t max_metric_parts = 100;
inline constexpr unsigned max_missed_sweeps = 12;
inline constexpr double max_drain_loss = 0.5;
inline constexpr unsigned max_plans_per_sweep = 6;
inline constexpr std::size_t max_control_callers = 32;
inline constexpr std::size_t max_conf_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_message_bytes = std::size_t{16} << 20;
inline constexpr std::chrono::seconds request_timeout{5};
inline constexpr std::chrono::seconds default_command_wait{120};

inline constexpr std::size_t max_jobs_bytes = std::size_t{4} << 20;
inline constexpr std::size_t max_job_members = 200'000;
inline constexpr std::size_t max_server_name_bytes = 255;

inline constexpr std::size_t max_fabric_ports = std::size_t{4} << 20;
inline constexpr unsigned max_dump_age_gap_seconds = 3600;
inline constexpr std::size_t max_ibdmchk_paths = 50'000'000;

inline constexpr unsigned bandwidth_pairings = 200;
inline constexpr unsigned all_to_all_steps = 200;
inline constexpr unsigned bandwidth_estimate_rounds = 16;
inline constexpr std::size_t max_examples = 8;
inline constexpr std::size_t min_entries_per_check_thread = 100'000;
inline constexpr std::size_t max_check_scratch_bytes = std::size_t{192} << 20;
inline constexpr std::size_t max_loop_searches = 32;

inline constexpr unsigned max_directed_hops = 63;
inline constexpr unsigned default_port_pkeys = 128;
inline constexpr std::size_t max_name_map_bytes = std::size_t{16} << 20;
inline constexpr std::size_t default_weakest_cables = 10;
inline constexpr std::size_t weakest_trial_entries = 50'000'000;
inline constexpr std::size_t live_smps_at_once = 4;
inline constexpr std::size_t live_queries_at_once = 8;
inline constexpr std::size_t live_exact_pairs = 50'000;
inline constexpr std::size_t live_sample_pairs = 5'000;
inline constexpr std::size_t live_fallback_pairs = 2'000'000;
inline constexpr std::size_t max_drawn_links = 20'000;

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
    Entry("search_steps_per_pass", search_steps_per_pass,
          "links that one routing pass may visit in cycle searches, beyond four times its size"),
    Entry("default_max_threads", default_max_threads,
          "threads used by default, if there are that many cores"),
    Entry("max_threads", max_threads, "the highest value of osmlash.threads"),
    Entry("repair_detour", repair_detour,
          "hops by which a repair may lengthen a route before it moves routes that did not break"),
    Entry("rebalance_stretch_gain", rebalance_stretch_gain,
          "a rebalance is advised once repairs have lengthened paths by this share"),
    Entry("rebalance_drift", rebalance_drift,
          "a rebalance is advised once this share of the hosts or cables is new, or of the cables "
          "gone"),
    Entry("reroute_growth", reroute_growth,
          "the fabric is routed anew, unasked, once this share of its hosts or cables is new"),
    Entry("boot_growth", boot_growth,
          "the same soon after opensm starts; it then takes the fabric to be booting"),
    Entry("boot_wave_growth", boot_wave_growth,
          "the same for hosts while it is booting; any new cable is then enough"),
    Entry("boot_window", boot_window.count(),
          "seconds after the start, or the last such wave, at which a boot is over"),
    Entry("few_batches_on_trees", few_batches_on_trees,
          "a rebalance of a fat tree that needs more batches keeps the escape tree in force"),
    Entry("few_batches", few_batches, "the same on any other cabling"),
    Entry("table_writes_at_once", table_writes_at_once,
          "tables that the plugin has on the way to one device"),
    Entry("max_waiting_packets", max_waiting_packets,
          "writes or reads of tables that the plugin prepares at once"),
    Entry("table_send_attempts", table_send_attempts,
          "times that a table goes unanswered before its device is given up for the sweep"),
    Entry("table_retry_sweeps", table_retry_sweeps,
          "sweeps in a row that end in error because a device lacks its tables"),
    Entry("max_partitions_bytes", max_partitions_bytes, "a larger partitions.conf is refused"),
    Entry("max_topology_bytes", max_topology_bytes, "a larger topology file is refused"),
    Entry("max_dump_bytes", max_dump_bytes, "a larger routing dump is refused"),
    Entry("max_state_bytes", max_state_bytes, "a larger stored routing is ignored"),
    Entry("max_partitions_entries", max_partitions_entries,
          "a partitions.conf with more lines, commas and semicolons in all is refused"),
    Entry("max_partitions_findings", max_partitions_findings,
          "findings of one kind that are listed; the rest are counted and repaired"),
    Entry("max_lmc", max_lmc, "the highest LMC: a port then has 128 LIDs"),
    Entry("max_local_adapters", max_local_adapters,
          "local adapters that are looked at, virtual functions included"),
    Entry("local_smp_attempts", local_smp_attempts, "times that a packet is sent to a local port"),
    Entry("local_smp_timeout", local_smp_timeout.count(),
          "milliseconds that a local port has to answer"),
    Entry("loopback_poll_period", loopback_poll_period.count(),
          "seconds between the plugin's looks at local ports, unless sweep_interval is shorter"),
    Entry("max_loopback_retry_wait", max_loopback_retry_wait.count(),
          "seconds up to which the wait doubles before a failed port is tried again"),
    Entry("max_lid_record_bytes", max_lid_record_bytes,
          "a larger record of loopback LIDs is ignored"),
    Entry("file_poll_period", file_poll_period.count(),
          "milliseconds between the plugin's looks at the files that it watches"),
    Entry("heartbeat_period", heartbeat_period.count(),
          "seconds between heartbeats in the status files, unless sweep_interval is shorter"),
    Entry("max_heartbeat_age", max_heartbeat_age.count(),
          "seconds without a heartbeat after which an opensm counts as dead or stuck"),
    Entry("max_drain_bytes", max_drain_bytes, "a larger drain file is refused"),
    Entry("max_drain_entries", max_drain_entries, "a drain file with more entries is refused"),
    Entry("default_flap_hold", default_flap_hold.count(),
          "the default of osmlash.flap_hold, in seconds"),
    Entry("max_flap_hold", max_flap_hold.count(), "the highest value of osmlash.flap_hold"),
    Entry("max_flap_doublings", max_flap_doublings, "times that further flaps double a hold"),
    Entry("flap_memory_holds", flap_memory_holds,
          "a cable's flaps are forgotten once it has worked for this many times osmlash.flap_hold"),
    Entry("max_held_share", max_held_share,
          "holds take at most this share of a switch's cables, or one; flapping ones aside"),
    Entry("allowed_bit_error_rate", allowed_bit_error_rate,
          "errors for each bit that a port may have; twice what IBA allows"),
    Entry("error_burst", error_burst, "errors beyond that rate at which a port is reported"),
    Entry("errors_per_link_error", errors_per_link_error,
          "errors that a link recovery, an integrity error or an overrun counts as"),
    Entry("error_readings", error_readings,
          "bad readings after which a cable is held; clean ones after which it counts as mended"),
    Entry("max_waiting_readings", max_waiting_readings,
          "readings of counters that may wait for the plugin; further ones are dropped"),
    Entry("max_history_bytes", max_history_bytes,
          "a history file of this size is set aside, in place of the one before"),
    Entry("max_listed_parts", max_listed_parts, "entries in one list of the status"),
    Entry("max_metric_parts", max_metric_parts, "parts in one state that the metrics name"),
    Entry("max_missed_sweeps", max_missed_sweeps,
          "heartbeat periods that a sweep may wait for a silent opensm before the status says so"),
    Entry("max_drain_loss", max_drain_loss,
          "a drain that costs the fabric or a job more of its speed needs --force"),
    Entry("max_plans_per_sweep", max_plans_per_sweep,
          "times that one sweep routes around devices that do not take their tables"),
    Entry("max_control_callers", max_control_callers,
          "commands that the plugin waits for at once; the oldest is dropped for a new one"),
    Entry("max_conf_bytes", max_conf_bytes, "a larger opensm.conf is not read again"),
    Entry("max_message_bytes", max_message_bytes,
          "a larger status file, or message between the command and the plugin, is refused"),
    Entry("request_timeout", request_timeout.count(),
          "seconds that the plugin waits for a command to send or to read"),
    Entry("default_command_wait", default_command_wait.count(),
          "seconds that drain, undrain, release and rebalance wait for opensm by default"),
    Entry("max_jobs_bytes", max_jobs_bytes, "a larger jobs file is refused"),
    Entry("max_job_members", max_job_members,
          "a jobs file whose lines stand for more servers, or more ports, in all is refused"),
    Entry("max_server_name_bytes", max_server_name_bytes,
          "a jobs file with a longer server name is refused"),
    Entry("max_fabric_ports", max_fabric_ports,
          "a file that describes more ports, cabled or not, is refused"),
    Entry("max_dump_age_gap_seconds", max_dump_age_gap_seconds,
          "forwarding tables dumped this much earlier than the cabling are reported as old"),
    Entry("max_ibdmchk_paths", max_ibdmchk_paths,
          "ibdmchk's file of path SLs is left out above this many pairs"),
    Entry("bandwidth_pairings", bandwidth_pairings,
          "random pairings of the hosts over which bandwidth is averaged"),
    Entry("all_to_all_steps", all_to_all_steps,
          "random steps of an all-to-all over which its figures are averaged"),
    Entry("bandwidth_estimate_rounds", bandwidth_estimate_rounds,
          "pairings, and steps, by which routing chooses between two sets of tables"),
    Entry("max_examples", max_examples,
          "lost pairs, and places that drop packets, that a verdict names"),
    Entry("min_entries_per_check_thread", min_entries_per_check_thread,
          "forwarding entries for which the checker starts a thread"),
    Entry("max_check_scratch_bytes", max_check_scratch_bytes,
          "the checker starts no more threads than fit in this much memory"),
    Entry("max_loop_searches", max_loop_searches,
          "buffers from which the checker looks for a shorter credit loop"),
    Entry("max_directed_hops", max_directed_hops,
          "links over which a subnet manager can find a node"),
    Entry("default_port_pkeys", default_port_pkeys,
          "P_Keys that check-partitions takes an adapter's port to hold"),
    Entry("max_name_map_bytes", max_name_map_bytes,
          "a larger node name map or file of GUIDs is refused"),
    Entry("default_weakest_cables", default_weakest_cables,
          "cables that route --weakest lists by default"),
    Entry("weakest_trial_entries", weakest_trial_entries,
          "route --weakest tries as many cables as fit into this many forwarding entries"),
    Entry("live_smps_at_once", live_smps_at_once,
          "requests to switches that a live scan has on the way at once"),
    Entry("live_queries_at_once", live_queries_at_once,
          "requests to the SA that a live scan has on the way at once"),
    Entry("live_exact_pairs", live_exact_pairs,
          "a live scan asks the SA about every pair of LIDs up to this many"),
    Entry("live_sample_pairs", live_sample_pairs,
          "above that it takes a short cut, and confirms it on this many random pairs"),
    Entry("live_fallback_pairs", live_fallback_pairs,
          "if that fails it asks about every pair, but above this many only with --all-paths"),
    Entry("max_drawn_links", max_drawn_links,
          "a page draws the links of at most this many pairs of switches, the busiest ones"),
};

}  // namespace osmlash::limits
