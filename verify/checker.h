// Judges any set of tables: does every packet arrive, and can buffers wait for each other in a
// circle? It knows nothing of how the tables were made.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fabric/tables.h"

namespace osmlash {

// The packets that a check assumes to be in the fabric at once. A dropped packet goes no further,
// and those of a lost pair are left out. A tree's members are the endpoints on its ports.
struct Traffic {
  bool on_path_sl = true;      // each pair sends on its PathRecord's SL
  bool with_replies = true;    // every request, asked for or not, is answered on its SL
  bool with_switches = true;   // switches are endpoints too, not only hosts
  bool with_multicast = true;  // every tree in the tables carries packets, from every member
  SlSet unasked_sls = 0;       // SLs on which hosts also send to any endpoint, without asking
  SlSet deliberate_drops = 0;  // SLs for which meeting VL15 is no fault
  bool operator==(const Traffic&) const = default;
};

// A buffer of a credit loop. It waits for the next one in the loop.
struct LoopStep {
  LinkId link{};
  Vl vl{};
  std::optional<LidPair> pair;  // packets of this pair hold the buffer while they wait,
  std::optional<Lid> mlid;      // or else packets of this group
};

// Every dependency that this traffic has on some tables, and perhaps more. Only the checker reads
// it.
struct Proof {
  Traffic traffic;
  std::vector<std::uint64_t> dependencies;
  std::array<std::uint16_t, 16> wanted_after{};  // the pairs of VLs that those are for
};

struct Verdict {
  std::uint64_t lost_pairs = 0;  // source endpoint and destination LID, within one island
  std::uint64_t dropped_turns =
      0;  // out-ports where traffic meets VL15 or a VL that is not operated
  std::vector<LidPair> lost_examples;
  std::vector<std::string> drop_examples;
  std::vector<LoopStep> loop;          // empty if there is none
  std::uint16_t vls_used = 0;          // bit n: some traffic is on VL n between two switches
  std::shared_ptr<const Proof> proof;  // if it is sound

  bool sound() const { return lost_pairs == 0 && dropped_turns == 0 && loop.empty(); }
};

// The verdict is the same for any number of threads. A host's port and port 0 of a switch are
// out-ports like any other. One that sends multicast back into its own switch counts as dropping.
// Throws std::invalid_argument if the tables do not have the dimensions of the graph.
Verdict check(const Fabric& fabric, const SwitchGraph& graph, const Tables& tables,
              const Traffic& traffic, unsigned threads = 1);

// As sound as check(). If `earlier` differs only in some forwarding entries, in multicast and in
// cables that are gone since, and was found sound, this follows only what those touch.
Verdict check_again(const RoutedFabric& routed, const Traffic& traffic, const RoutedFabric& earlier,
                    const Verdict& earlier_verdict, unsigned threads = 1);

// One printable line per finding, and a loop link by link, with switch names, ports and VLs.
std::vector<std::string> describe(const Fabric& fabric, const SwitchGraph& graph,
                                  const Verdict& verdict);

}  // namespace osmlash
