#include "routing/cdg/acyclic_layer.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace osmlash {
namespace {

// Ranks start this far apart, so that links can be moved between others many times.
constexpr std::int64_t rank_gap = std::int64_t{1} << 36;

}  // namespace

AcyclicLayer::AcyclicLayer(const SwitchGraph& graph, LinkRanks ranks)
    : graph_(&graph), ranks_(std::move(ranks)), found_by_(graph.links.size()) {
  for (const Switch& sw : graph.switches) {
    words_ = std::max<std::size_t>(words_, (sw.link_count + 63) / 64);
  }
  for (Side* side : {&forward_, &backward_}) {
    side->neighbours.resize(graph.links.size() * words_);
    side->seen.resize(graph.switches.size() * words_);
  }
  spread_ranks();
}

bool AcyclicLayer::add(LinkId first, LinkId second) {
  if (!ascends(first, second) && !make_ascend(first, second)) return false;
  set_bit(forward_.neighbours, first, second, true);
  set_bit(backward_.neighbours, second, graph_->links[first].reverse, true);
  return true;
}

void AcyclicLayer::remove(LinkId first, LinkId second) {
  set_bit(forward_.neighbours, first, second, false);
  set_bit(backward_.neighbours, second, graph_->links[first].reverse, false);
}

void AcyclicLayer::clear() {
  std::ranges::fill(forward_.neighbours, 0);
  std::ranges::fill(backward_.neighbours, 0);
}

void AcyclicLayer::set_bit(std::vector<std::uint64_t>& rows, LinkId row, LinkId column,
                           bool value) const {
  const std::uint32_t bit = raw(column) - graph_->switches[graph_->links[column].from].first_link;
  std::uint64_t& word = rows[raw(row) * words_ + bit / 64];
  const std::uint64_t mask = std::uint64_t{1} << bit % 64;
  word = value ? word | mask : word & ~mask;
}

void AcyclicLayer::start(Side& side, LinkId link, std::int64_t fence) {
  for (const LinkId old : side.found) found_by_[old] = 0;
  for (const SwitchId sw : side.touched) {
    for (std::size_t word = 0; word < words_; ++word) side.seen[raw(sw) * words_ + word] = 0;
  }
  side.touched.clear();
  side.found.assign(1, link);
  side.expanded = 0;
  side.fence = fence;
}

// Follows the turns of the next link in the queue. Returns false on meeting the other search.
template <bool Forward>
bool AcyclicLayer::expand(std::int64_t bound) {
  constexpr std::uint8_t ours = Forward ? 1 : 2;
  Side& side = Forward ? forward_ : backward_;
  const LinkId link = side.found[side.expanded++];
  const SwitchId at = Forward ? graph_->links[link].to : graph_->links[link].from;
  for (std::size_t word = 0; word < words_; ++word) {
    std::uint64_t& seen = side.seen[raw(at) * words_ + word];
    std::uint64_t bits = side.neighbours[raw(link) * words_ + word] & ~seen;
    if (bits == 0) continue;
    if (seen == 0) side.touched.push_back(at);
    seen |= bits;
    const std::size_t base = graph_->switches[at].first_link + word * 64;
    for (; bits != 0; bits &= bits - 1) {
      auto next = static_cast<LinkId>(base + static_cast<unsigned>(std::countr_zero(bits)));
      if (!Forward) next = graph_->links[next].reverse;
      const std::int64_t rank = ranks_[next];
      if (Forward ? rank > bound : rank < bound) {
        side.fence = Forward ? std::min(side.fence, rank) : std::max(side.fence, rank);
      } else if (found_by_[next] == 0) {
        found_by_[next] = ours;
        side.found.push_back(next);
      } else if (found_by_[next] != ours) {
        return false;
      }
    }
  }
  return true;
}

bool AcyclicLayer::make_ascend(LinkId first, LinkId second) {
  for (;; spread_ranks()) {
    const std::int64_t high = ranks_[first];
    const std::int64_t low = ranks_[second];
    start(forward_, second, high + rank_gap);
    start(backward_, first, low - rank_gap);
    found_by_[second] = 1;
    found_by_[first] = 2;
    const auto open = [](const Side& side) { return side.expanded < side.found.size(); };
    bool apart = true;
    while (apart && open(forward_) && open(backward_)) {
      apart =
          forward_.found.size() <= backward_.found.size() ? expand<true>(high) : expand<false>(low);
    }
    steps_ += forward_.found.size() + backward_.found.size();
    if (!apart) return false;

    const bool move_up = !open(forward_);
    std::vector<LinkId>& moved = move_up ? forward_.found : backward_.found;
    const std::int64_t floor = move_up ? high : backward_.fence;
    const std::int64_t ceiling = move_up ? forward_.fence : low;
    if (ceiling - floor > std::ssize(moved)) {
      rerank(moved, floor, ceiling);
      return true;
    }
  }
}

// Places the links, in their present order, strictly between two ranks.
void AcyclicLayer::rerank(std::vector<LinkId>& links, std::int64_t low, std::int64_t high) {
  std::ranges::sort(links, {}, [&](LinkId link) { return std::pair(ranks_[link], link); });
  const std::int64_t step = (high - low) / (std::ssize(links) + 1);
  for (const LinkId link : links) ranks_[link] = low += step;
}

void AcyclicLayer::spread_ranks() {
  std::vector<LinkId> all;
  all.reserve(ranks_.size());
  for (const LinkId link : ranks_.ids()) all.push_back(link);
  rerank(all, 0, rank_gap * (std::ssize(all) + 1));
  steps_ += all.size();
}

}  // namespace osmlash
