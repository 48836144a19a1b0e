// Sets of links as bits, in which each switch's out-links start a word of their own.
#pragma once

#include <algorithm>
#include <utility>

#include "fabric/switch_graph.h"
#include "verify/sl2vl_rows.h"

namespace osmlash::verify {

// Words that hold the out-links of any one switch.
inline std::size_t link_words(const SwitchGraph& graph) {
  std::size_t most = 1;
  for (const Switch& sw : graph.switches) most = std::max<std::size_t>(most, sw.link_count);
  return (most + 63) / 64;
}

// Up to 64 consecutive links out of one switch.
struct LinkWord {
  std::size_t index = 0;  // bit n is the switch's link number 64 * index + n
  std::uint64_t bits = 0;

  static LinkWord of(const SwitchGraph& graph, LinkId link) {
    const std::size_t number = raw(link) - graph.switches[graph.links[link].from].first_link;
    return {number / 64, std::uint64_t{1} << number % 64};
  }
  LinkId link(const Switch& from, std::size_t bit) const {
    return static_cast<LinkId>(from.first_link + 64 * index + bit);
  }
};

class LinkSet {
 public:
  explicit LinkSet(const SwitchGraph& graph)
      : graph_(&graph),
        word_count_(link_words(graph)),
        words_(graph.switches.size() * word_count_) {}

  std::size_t word_count() const { return word_count_; }
  std::uint64_t& word(SwitchId from, std::size_t i) { return words_[raw(from) * word_count_ + i]; }
  std::uint64_t word(SwitchId from, std::size_t i) const {
    return words_[raw(from) * word_count_ + i];
  }

  // Whether it is new.
  bool insert(LinkId link) {
    const LinkWord one = LinkWord::of(*graph_, link);
    std::uint64_t& bits = word(graph_->links[link].from, one.index);
    return (std::exchange(bits, bits | one.bits) & one.bits) == 0;
  }
  void erase(LinkId link) {
    const LinkWord one = LinkWord::of(*graph_, link);
    word(graph_->links[link].from, one.index) &= ~one.bits;
  }
  template <class Visit>
  void for_each_from(SwitchId from, Visit&& visit) const {
    for (std::size_t i = 0; i < word_count_; ++i) {
      const std::size_t first = graph_->switches[from].first_link + 64 * i;
      for_each_in<std::size_t>(word(from, i),
                               [&](std::size_t bit) { visit(static_cast<LinkId>(first + bit)); });
    }
  }

 private:
  const SwitchGraph* graph_;
  std::size_t word_count_;
  std::vector<std::uint64_t> words_;
};

}  // namespace osmlash::verify
