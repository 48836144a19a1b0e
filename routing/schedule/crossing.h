// The moves of a journey that need the turns of all LIDs: those of the present tables, and the
// goal's.
#pragma once

#include "routing/schedule/bridge.h"

namespace osmlash {

enum class OldLoops : std::uint8_t {
  Reroute,  // onto turns that are in use already, where that can be
  Withdraw
};

class Crossing {
 public:
  // The escape trees of `during` are the cables that multicast has meanwhile.
  Crossing(Journey& journey, Layering during, const Routing& goal, unsigned threads);

  const Layering& during() const { return during_; }
  // How many times all tables have been read, as a measure of work.
  std::size_t looks() const { return looks_; }

  // All but this need tables that cannot loop. Without entries in the goal, nothing else may
  // follow.
  void break_loops(OldLoops how);
  bool clear_dead_entries();
  // Starts again from there, with multicast on these cables.
  void return_to(const Journey::Place& place, std::vector<EscapeTree> multicast);

  // Goes straight to the goal, if that has an order in common with the present tables.
  bool try_finish();
  // Writes whichever of the goal's entries fit beside the present ones. Says whether any did.
  bool edge_forward();
  bool has_arrived() const { return journey_.differing_from(goal_.forwarding).empty(); }
  void withdraw_and_finish();

  // Crosses a bridge that goes with the goal, or with AllOrNone none if some LID finds no way.
  // Cannot fail if `model` spans the graph and goes with both the present tables and the goal.
  struct Clashes {
    std::size_t before;
    bool are_gone;
  };
  Clashes cross_toward_goal(const EscapeTree& model, Moving moving);
  // `tree` goes with the present tables, and with `next`. Afterwards those go with `next` too.
  bool try_make_room(const EscapeTree& tree, const EscapeTree& next);

  // A spanning tree that goes with the present tables.
  std::optional<EscapeTree> fitting_tree(const EscapeTree& model);
  // One that goes with `tree`, and is fewer such steps from one that goes with the goal.
  EscapeTree tree_after(const EscapeTree& tree);

 private:
  void look_around();
  TurnGraph graph_of(const TurnLayers& turns, const ChannelOrder& start);
  TurnGraph present_graph() { return graph_of(present_.layers, order_.value()); }
  TurnGraph goal_graph() { return graph_of(wanted_, goal_.order); }
  void add_present_turns(TurnGraph& turns) const;
  std::vector<Addressee> clashing_with(const TurnGraph& turns) const;
  void cross(const Bridge& bridge, TurnGraph& present);

  EscapeTree::Admit admitted_by(std::vector<TurnGraph*> graphs);
  std::optional<EscapeTree> find_tree(const EscapeTree& model, bool avoid,
                                      const std::vector<TurnGraph*>& graphs);
  bool try_span(EscapeTree& tree, const EscapeTree& model, const EscapeTree::Admit& admit) const;

  Journey& journey_;
  const SwitchGraph& graph_;
  const Network network_;
  Layering during_;
  const Routing& goal_;
  TurnLayers wanted_;
  TurnUse present_;                    // with multicast's
  std::optional<ChannelOrder> order_;  // of those, unless they loop
  TurnJournal journal_;
  std::size_t looks_ = 0;
};

}  // namespace osmlash
