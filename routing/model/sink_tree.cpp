#include "routing/model/sink_tree.h"

#include <algorithm>

namespace osmlash {

TreeReader::TreeReader(const SwitchGraph& graph)
    : tree_(graph),
      waiting_children_(graph.switches.size() + 1),
      leaves_first_(graph.switches.size() + 2) {
  // One spare column stands for no_port and for every port past the last.
  for (const Switch& sw : graph.switches) stride_ = std::max(stride_, sw.link_at.size() + 1);
  hops_.resize(graph.switches.size() * stride_);
  for (const Link& link : graph.links) {
    hops_[raw(link.from) * stride_ + raw(link.from_port)] = {link.reverse, link.to};
  }
}

// The loops avoid branches, because which way they would go is close to random.
const SinkTree& TreeReader::read(std::span<const PortNumber> column, SwitchId root) {
  SinkTree& tree = tree_;
  const auto nowhere = static_cast<SwitchId>(column.size());
  tree.root = root;
  std::ranges::fill(waiting_children_, 0);
  waiting_children_[nowhere] = 1;
  std::size_t ends = 0;
  for (const SwitchId sw : tree.via.ids()) {
    const std::size_t port = std::min<std::size_t>(raw(column[raw(sw)]), stride_ - 1);
    const Hop hop = sw == root ? Hop{} : hops_[raw(sw) * stride_ + port];
    tree.via[sw] = hop.via;
    tree.parent[sw] = hop.parent;
    ++waiting_children_[std::min(hop.parent, nowhere)];
    ends += hop.via == no_link ? 1 : 0;
  }
  std::size_t count = 0;
  for (const SwitchId sw : tree.via.ids()) {
    leaves_first_[count] = sw;
    count += waiting_children_[sw] == 0 ? 1 : 0;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const SwitchId parent = std::min(tree.parent[leaves_first_[i]], nowhere);
    leaves_first_[count] = parent;
    count += --waiting_children_[parent] == 0 ? 1 : 0;
  }
  const auto sorted = std::span(leaves_first_).first(count);
  if (ends == 1 && count == column.size()) {
    tree.order.assign(sorted.rbegin(), sorted.rend());
    return tree;
  }

  auto& on_tree = waiting_children_;
  std::ranges::fill(on_tree, 0);
  on_tree[root] = 1;
  tree.order.assign(1, root);
  for (std::size_t left = count; left > 0; --left) {
    const SwitchId sw = sorted[left - 1];
    if (on_tree[std::min(tree.parent[sw], nowhere)] == 0) continue;
    on_tree[sw] = 1;
    tree.order.push_back(sw);
  }
  return tree;
}

void write_column(const SwitchGraph& graph, const SinkTree& tree, Column column) {
  for (const SwitchId sw : tree.via.ids()) {
    if (sw == tree.root) continue;
    column[raw(sw)] = tree.via[sw] == no_link ? no_port : graph.links[tree.via[sw]].to_port;
  }
}

}  // namespace osmlash
