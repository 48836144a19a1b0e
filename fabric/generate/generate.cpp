#include "fabric/generate/generate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <unordered_set>

#include "base/limits.h"
#include "fabric/generate/shapes.h"

namespace osmlash {
namespace {

struct Recipe {
  std::string kind;
  std::vector<std::size_t> sizes;
  std::size_t hosts = 4;
  std::size_t aggregation = 0;
  std::size_t trunk = 1;
  std::size_t dead = 0;
  std::size_t tangle = 0;
  std::size_t lids = 1;
  std::size_t lmc = 0;
  std::size_t seed = 1;
  std::size_t rails = 1;
  double cut = 0;
  double off = 0;
};

template <class Number>
Number parse_number(std::string_view text, Number least, Number most, std::string_view word) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= least && value <= most) return value;
  throw std::invalid_argument(
      fmt::format("{}: \"{}\" is not a number from {} to {}", word, text, least, most));
}

void parse_setting(std::string_view word, Recipe& recipe) {
  struct Key {
    std::string_view prefix;
    std::size_t Recipe::*field;
    std::size_t least;
    std::size_t most;
  };
  static constexpr std::array<Key, 9> keys{{
      {"hosts=", &Recipe::hosts, 0, limits::max_port},
      {"rails=", &Recipe::rails, 1, limits::max_port},
      {"aggregation=", &Recipe::aggregation, 0, 1},
      {"trunk=", &Recipe::trunk, 1, limits::max_port},
      {"dead=", &Recipe::dead, 0, limits::max_unicast_lid},
      {"tangle=", &Recipe::tangle, 0, 1},
      {"lids=", &Recipe::lids, 0, 1},
      {"lmc=", &Recipe::lmc, 0, 7},
      {"seed=", &Recipe::seed, 0, SIZE_MAX},
  }};
  const std::string_view value = word.substr(word.find('=') + 1);
  if (word.starts_with("cut=") || word.starts_with("off=")) {
    (word.starts_with("cut=") ? recipe.cut : recipe.off) = parse_number(value, 0.0, 100.0, word);
    return;
  }
  std::string known = "cut= off=";
  for (const Key& key : keys) {
    known += fmt::format(" {}", key.prefix);
    if (!word.starts_with(key.prefix)) continue;
    recipe.*key.field = parse_number(value, key.least, key.most, word);
    return;
  }
  throw std::invalid_argument(fmt::format("\"{}\" starts with none of {}", word, known));
}

Recipe parse_recipe(std::string_view description) {
  Recipe recipe;
  std::istringstream words{std::string(description)};
  std::string word;
  words >> word;
  std::istringstream shape(word);
  std::getline(shape, recipe.kind, ':');
  for (std::string size; std::getline(shape, size, 'x');) {
    recipe.sizes.push_back(parse_number<std::size_t>(size, 1, limits::max_unicast_lid, word));
  }
  while (words >> word) parse_setting(word, recipe);
  return recipe;
}

struct Cable {
  PortRef a;
  PortRef b;
  bool in_tree = false;  // of a random spanning tree, which damage spares
};

void mark_spanning_tree(std::vector<Cable>& cables, std::size_t switch_count) {
  std::vector<std::size_t> parent(switch_count);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](PortRef end) {
    std::size_t sw = raw(end.node);
    while (parent[sw] != sw) sw = parent[sw] = parent[parent[sw]];
    return sw;
  };
  for (Cable& cable : cables) {
    const std::size_t a = root(cable.a);
    const std::size_t b = root(cable.b);
    cable.in_tree = a != b;
    parent[a] = b;
  }
}

// Prunes the spanning tree from its tips, so that the other switches stay connected.
std::vector<bool> choose_dead(const std::vector<Cable>& cables, std::size_t switch_count,
                              std::size_t dead_count, Dice& dice) {
  if (dead_count >= switch_count) throw std::invalid_argument("dead= leaves no switch");
  std::vector<std::vector<std::size_t>> branches(switch_count);
  for (const Cable& cable : cables) {
    if (!cable.in_tree) continue;
    branches[raw(cable.a.node)].push_back(raw(cable.b.node));
    branches[raw(cable.b.node)].push_back(raw(cable.a.node));
  }
  std::vector<std::size_t> tips;
  for (std::size_t sw = 0; sw < switch_count; ++sw) {
    if (branches[sw].size() == 1) tips.push_back(sw);
  }
  std::vector<bool> dead(switch_count);
  for (std::size_t i = 0; i < dead_count; ++i) {
    const std::size_t tip = dice.take(tips);
    dead[tip] = true;
    const std::size_t stem = branches[tip].front();
    std::erase(branches[stem], tip);
    if (branches[stem].size() == 1) tips.push_back(stem);
  }
  return dead;
}

void cut_cables(std::vector<Cable>& cables, double percent, Dice& dice) {
  const auto wanted = std::llround(static_cast<double>(cables.size()) * percent / 100);
  if (wanted > std::ranges::count(cables, false, &Cable::in_tree)) {
    throw std::invalid_argument(fmt::format("cut={} would split the fabric", percent));
  }
  dice.shuffle(cables);
  std::stable_partition(cables.begin(), cables.end(), std::mem_fn(&Cable::in_tree));
  cables.resize(cables.size() - static_cast<std::size_t>(wanted));
}

// Ports are handed out for the whole shape before any damage, so that damage leaves gaps.
class Builder {
 public:
  explicit Builder(const Recipe& recipe)
      : recipe_(recipe), dice_(recipe.seed), shape_(make_shape(recipe.kind, recipe.sizes, dice_)) {}

