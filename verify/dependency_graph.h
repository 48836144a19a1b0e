// The channel dependency graph of Dally and Seitz. A packet holds one channel while it wants the
// next, which makes the first depend on the second. A cycle of dependencies is a credit loop.
//
// For each pair of VLs that can follow each other there is a matrix of bits, with a row for each
// held link and a column for each link out of the switch that it leads to.
#pragma once

#include <atomic>
#include <functional>

#include "verify/channels.h"
#include "verify/link_set.h"

namespace osmlash::verify {

class DependencyGraph {
 public:
  // `known` are the bits() of one with the same links and channels.
  DependencyGraph(const SwitchGraph& graph, const Channels& channels,
                  std::span<const std::uint64_t> known = {})
      : graph_(graph),
        channels_(channels),
        word_count_(link_words(graph)),
        words_(known.begin(), known.end()) {
    std::size_t size = 0;
    for (const Vl held : IdRange<Vl>(0, raw(drop_vl))) {
      for_each_in<Vl>(wanted_after(held), [&](Vl wanted) {
        matrix_at_[raw(held)][raw(wanted)] = size;
        size += graph.links.size() * word_count_;
      });
    }
    words_.resize(size);
  }

  std::vector<std::uint64_t> bits() && { return std::move(words_); }
  const SwitchGraph& switch_graph() const { return graph_; }
  VlSet wanted_after(Vl held) const { return channels_.wanted_after(held); }

  // Adds those links among `candidates` that select(the ones not yet known) returns. Several
  // threads may add at once. The held link is named by its reverse, which keeps the rows of one
  // switch together.
  template <class Select>
  void add(LinkId reverse, Vl held, Vl wanted, LinkWord candidates, Select&& select) {
    const std::atomic_ref word(words_[row(reverse, held, wanted) + candidates.index]);
    const std::uint64_t unknown = candidates.bits & ~word.load(std::memory_order_relaxed);
    if (unknown == 0) return;
    if (const std::uint64_t found = select(unknown))
      word.fetch_or(found, std::memory_order_relaxed);
  }
  void add(Channel held, Channel wanted) {
    if ((wanted_after(held.vl) & bit_of(wanted.vl)) == 0) return;
    const Link& link = graph_.links[held.link];
    add(link.reverse, held.vl, wanted.vl, LinkWord::of(graph_.switches[link.to], wanted.link),
        std::identity{});
  }

  // The links on whose VL `wanted` the channel depends.
  std::span<const std::uint64_t> links_wanted(Channel held, Vl wanted) const {
    return {&words_[row(graph_.links[held.link].reverse, held.vl, wanted)], word_count_};
  }
  // Whether it depends on more than it does in these bits().
  bool has_grown(Channel held, std::span<const std::uint64_t> known) const {
    bool grown = false;
    for_each_in<Vl>(wanted_after(held.vl), [&](Vl wanted) {
      const std::size_t first = row(graph_.links[held.link].reverse, held.vl, wanted);
      for (std::size_t i = first; i < first + word_count_; ++i) grown |= words_[i] != known[i];
    });
    return grown;
  }

 private:
  std::size_t row(LinkId reverse, Vl held, Vl wanted) const {
    return matrix_at_[raw(held)][raw(wanted)] + raw(reverse) * word_count_;
  }

  const SwitchGraph& graph_;
  const Channels& channels_;
  std::size_t word_count_;
  std::array<std::array<std::size_t, 16>, 16> matrix_at_{};
  std::vector<std::uint64_t> words_;
};

// The bits() of a graph, for one with the same switches, link_words() and VLs that lacks some
// cables.
std::vector<std::uint64_t> on_remaining_links(std::span<const std::uint64_t> bits,
                                              const SwitchGraph& before, const SwitchGraph& now);

}  // namespace osmlash::verify
