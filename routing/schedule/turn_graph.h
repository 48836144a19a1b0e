// A channel dependency graph that stays acyclic, and from which the turns of an attempt that failed
// can be taken back. Otherwise those would soon bar the turns that are needed.
#pragma once

#include <functional>

#include "routing/cdg/channel_order.h"

namespace osmlash {

class TurnGraph;

// What some graphs have taken during the attempts that are under way.
class TurnJournal {
  friend class TurnGraph;
  friend class Attempt;
  struct Entry {
    TurnGraph* graph;
    Turn turn;
    Layer layer;
    bool is_refusal;
  };
  void take_back(std::size_t mark);

  std::vector<Entry> entries_;
  unsigned attempts_ = 0;
};

// Takes back what the journal's graphs take during its life, unless it succeeds. Attempts nest.
class Attempt {
 public:
  explicit Attempt(TurnJournal* journal);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  bool ends(bool success) { return succeeded_ = success; }

 private:
  TurnJournal* journal_;
  std::size_t mark_ = 0;
  bool succeeded_ = false;
};

class TurnGraph {
 public:
  // Starts with no turn. The nearer the order is to one that suits, the less there is to search.
  TurnGraph(const Network& network, const ChannelOrder& order, TurnJournal& journal);

  LayerSet layers_with(LinkId first, LinkId second) const {
    return taken_[network_.turns.id(first, second)];
  }
  // Stops at the first layer in which the turn would close a cycle.
  bool try_add(LinkId first, LinkId second, LayerSet layers) {
    return (layers & ~layers_with(first, second)) == 0 || search_and_add({first, second}, layers);
  }
  bool try_add(std::span<const Turn> turns, LayerSet layers);
  // Searches may visit this many more links. After that, only turns that need none are taken.
  void allow_steps(std::uint64_t steps) { steps_left_ = steps; }
  ChannelOrder order() const;

 private:
  friend class TurnJournal;
  friend struct TurnRule;
  bool search_and_add(Turn turn, LayerSet layers);

  const Network& network_;
  TurnJournal& journal_;
  TurnLayers taken_;
  TurnLayers refused_;
  std::vector<AcyclicLayer> layers_;
  std::uint64_t steps_left_ = UINT64_MAX;
};

// Whether a dependency may arise in these layers.
struct TurnRule {
  std::function<bool(LinkId first, LinkId second, LayerSet layers)> admits;
  TurnJournal* journal = nullptr;  // if it keeps the turns that it admits

  // Each refers to its argument.
  static TurnRule ascending_in(const ChannelOrder& order);
  static TurnRule fitting_into(TurnGraph& graph);
  static TurnRule within(const TurnGraph& graph);
  // Both keep their turns in the same journal, if in any.
  TurnRule operator&(const TurnRule& other) const;
};

}  // namespace osmlash