  Fabric build() && {
    const std::size_t switch_count = shape_.degrees.size();
    size_switches();
    std::vector<PortRef> host_ports;
    for (std::size_t sw = 0; sw < shape_.leaf_count; ++sw) {
      for (std::size_t i = 0; i < recipe_.hosts; ++i) host_ports.push_back(next_port(sw));
    }
    std::vector<Cable> cables;
    for (const auto& [a, b] : shape_.neighbours) {
      for (std::size_t i = 0; i < recipe_.trunk; ++i)
        cables.push_back({next_port(a), next_port(b)});
    }
    dice_.shuffle(cables);
    mark_spanning_tree(cables, switch_count);
    dead_ = choose_dead(cables, switch_count, recipe_.dead, dice_);
    std::erase_if(cables, [&](const Cable& cable) { return is_dead(cable.a) || is_dead(cable.b); });
    cut_cables(cables, recipe_.cut, dice_);

    for (std::size_t sw = 0; sw < switch_count; ++sw) {
      node_of_.push_back(dead_[sw] ? NodeId{} : add(NodeKind::Switch, fmt::format("switch{}", sw)));
    }
    for (const Cable& cable : cables) fabric_.connect(placed(cable.a), placed(cable.b));
    add_servers(host_ports);
    for (std::size_t sw = 0; sw < switch_count * recipe_.aggregation; ++sw) {
      add_host(next_port(sw), fmt::format("switch{} Aggregation Node", sw));
    }
    return std::move(fabric_);
  }

 private:
  void size_switches() {
    const std::size_t count = shape_.degrees.size();
    const std::size_t hosts = shape_.leaf_count * recipe_.hosts + count * recipe_.aggregation;
    require_lids(count + (hosts << recipe_.lmc));
    for (std::size_t sw = 0; sw < count; ++sw) {
      const std::size_t own_hosts = (sw < shape_.leaf_count ? recipe_.hosts : 0);
      radix_ =
          std::max(radix_, shape_.degrees[sw] * recipe_.trunk + own_hosts + recipe_.aggregation);
    }
    require_ports(radix_);
    std::vector<PortNumber> ports;
    for (std::size_t port = radix_; port > 0; --port)
      ports.push_back(static_cast<PortNumber>(port));
    free_ports_.assign(count, ports);
    if (recipe_.tangle == 0) return;
    for (auto& own : free_ports_) dice_.shuffle(own);
  }

  // Until placed(), the node of a switch's port is the switch's number in the shape.
  PortRef next_port(std::size_t sw) {
    const PortNumber port = free_ports_[sw].back();
    free_ports_[sw].pop_back();
    return {static_cast<NodeId>(sw), port};
  }
  bool is_dead(PortRef at) const { return dead_[raw(at.node)]; }
  PortRef placed(PortRef at) const { return {node_of_[raw(at.node)], at.port}; }

  NodeId add(NodeKind kind, std::string name) {
    constexpr std::uint64_t first_guid = 0x0002'c903'0000'0000;
    std::uint64_t guid = 0;
    while (guid == 0 || !guids_.insert(guid).second) guid = first_guid + 16 * dice_.below(1U << 24);
    const bool is_switch = kind == NodeKind::Switch;
    const auto ports = static_cast<unsigned>(is_switch ? radix_ : 1);
    const NodeId id = fabric_.add_node(kind, Guid{guid}, std::move(name), ports);
    for (Port& port : fabric_.nodes[id].ports) port.mbps = 100'000;
    Port& end = fabric_.port({id, is_switch ? PortNumber{0} : PortNumber{1}});
    end.guid = Guid{is_switch ? guid : guid + 1};
    if (recipe_.lids == 0) return id;
    end.lmc = static_cast<std::uint8_t>(is_switch ? 0 : recipe_.lmc);
    const std::size_t block = std::size_t{1} << end.lmc;
    const std::size_t base = (last_lid_ / block + 1) * block;
    require_lids(last_lid_ = base + block - 1);
    end.lid = static_cast<Lid>(base);
    return id;
  }

  void add_host(PortRef at, std::string name) {
    if (is_dead(at)) return;
    fabric_.connect({add(NodeKind::Ca, std::move(name)), PortNumber{1}}, placed(at));
  }

  // A server has one adapter on each of `rails` neighbouring leaves, in the same place on each.
  void add_servers(const std::vector<PortRef>& host_ports) {
    const std::size_t rails = recipe_.rails;
    if (shape_.leaf_count % rails != 0) {
      throw std::invalid_argument(
          fmt::format("rails={} does not divide the {} leaves", rails, shape_.leaf_count));
    }
    std::vector<char> is_off(host_ports.size() / rails);
    std::fill_n(is_off.begin(),
                std::llround(static_cast<double>(is_off.size()) * recipe_.off / 100), 1);
    Dice(recipe_.seed).shuffle(is_off);  // its own dice, so that off= changes no switch
    for (std::size_t i = 0; i < host_ports.size(); ++i) {
      const std::size_t leaf = i / recipe_.hosts;
      const std::size_t server = leaf / rails * recipe_.hosts + i % recipe_.hosts;
      if (is_off[server] != 0) continue;
      add_host(host_ports[i], fmt::format("node{} HCA-{}", server, leaf % rails + 1));
    }
  }

  const Recipe& recipe_;
  Dice dice_;
  Shape shape_;
  std::size_t radix_ = 1;
  std::vector<std::vector<PortNumber>> free_ports_;
  std::vector<bool> dead_;
  std::vector<NodeId> node_of_;
  std::unordered_set<std::uint64_t> guids_;
  std::size_t last_lid_ = 0;
  Fabric fabric_;
};

}  // namespace

Fabric generate_fabric(std::string_view description) {
  const Recipe recipe = parse_recipe(description);
  return Builder(recipe).build();
}

}  // namespace osmlash
