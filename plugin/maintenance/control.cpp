#include "plugin/maintenance/control.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "fabric/io/node_names.h"
#include "plugin/maintenance/rebalance.h"
#include "plugin/opensm/snapshot.h"
#include "plugin/status/upkeep_json.h"

namespace osmlash {
namespace {

using Texts = std::vector<std::string>;

OrderedJson figures_as_json(const RebalancePreview::Figures& figures) {
  return {{"clients", name_of(figures.clients)},
          {"vls", figures.vls},
          {"sls", figures.sls},
          {"stretch", figures.stretch},
          {"bandwidth", figures.bandwidth},
          {"busiest_link_pairs", figures.busiest_link}};
}

bool is_about(const Drain& drain, const Drain& asked) {
  return drain.entry.text == asked.entry.text ||
         (drain.part && asked.part && drain.part->has_end(asked.part->near.place));
}

// As it was typed, if the file can hold that.
std::string entry_for(const std::string& text, const Part& part) {
  if (is_drain_entry(text)) return text;
  const auto [node, port] = part.near.place;
  return hex_of(node) + (part.is_cable() ? fmt::format(":{}", raw(port)) : "");
}

// The entries of the drain file as it is now, and a command's after them, judged together.
struct Trial {
  std::vector<Drain> listed;
  std::vector<Drain> asked;
};

class Control {
 public:
  Control(const Daemon& daemon, Maintenance& maintenance)
      : daemon_(daemon), maintenance_(maintenance) {}

  std::string operator()(const std::string& question) const {
    try {
      return text_of(answer(OrderedJson::parse(question)));
    } catch (const std::exception& problem) {
      return text_of({{"error", problem.what()}});
    }
  }

 private:
  OrderedJson answer(const OrderedJson& question) const {
    const auto command = question.at("command").get<std::string>();
    const Maintenance::View view = maintenance_.view();
    const bool is_master = daemon_.is_master();
    if (command == "hello") {
      return {{"port_guid", daemon_.instance.port()},
              {"master", is_master},
              {"entries_moved", view.upkeep.entries_moved}};
    }
    if (!is_master) throw std::runtime_error("this opensm is not the master; ask the one that is");
    if (command == "outcome") return outcome(view);
    if (!view.plan) {
      throw std::runtime_error(
          "osmlash has not routed this subnet; it does once opensm has routing_engine lash");
    }
    const auto places = question.value("places", Texts{});
    if (command == "sweep") return {{"ticket", maintenance_.ask_for_sweep(false)}};
    if (command == "rebalance") return {{"ticket", maintenance_.ask_for_sweep(true)}};
    if (command == "preview") return preview(*view.plan);
    if (command == "drain") return drain(view.upkeep.drain_file, places);
    if (command == "undrain") return undrain(view.upkeep.drain_file, places);
    if (command == "release") return release(places);
    throw std::runtime_error(
        fmt::format("version {} of the plugin has no command \"{}\"", OSMLASH_VERSION, command));
  }

  static OrderedJson outcome(const Maintenance::View& view) {
    OrderedJson outcome = upkeep_as_json(view.upkeep);
    outcome["served"] = view.served;
    outcome["problems"] = view.problems;
    return outcome;
  }

  static OrderedJson preview(const Plan& plan) {
    const RebalancePreview preview = preview_rebalance(plan);
    const EntryChanges& changes = preview.changes;
    return {{"entries", changes.kept + changes.moved + changes.added},
            {"entries_moved", changes.moved},
            {"changes_sls", preview.changes_sls},
            {"now", figures_as_json(preview.now)},
            {"after", figures_as_json(preview.after)}};
  }

  std::pair<Fabric, Guid> fabric_and_manager() const {
    const SubnetLock lock(daemon_.osm);
    return {take_snapshot(daemon_.osm).fabric, Guid{cl_ntoh64(daemon_.osm.subn.sm_port_guid)}};
  }

