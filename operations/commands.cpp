#include "operations/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "fabric/io/node_names.h"
#include "operations/condition_json.h"
#include "operations/job_answers.h"
#include "operations/rehearsal.h"

namespace osmlash {
namespace {

using Texts = std::vector<std::string>;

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
struct DrainEdit {
  std::string path;
  std::string text;
  std::vector<Drain> listed{};
  std::vector<Drain> asked{};
  Texts refusals{};
  std::vector<std::size_t> remove{};
  Texts add{};
};

class Command {
 public:
  Command(const CommandAccess& access, const OrderedJson& question)
      : access_(access),
        question_(question),
        places_(question.value("places", Texts{})),
        force_(question.value("force", false)),
        asker_{question.value("user", ""), question.value("reason", "")} {}

  OrderedJson answer() const {
    const auto command = question_.at("command").get<std::string>();
    if (command == "hello") {
      return {{"port_guid", access_.port_guid},
              {"master", access_.is_master},
              {"entries_moved", look(&Controller::status).counters.entries_moved}};
    }
    if (!access_.is_master)
      throw std::runtime_error("this opensm is not the master; ask the one that is");
    if (command == "outcome") return outcome();
    if (command == "sweep") return order(false);
    if (command == "rebalance") return order(true);
    if (command == "preview") return rehearse_rebalance(copy());
    if (command == "job") return explain_jobs(copy(), places_.empty() ? "" : places_.front());
    if (command == "drain") return drain();
    if (command == "undrain") return undrain();
    if (command == "release") return release();
    throw std::runtime_error(
        fmt::format("version {} of the plugin has no command \"{}\"", OSMLASH_VERSION, command));
  }

 private:
  template <class Look>
  std::invoke_result_t<Look, Controller&> look(Look at) const {
    std::optional<std::invoke_result_t<Look, Controller&>> seen;
    access_.with_controller([&](Controller& controller) {
      seen.emplace(std::invoke(at, controller));
      return Actions{};
    });
    return std::move(*seen);
  }

  // Long work is done on one, so that no sweep waits for it.
  Controller copy() const {
    return look([](const Controller& controller) { return controller; });
  }

  OrderedJson outcome() const {
    return look([](const Controller& controller) {
      OrderedJson outcome = condition_as_json(controller.status());
      std::tie(outcome["served"], outcome["problems"]) = controller.outcome();
      return outcome;
    });
  }

  OrderedJson order(bool rebalance) const {
    Ticket ticket = 0;
    access_.with_controller([&](Controller& controller) {
      controller.require_plan();
      Actions actions = controller.handle(Order{rebalance, force_, asker_});
      ticket = controller.last_ticket();
      return actions;
    });
    return {{"ticket", ticket}};
  }

  DrainEdit start_edit(Controller& trial) const {
    if (places_.size() > limits::max_drain_entries) {
      throw std::runtime_error(
          fmt::format("more than the limit of {} entries", limits::max_drain_entries));
    }
    const MaintenanceState& state = trial.maintenance().state();
    const WatchedFile::Content file = access_.read_drain_file(state.drain_file);
    if (!file.problem.empty() && !file.is_missing) throw std::runtime_error(file.problem);
    std::vector<DrainEntry> entries = parse_drain_file(file.text, state.drain_file);
    const auto count = std::ssize(entries);
    for (const std::string& place : places_) entries.push_back({0, place});
    const auto drains = judge_drains(trial.subnet().seen.fabric, state.inventory, state.drained,
                                     entries, trial.subnet().manager_port);
    return {state.drain_file,
            file.text,
            {drains.begin(), drains.begin() + count},
            {drains.begin() + count, drains.end()}};
  }

  // Adds the file's new text, and what it would lead to.
  OrderedJson finish_edit(DrainEdit edit, Controller trial, OrderedJson answer) const {
    if (edit.refusals.empty()) {
      const std::string text = edit_drain_file(edit.text, edit.remove, edit.add);
      trial.maintenance().read_drains(edit.path, text, "");
      const Rehearsal rehearsal = rehearse_drains(std::move(trial), !edit.add.empty());
      if (!force_) edit.refusals = rehearsal.objections;
      answer["rehearsal"] = rehearsal.findings;
      // As bytes, since they need not be UTF-8.
      if (!edit.remove.empty() || !edit.add.empty())
        answer["text"] = std::vector<std::uint8_t>(text.begin(), text.end());
    }
    if (edit.refusals.empty() && !question_.value("dry_run", false)) {
      access_.with_controller([&](Controller& controller) {
        for (const Drain& one : edit.asked) {
          if (one.part) controller.expect_change(one.part->near.place, asker_);
        }
        return Actions{};
      });
    }
    answer["file"] = edit.path;
    answer["refusals"] = edit.refusals;
    return answer;
  }

