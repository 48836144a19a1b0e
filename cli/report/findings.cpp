// The faults of a routing, in words.
#include <fmt/format.h>

#include <algorithm>

#include "cli/report/document.h"

namespace osmlash {
namespace {

constexpr std::size_t examples_shown = 5;

// The checks run from the narrowest traffic to the widest, so the first says most.
template <class Test>
const TrafficCheck* first_check(const Assessment& routing, Test fails) {
  const auto found = std::ranges::find_if(routing.checks, [&](const TrafficCheck& check) {
    return check.verdict && fails(check, *check.verdict);
  });
  return found == routing.checks.end() ? nullptr : &*found;
}

std::string lost_pairs_of(const TrafficCheck& check, const Verdict& verdict) {
  const bool hosts_only = check.key == "path_sl" || check.key == "sl0";
  return fmt::format("{} {} no route", counted(verdict.lost_pairs, "pair", "pairs"),
                     fmt::format("{} {}", hosts_only ? "of hosts" : "with a switch",
                                 verdict.lost_pairs == 1 ? "has" : "have"));
}

bool same_loop(const std::vector<LoopStep>& a, const std::vector<LoopStep>& b) {
  return std::ranges::is_permutation(
      a, b, [](const LoopStep& x, const LoopStep& y) { return x.link == y.link && x.vl == y.vl; });
}

Row row_of(const Assessment& routing, const LoopStep& step) {
  const Link& link = routing.graph.links[step.link];
  const Labels& labels = routing.labels;
  std::string holder;
  if (step.pair) {
    holder = labels.of(step.pair->source) + " to " + labels.of(step.pair->destination);
  } else if (step.mlid) {
    holder = fmt::format("multicast group {:#x}", raw(*step.mlid));
  }
  return {labels.of(routing.graph.switches[link.from].node),
          std::to_string(raw(link.from_port)),
          labels.of(routing.graph.switches[link.to].node),
          std::to_string(raw(link.to_port)),
          std::to_string(raw(step.vl)),
          holder};
}

void add_losses(const Assessment& routing, std::vector<Section>& sections) {
  const auto* losing = first_check(routing, [](auto&, auto& v) { return v.lost_pairs > 0; });
  if (losing != nullptr && losing->verdict) {
    Section section{"Unreachable pairs",
                    {lost_pairs_of(*losing, *losing->verdict) + ", such as:"},
                    "ll",
                    {{"From", "To"}}};
    if (routing.only_spines_unrouted) {
      section.paragraphs.emplace(
          section.paragraphs.begin(),
          "Every host reaches every host and switch, with no credit loop. OpenSM's ftree and updn "
          "leave spines without routes to each other, which matters only to software on a switch, "
          "such as a subnet manager. Set connect_roots TRUE in opensm.conf to add them.");
    }
    for (const LidPair& pair : losing->verdict->lost_examples) {
      section.rows.push_back({routing.labels.of(pair.source), routing.labels.of(pair.destination)});
    }
    sections.push_back(std::move(section));
  }
  const auto* dropping = first_check(routing, [](auto&, auto& v) { return v.dropped_turns > 0; });
  if (dropping != nullptr && dropping->verdict) {
    sections.push_back(
        {fmt::format("Dropped packets: {}", dropping->risk), dropping->verdict->drop_examples});
  }
}

std::string why_no_host(const Assessment& routing) {
  for (const NodeId id : routing.fabric.nodes.ids()) {
    const Node& node = routing.fabric.nodes[id];
    const auto is_cabled = [](const Port& port) { return port.peer.has_value(); };
    if (node.is_switch() || std::ranges::any_of(node.ports, is_cabled)) continue;
    return fmt::format("there is no host, since adapter {} has no cabled port",
                       routing.labels.of(id));
  }
  return "there is no host";
}

}  // namespace

std::string verdict_of(const Assessment& routing) {
  if (routing.only_spines_unrouted) {
    return fmt::format("Hosts are sound{}: only routes from spine to spine are missing.",
                       routing.not_checked.empty() ? "" : " as far as checked");
  }
  std::vector<std::string> faults;
  if (routing.host_count == 0 && routing.unaddressed.empty())
    faults.push_back(why_no_host(routing));
  const auto* looping =
      first_check(routing, [](auto& check, auto& v) { return check.required && !v.loop.empty(); });
  if (looping != nullptr) {
    faults.push_back(fmt::format("{} can deadlock in a credit loop{}", looping->risk,
                                 routing.path_sls_known ? "" : " if all paths use SL 0"));
  }
  const auto* losing = first_check(routing, [](auto&, auto& v) { return v.lost_pairs > 0; });
  if (losing != nullptr && losing->verdict) {
    faults.push_back(lost_pairs_of(*losing, *losing->verdict));
  }
  if (first_check(routing, [](auto& c, auto& v) { return c.required && v.dropped_turns > 0; })) {
    faults.emplace_back("SL2VL tables drop traffic");
  }
  if (routing.cut_off_pairs > 0) {
    faults.push_back(fmt::format("the fabric is split, and {} pairs of hosts are cut off",
                                 grouped(routing.cut_off_pairs)));
  }
  if (!routing.unaddressed.empty()) {
    faults.push_back(counted(routing.unaddressed.size(), "port has no LID of its own",
                             "ports have no LID of their own"));
  }
  if (!faults.empty()) return fmt::format("Not sound: {}.", fmt::join(faults, "; "));
  if (first_check(routing, [](auto&, auto& v) { return !v.sound(); })) {
    return fmt::format("Sound{} for clients that use the path's SL, but not for clients on SL 0.",
                       routing.not_checked.empty() ? "" : " as far as checked");
  }
  return fmt::format("Sound{}: every pair has a route, and there is no credit loop.",
                     routing.not_checked.empty() ? "" : " as far as checked");
}

// Checks often find the same loop, which is then shown once.
std::vector<Section> describe_loops(const Assessment& routing) {
  std::vector<Section> sections;
  std::vector<const std::vector<LoopStep>*> shown;
  for (const TrafficCheck& check : routing.checks) {
    if (!check.verdict || check.verdict->loop.empty()) continue;
    const std::vector<LoopStep>& loop = check.verdict->loop;
    if (std::ranges::any_of(shown, [&](const auto* other) { return same_loop(*other, loop); })) {
      continue;
    }
    shown.push_back(&loop);
    Section section{fmt::format("Credit loop: {}", check.risk),
                    {"Packets on each link wait for room on the next, and the last for the first."},
                    "lrlrrl",
                    {{"From", "Port", "To", "Port", "VL", "Packets of"}}};
    Mark& mark = section.mark.emplace(Mark{section.title, MarkStyle::Loop, &routing});
    for (const LoopStep& step : loop) {
      section.rows.push_back(row_of(routing, step));
      mark.cables.push_back(port_of(routing, step.link));
      section.picks.push_back({&routing, {mark.cables.back()}});
    }
    sections.push_back(std::move(section));
  }
  return sections;
}

std::vector<Section> describe_findings(const Assessment& routing) {
  std::vector<Section> sections = describe_loops(routing);
  if (routing.islands.size() > 1) sections.push_back(describe_islands(routing));
  add_losses(routing, sections);
  if (!routing.unaddressed.empty()) {
    Section section{"Ports with no LID, or with another port's"};
    for (std::size_t i = 0; i < std::min(examples_shown, routing.unaddressed.size()); ++i) {
      section.paragraphs.push_back(routing.labels.of(routing.unaddressed[i]));
    }
    sections.push_back(std::move(section));
  }
  if (!routing.not_checked.empty()) sections.push_back({"Not checked", routing.not_checked});
  return sections;
}

}  // namespace osmlash