  Trial try_out(const std::string& path, const Texts& places) const {
    if (places.size() > limits::max_drain_entries) {
      throw std::runtime_error(
          fmt::format("more than the limit of {} entries", limits::max_drain_entries));
    }
    WatchedFile file(limits::max_drain_bytes);
    file.follow(path);
    const WatchedFile::Content content = file.content();
    if (!content.problem.empty() && !content.is_missing) throw std::runtime_error(content.problem);
    std::vector<DrainEntry> entries = parse_drain_file(content.text, path);
    const auto count = static_cast<std::ptrdiff_t>(entries.size());
    for (const std::string& place : places) entries.push_back({0, place});
    const auto [fabric, manager] = fabric_and_manager();
    const auto drains = judge_drains(fabric, maintenance_.remembered(), entries, manager);
    return {{drains.begin(), drains.begin() + count}, {drains.begin() + count, drains.end()}};
  }

  // "entries" are those whose outcome the command is to report.
  OrderedJson drain(const std::string& path, const Texts& places) const {
    auto [listed, asked] = try_out(path, places);
    Texts refusals;
    Texts add;
    Texts entries;
    for (Drain& one : asked) {
      if (one.part && one.part->is_cable() && !one.part->far) one.reason = "that port has no cable";
      if (!one.part || !one.reason.empty()) {
        refusals.push_back(fmt::format("cannot drain {}: {}", one.entry.text, one.reason));
        continue;
      }
      auto same = std::ranges::find_if(listed, [&](auto& old) { return is_about(old, one); });
      if (same == listed.end()) {
        one.entry.text = add.emplace_back(entry_for(one.entry.text, *one.part));
        same = listed.insert(same, one);
      }
      entries.push_back(same->entry.text);
    }
    if (listed.size() > limits::max_drain_entries) {
      refusals.push_back(
          fmt::format("{} would pass the limit of {} entries", path, limits::max_drain_entries));
    }
    return {{"file", path}, {"refusals", refusals}, {"add", add}, {"entries", entries}};
  }

  OrderedJson undrain(const std::string& path, const Texts& places) const {
    const auto [listed, asked] = try_out(path, places);
    Texts refusals;
    Texts done;
    std::vector<std::size_t> remove;
    for (const Drain& one : asked) {
      const std::size_t before = remove.size();
      for (const Drain& old : listed) {
        if (is_about(old, one)) remove.push_back(old.entry.line);
      }
      const std::string name = one.part ? describe(*one.part) : one.entry.text;
      if (remove.size() == before) refusals.push_back(fmt::format("{} is not in {}", name, path));
      done.push_back(name + " is no longer drained");
    }
    return {{"file", path}, {"refusals", refusals}, {"remove", remove}, {"done", done}};
  }

  // No places stand for all.
  OrderedJson release(const Texts& places) const {
    const Fabric fabric = fabric_and_manager().first;
    const Fabric remembered = maintenance_.remembered();
    std::vector<std::optional<Place>> found(places.empty() ? 1 : 0);
    for (const std::string& text : places) {
      try {
        found.emplace_back(find_part(fabric, remembered, text).near.place);
      } catch (const std::invalid_argument& problem) {
        return {{"refusals", Texts{fmt::format("cannot release {}: {}", text, problem.what())}}};
      }
    }
    Texts done;
    for (const auto& place : found) {
      std::ranges::move(maintenance_.release(place), std::back_inserter(done));
    }
    return {
        {"refusals", Texts(done.empty() ? 1 : 0, "nothing there is held for flapping, or down")},
        {"done", done}};
  }

  const Daemon& daemon_;
  Maintenance& maintenance_;
};

}  // namespace

std::unique_ptr<SocketServer> make_control(const Daemon& daemon, Maintenance& maintenance) {
  try {
    return std::make_unique<SocketServer>(absolute(daemon.cache_file("osmlash.control")),
                                          Control(daemon, maintenance));
  } catch (const std::system_error& problem) {
    daemon.warn(std::string("the osmlash command cannot reach this opensm: ") + problem.what());
    return nullptr;
  }
}

}  // namespace osmlash
