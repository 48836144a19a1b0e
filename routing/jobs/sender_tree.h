// The paths of one receiver's bundles. They form a tree, since a switch has one entry for a LID.
#pragma once

#include "routing/jobs/link_prices.h"

namespace osmlash {

using Path = std::vector<LinkId>;

class SenderTree {
 public:
  struct Branch {
    LinkId link = no_link;
    SwitchId next{};
    std::uint32_t bundles = 0;  // 0: the switch is off the tree, and free to take any link
  };

  explicit SenderTree(const SwitchGraph& graph) : graph_(graph), branches_(graph.switches.size()) {}

  const Branch& at(SwitchId sw) const { return branches_[sw]; }
  SwitchId root() const { return root_; }

  // Enough for for_each_link, but it counts no bundle.
  void view(const Receiver& to) {
    root_ = to.root;
    for (const LinkId link : to.tree) point(link);
  }
  template <class Visit>
  void for_each_link(const Bundle& bundle, Visit visit) const {
    for (SwitchId sw = bundle.from; sw != root_; sw = branches_[sw].next) visit(branches_[sw].link);
  }

  // Calls visit(bundle, link) for each link of each bundle's path.
  template <class Visit>
  void for_each_hop(const JobTraffic& traffic, const Communicator& communicator, Visit visit) {
    for (const Receiver& to : communicator.receivers) {
      view(to);
      for (const Bundle& bundle : traffic.laid_bundles(to)) {
        for_each_link(bundle, [&](LinkId link) { visit(bundle, link); });
      }
    }
  }

  void open(const Receiver& to, std::span<const Bundle> bundles) {
    view(to);
    for (const Bundle& bundle : bundles) count(bundle, 1);
  }
  // Writes the tree to the receiver, and leaves this one empty.
  void close(Receiver& to, std::span<const Bundle> bundles) {
    to.tree.clear();
    for (const Bundle& bundle : bundles) {
      for (SwitchId sw = bundle.from; branches_[sw].bundles != 0; sw = branches_[sw].next) {
        to.tree.push_back(branches_[sw].link);
        branches_[sw].bundles = 0;
      }
    }
  }

  // Gives back the bundle's path.
  void lift(const Bundle& bundle, LinkPrices& prices, Path& path) {
    path.clear();
    for_each_link(bundle, [&](LinkId link) { path.push_back(link); });
    count(bundle, -1);
    load(bundle, path, prices, -1);
  }
  // The path follows the tree from where it meets it.
  void lay(const Bundle& bundle, LinkPrices& prices, const Path& path) {
    for (const LinkId link : path) point(link);
    count(bundle, 1);
    load(bundle, path, prices, 1);
  }

 private:
  void point(LinkId id) {
    const Link& link = graph_.links[id];
    branches_[link.from].link = id;
    branches_[link.from].next = link.to;
  }
  void count(const Bundle& bundle, int change) {
    for (SwitchId sw = bundle.from; sw != root_; sw = branches_[sw].next) {
      branches_[sw].bundles += static_cast<std::uint32_t>(change);
    }
  }
  static void load(const Bundle& bundle, const Path& path, LinkPrices& prices, float sign) {
    for (const LinkId link : path) {
      prices.add_load(bundle, link, sign);
      prices.add_own(bundle, link, sign);
    }
  }

  const SwitchGraph& graph_;
  SwitchId root_{};
  IdVector<SwitchId, Branch> branches_;
};

}  // namespace osmlash
