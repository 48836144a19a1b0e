#include "routing/jobs/turn_gate.h"

#include <utility>

namespace osmlash {

TurnGate::OpenOrder::OpenOrder(const UsualRoutes& usual, const ChannelOrder& order)
    : network(usual.graph),
      cdg(network, usual.layering.scheme, order),
      lasting(network.turns.size()) {}

TurnGate::TurnGate(const UsualRoutes& usual, std::initializer_list<const ForwardingTables*> laid,
                   const ChannelOrder& order)
    : scheme_(usual.layering.scheme), order_(order) {
  const SwitchGraph& graph = usual.graph;
  for (const Link& link : graph.links) reverse_.push_back(link.reverse);
  if (usual.is_fat_tree) {
    for (const LinkRanks& ranks : order) {
      for (const LinkId reverse : reverse_) ranks_.push_back(ranks[reverse]);
    }
    return;
  }

  open_ = std::make_unique<OpenOrder>(usual, order);
  const auto hold = [&](LinkId first, LinkId second, LayerSet layers) {
    open_->lasting[open_->network.turns.id(first, second)] |= layers;
  };
  for (const Layer layer : LayersIn{scheme_.all()}) {
    usual.layering.escape_trees[layer].for_each_turn(
        graph, [&](LinkId first, LinkId second) { hold(first, second, only(layer)); });
  }
  TreeReader reader(graph);
  TreeDependencies dependencies;
  for (const Endpoint& end : graph.endpoints) {
    const auto layers = usual.layering.pair_layers.with(end.at);
    for (const Lid lid : end.lids()) {
      dependencies.for_each(reader.read(usual.forwarding.toward(lid), end.at), layers, scheme_,
                            hold);
      const ForwardingTables* last = &usual.forwarding;
      for (const ForwardingTables* tables : laid) {
        if (!tables->agrees_on(lid, *std::exchange(last, tables)))
          dependencies.for_each(reader.read(tables->toward(lid), end.at), layers, scheme_, hold);
      }
    }
  }
  open_->network.for_each_turn([&](LinkId first, LinkId second, TurnId turn) {
    open_->cdg.try_add(first, second, open_->lasting[turn]);
  });
  open_->kept = open_->lasting;
}

bool TurnGate::try_take(LinkId in, LinkId out, Layer layer) {
  if (!open_) return ask(in, out, layer) == Answer::Taken;
  return open_->cdg.try_add(reverse_[out], reverse_[in], only(layer));
}

void TurnGate::keep(LinkId in, LinkId out, Layer layer) {
  open_->kept[open_->network.turns.id(reverse_[out], reverse_[in])] |= only(layer);
}

void TurnGate::clean_up() {
  open_->cdg.keep_only(open_->kept);
  open_->kept = open_->lasting;
  open_->cleanup_work += open_->kept.size();
}

}  // namespace osmlash