  // "entries" are those whose outcome the command is to report.
  OrderedJson drain() const {
    Controller trial = copy();
    DrainEdit edit = start_edit(trial);
    Texts entries;
    for (Drain& one : edit.asked) {
      if (one.part && one.part->is_cable() && !one.part->far) one.reason = "that port has no cable";
      if (!one.part || !one.reason.empty()) {
        edit.refusals.push_back(fmt::format("cannot drain {}: {}", one.entry.text, one.reason));
        continue;
      }
      auto same = std::ranges::find_if(edit.listed, [&](auto& old) { return is_about(old, one); });
      if (same == edit.listed.end()) {
        one.entry.text = edit.add.emplace_back(entry_for(one.entry.text, *one.part));
        same = edit.listed.insert(same, one);
      }
      entries.push_back(same->entry.text);
    }
    if (edit.listed.size() > limits::max_drain_entries) {
      edit.refusals.push_back(fmt::format("{} would pass the limit of {} entries", edit.path,
                                          limits::max_drain_entries));
    }
    return finish_edit(std::move(edit), std::move(trial), {{"entries", entries}});
  }

  // "idle" are the places that were found idle, for a release.
  OrderedJson undrain() const {
    Controller trial = copy();
    DrainEdit edit = start_edit(trial);
    Texts done;
    Texts notes;
    Texts idle;
    for (const Drain& one : edit.asked) {
      const std::size_t before = edit.remove.size();
      for (const Drain& old : edit.listed) {
        if (is_about(old, one)) edit.remove.push_back(old.entry.line);
      }
      const std::string name = one.part ? describe(*one.part) : one.entry.text;
      if (edit.remove.size() == before && one.part &&
          !trial.maintenance().put_back(one.known).empty()) {
        idle.push_back(one.entry.text);
      } else if (edit.remove.size() == before) {
        edit.refusals.push_back(fmt::format("{} is not in {}", name, edit.path));
      }
      done.push_back(name + " is no longer drained");
      if (one.state == DrainState::Unplugged && edit.remove.size() > before) {
        notes.push_back(name +
                        " is unplugged: undrained, it counts as down, and takes traffic as soon as "
                        "it is plugged in");
      }
    }
    return finish_edit(std::move(edit), std::move(trial),
                       {{"done", done}, {"notes", notes}, {"idle", idle}});
  }

  // No places stand for all.
  OrderedJson release() const {
    Texts refusals;
    Texts done;
    access_.with_controller([&](Controller& controller) {
      const Inventory& inventory = controller.maintenance().state().inventory;
      std::vector<std::optional<PortRef>> found(places_.empty() ? 1 : 0);
      for (const std::string& text : places_) {
        try {
          found.emplace_back(find_known(controller.subnet().seen.fabric, inventory, text));
        } catch (const std::invalid_argument& problem) {
          refusals.push_back(fmt::format("cannot release {}: {}", text, problem.what()));
          return Actions{};
        }
      }
      Actions actions = controller.release(found, asker_);
      for (const Notice& notice : actions.log) done.push_back(notice.text);
      if (done.empty()) refusals.emplace_back("nothing there is held, found idle or down");
      return actions;
    });
    return {{"refusals", refusals}, {"done", done}};
  }

  const CommandAccess& access_;
  const OrderedJson& question_;
  Texts places_;
  bool force_;
  Asker asker_;
};

}  // namespace

std::string answer_command(const CommandAccess& access, const std::string& question) {
  try {
    const OrderedJson parsed = OrderedJson::parse(question);
    return text_of(Command(access, parsed).answer());
  } catch (const std::exception& problem) {
    return text_of({{"error", problem.what()}});
  }
}

}  // namespace osmlash
