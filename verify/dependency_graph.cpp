#include "verify/dependency_graph.h"

namespace osmlash::verify {

std::vector<std::uint64_t> on_remaining_links(std::span<const std::uint64_t> bits,
                                              const SwitchGraph& before, const SwitchGraph& now) {
  const std::size_t words = link_words(now);
  std::vector<std::uint64_t> kept;
  kept.reserve(bits.size());
  for (; !bits.empty(); bits = bits.subspan(before.links.size() * words)) {
    for (const Link& link : now.links) {
      const Switch& old = before.switches[link.from];
      const auto row = bits.subspan(raw(old.link_at[link.from_port]) * words, words);
      if (old.link_count == now.switches[link.from].link_count) {
        kept.insert(kept.end(), row.begin(), row.end());
        continue;
      }
      const std::size_t first = kept.size();
      kept.resize(first + words);
      for (const LinkId wanted : now.links_from(link.from)) {
        const LinkWord from = LinkWord::of(old, old.link_at[now.links[wanted].from_port]);
        const LinkWord to = LinkWord::of(now.switches[link.from], wanted);
        if ((row[from.index] & from.bits) != 0) kept[first + to.index] |= to.bits;
      }
    }
  }
  return kept;
}

}  // namespace osmlash::verify
