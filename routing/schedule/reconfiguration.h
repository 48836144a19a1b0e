// The moves that need the turns of all LIDs: those of the present tables, and the goal's. One set
// of turns "goes with" another if the two close no cycle together.
#pragma once

#include "routing/schedule/intermediate.h"

namespace osmlash {

enum class OldLoops : std::uint8_t {
  Reroute,  // onto turns that are in use already, where that can be
  Withdraw
};

class Reconfiguration {
 public:
  // The escape trees of `during` are the cables that multicast has meanwhile.
  Reconfiguration(PartialSchedule& schedule, Layering during, const Routing& goal,
                  unsigned threads);

  const Layering& during() const { return during_; }
  // How many times all tables have been read, as a measure of work.
  std::size_t passes() const { return passes_; }

  // All but this need tables that cannot loop. Without entries in the goal, nothing else may
  // follow.
  void break_loops(OldLoops how);
  bool clear_dead_entries();
  // Starts again from there, with multicast on these cables.
  void roll_back(const PartialSchedule::Checkpoint& point, std::vector<EscapeTree> multicast);

  // Goes straight to the goal, if that has an order in common with the present tables.
  bool try_finish();
  // Writes whichever of the goal's entries fit beside the present ones. Says whether any did.
  bool write_what_fits();
  bool has_arrived() const { return schedule_.differing_from(goal_.forwarding).empty(); }
  void withdraw_and_finish();

  // Moves to an intermediate routing that goes with the goal; with AllOrNone, only if every LID
  // can. Cannot fail if `model` spans the graph and goes with both the present tables and the goal.
  struct Clashes {
    std::size_t before;
    bool are_gone;
  };
  Clashes move_toward_goal(const EscapeTree& model, Moving moving);
  // `tree` goes with the present tables, and with `next`. Afterwards those go with `next` too. It
  // can fail only if `tree` is a forest.
  bool try_make_room(const EscapeTree& tree, const EscapeTree& next);

  // A spanning tree that goes with the present tables.
  std::optional<EscapeTree> fitting_tree(const EscapeTree& model);
  // One that goes with `tree`, and is fewer such steps from one that goes with the goal.
  EscapeTree tree_after(const EscapeTree& tree);

 private:
  void collect_turns();
  TurnGraph graph_of(const TurnLayers& turns, const ChannelOrder& start);
  TurnGraph present_graph() { return graph_of(present_.layers, order_.value()); }
  TurnGraph goal_graph() { return graph_of(wanted_, goal_.order); }
  void add_present_turns(TurnGraph& turns) const;
  std::vector<DestinationLid> clashing_with(const TurnGraph& turns) const;
  void move_to(const Intermediate& between, TurnGraph& present);

  EscapeTree::Admit admitted_by(std::vector<TurnGraph*> graphs);
  std::optional<EscapeTree> find_tree(const EscapeTree& model, bool avoid,
                                      const std::vector<TurnGraph*>& graphs);
  bool try_span(EscapeTree& tree, const EscapeTree& model, const EscapeTree::Admit& admit) const;

  PartialSchedule& schedule_;
  const SwitchGraph& graph_;
  const Network network_;
  Layering during_;
  const Routing& goal_;
  TurnLayers wanted_;
  TurnUse present_;                    // with multicast's
  std::optional<ChannelOrder> order_;  // of those, unless they loop
  TurnJournal journal_;
  std::size_t passes_ = 0;
};

}  // namespace osmlash
