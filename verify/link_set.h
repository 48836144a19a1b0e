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

  static LinkWord of(const Switch& from, LinkId link) {
    const std::size_t number = raw(link) - from.first_link;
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
  bool insert(LinkId link) { return insert(graph_->links[link].from, link); }
  bool insert(SwitchId from, LinkId link) {
    const LinkWord one = LinkWord::of(graph_->switches[from], link);
    std::uint64_t& bits = word(from, one.index);
    return (std::exchange(bits, bits | one.bits) & one.bits) == 0;
  }
  void erase(LinkId link) {
    const SwitchId from = graph_->links[link].from;
    const LinkWord one = LinkWord::of(graph_->switches[from], link);
    word(from, one.index) &= ~one.bits;
  }
  bool contains(SwitchId from, LinkId link) const {
    const LinkWord one = LinkWord::of(graph_->switches[from], link);
    return (word(from, one.index) & one.bits) != 0;
  }
  void clear() { std::ranges::fill(words_, 0); }
  // Calls visit(link of bit 0, bits) for each word of the switch that is not empty.
  template <class Visit>
  void for_each_word(SwitchId from, Visit&& visit) const {
    for (std::size_t i = 0; i < word_count_; ++i) {
      if (word(from, i) != 0) visit(LinkWord{i}.link(graph_->switches[from], 0), word(from, i));
    }
  }

 private:
  const SwitchGraph* graph_;
  std::size_t word_count_;
  std::vector<std::uint64_t> words_;
};

}  // namespace osmlash::verify
