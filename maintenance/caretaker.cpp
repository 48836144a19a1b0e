#include "maintenance/caretaker.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "fabric/slow_cables.h"

namespace osmlash {
namespace {

std::optional<PortRef> port_at(const Fabric& fabric, Place place) {
  const auto node = std::ranges::find(fabric.nodes, place.node, &Node::guid);
  if (node == fabric.nodes.end() || raw(place.port) >= node->ports.size()) return std::nullopt;
  return PortRef{static_cast<NodeId>(node - fabric.nodes.begin()), place.port};
}

std::int64_t seconds_since_1970(Caretaker::Time time) {
  using namespace std::chrono;
  const auto then = system_clock::now() + (time - steady_clock::now());
  return ceil<seconds>(then.time_since_epoch()).count();
}

}  // namespace

void Caretaker::observe(const Fabric& fabric, Time now, std::chrono::seconds first_hold) {
  const std::vector<Happening> news = inventory_.observe(fabric);
  damper_.observe(news, now, first_hold);
  news_.insert(news_.end(), news.begin(), news.end());
}

void Caretaker::read_drains(const std::string& file, std::string_view text,
                            const std::string& problem) {
  upkeep_.drain_file = file;
  upkeep_.drain_file_problem = problem;
  try {
    if (problem.empty()) entries_ = parse_drain_file(text, file);
  } catch (const std::runtime_error& fault) {
    upkeep_.drain_file_problem = fault.what();
  }
}

std::vector<PortRef> Caretaker::decide(const Fabric& fabric, std::span<const PortRef> unhealthy,
                                       Guid manager_port) {
  upkeep_.drains =
      judge_drains(fabric, entries_.empty() ? Fabric{} : remembered(), entries_, manager_port);
  // Whoever works on a drained cable may plug it in and out as often as they like.
  for (const Drain& drain : upkeep_.drains) {
    if (!drain.part || !drain.part->is_cable() || drain.is_faulty()) continue;
    damper_.release(drain.part->near.place);
  }
  list_down();

  upkeep_.held.clear();
  std::vector<PortRef> suspects;
  for (const FlapDamper::Hold& hold : damper_.holds()) {
    const auto at = port_at(fabric, hold.cable.near.place);
    if (!at) continue;
    suspects.push_back(*at);
    upkeep_.held.push_back(
        {hold.cable, false, hold.failures, hold.length.count(), seconds_since_1970(hold.until)});
  }
  for (const PortRef at : unhealthy) {
    suspects.push_back(at);
    upkeep_.held.push_back({part_at(fabric, at)});
  }
  std::vector<PortRef> avoided = cables_to_avoid(fabric, upkeep_.drains, suspects);
  const std::set<PortRef> ends(avoided.begin(), avoided.end());
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const PortRef at = suspects[i];
    upkeep_.held[i].is_needed =
        !ends.contains(at) && !ends.contains(fabric.port(at).peer.value_or(at));
  }
  return avoided;
}

void Caretaker::note_routing(const Fabric& fabric, const SwitchGraph& graph,
                             std::uint64_t entries_moved) {
  upkeep_.entries_moved += entries_moved;
  upkeep_.slow.clear();
  for (const SlowCable& slow : find_slow_cables(fabric, graph)) {
    upkeep_.slow.push_back({part_at(fabric, slow.from), rate_name_of(fabric.port(slow.from)),
                            rate_name_of(fabric.port(slow.usual))});
  }
}

void Caretaker::recall(const Fabric& earlier) {
  inventory_.recall(earlier);
  list_down();
}

std::vector<Remark> Caretaker::take_remarks() {
  std::vector<Remark> remarks = remarks_on(news_, remarked_, upkeep_);
  remarked_ = upkeep_;
  news_.clear();
  return remarks;
}

Caretaker::Time Caretaker::next_release() const {
  Time first = Time::max();
  for (const FlapDamper::Hold& hold : damper_.holds()) first = std::min(first, hold.until);
  return first;
}

std::vector<std::string> Caretaker::release(std::optional<Place> place) {
  std::vector<std::string> sentences;
  for (const FlapDamper::Hold& hold : damper_.holds()) {
    if (place && !hold.cable.touches(*place)) continue;
    damper_.release(hold.cable.near.place);
    sentences.push_back(describe(hold.cable) + " is released");
  }
  for (const Part& part : upkeep_.down) {
    if (place && !part.touches(*place)) continue;
    inventory_.forget(part);
    damper_.release(part.near.place);
    sentences.push_back(describe(part) + " no longer counts as down");
  }
  list_down();
  return sentences;
}

void Caretaker::list_down() {
  upkeep_.down = inventory_.down();
  std::erase_if(upkeep_.down, [&](const Part& part) {
    return std::ranges::any_of(upkeep_.drains, [&](const Drain& drain) {
      return drain.part && !drain.is_faulty() && part.touches(drain.part->near.place);
    });
  });
}

}  // namespace osmlash
