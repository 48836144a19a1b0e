#include "maintenance/upkeep.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "fabric/io/node_names.h"

namespace osmlash {
namespace {

// A state that lasts: what is said when it begins or changes, and when it ends.
struct Condition {
  Remark beginning;
  std::string end;
  Place cable{};  // if the state ends, unsaid, when that goes down
};

// By their subject.
using Conditions = std::map<std::string, Condition>;

void add_drains(const Upkeep& upkeep, Conditions& conditions) {
  if (!upkeep.drain_file_problem.empty()) {
    conditions["file"] = {{true, upkeep.drain_file_problem + "; the drains in force stay"}, ""};
  }
  for (const Drain& drain : upkeep.drains) {
    Condition& condition = conditions["drain " + drain.entry.text];
    if (drain.is_faulty() || !drain.part) {
      condition.beginning = {true, fmt::format("{}:{}: {} is not drained: {}", upkeep.drain_file,
                                               drain.entry.line, drain.entry.text, drain.reason)};
      continue;
    }
    const std::string part = describe(*drain.part);
    if (drain.state == DrainState::InForce) condition.beginning.text = part + " is drained";
    condition.end = part + " is no longer drained";
  }
}

void add_holds(const Upkeep& upkeep, Conditions& conditions) {
  for (const HeldCable& held : upkeep.held) {
    const Place near = held.cable.near.place;
    const std::string cable = describe(held.cable);
    const char* needed = "stays in use, since there is no other way";
    const std::string mark = fmt::format("OpenSM has marked port {} of \"{}\" unhealthy",
                                         raw(near.port), held.cable.near.name);
    Condition& condition = conditions[held.flaps() ? "flaps " + cable : mark + hex_of(near.node)];
    condition.cable = near;
    if (held.flaps()) {
      const std::string fate = fmt::format("is held out of use for {} s", held.seconds);
      condition.beginning = {true,
                             fmt::format("{} has failed {} times and {}", cable, held.failures,
                                         held.is_needed ? needed : fate.c_str())};
      condition.end = cable + " is no longer held";
    } else {
      condition.beginning = {true, held.is_needed
                                       ? fmt::format("{}; {} {}", mark, cable, needed)
                                       : fmt::format("{}; routes avoid {}", mark, cable)};
      condition.end = cable + " is no longer marked unhealthy";
    }
  }
}

Conditions conditions_in(const Upkeep& upkeep) {
  Conditions conditions;
  add_drains(upkeep, conditions);
  add_holds(upkeep, conditions);
  for (const LaggingCable& slow : upkeep.slow) {
    const std::string cable = describe(slow.cable);
    conditions["slow " + cable] = {
        {!slow.cable.is_at_host(), fmt::format("{} is slow: it runs at {}, and its peers at {}",
                                               cable, slow.rate, slow.usual_rate)},
        cable + " is no longer slow",
        slow.cable.near.place};
  }
  return conditions;
}

std::string sentence_on(const Happening& happening) {
  constexpr std::array verbs{"went down", "returned", "is new"};
  return fmt::format("{} {}", describe(happening.part),
                     verbs.at(static_cast<unsigned>(happening.kind)));
}

bool is_down(const Upkeep& upkeep, const Part& part) {
  return std::ranges::any_of(upkeep.down,
                             [&](const Part& down) { return down.has_end(part.near.place); });
}

}  // namespace

std::vector<Remark> remarks_on(std::span<const Happening> news, const Upkeep& before,
                               const Upkeep& after) {
  std::vector<Remark> remarks;
  std::set<Place> gone;
  std::vector<Place> returned;
  for (const Happening& happening : news) {
    if (!happening.with_switch) remarks.push_back({false, sentence_on(happening)});
    if (happening.kind == Happening::Kind::Went && happening.part.far) {
      gone.insert({happening.part.near.place, happening.part.far->place});
    }
    if (happening.kind == Happening::Kind::Returned && !happening.part.is_cable()) {
      returned.push_back(happening.part.near.place);
    }
  }
  for (const Part& part : after.down) {
    if (std::ranges::none_of(returned, [&](Place place) { return part.touches(place); })) continue;
    if (is_down(before, part)) continue;
    remarks.push_back({false, describe(part) + " did not return with its switch"});
  }

  const Conditions old = conditions_in(before);
  const Conditions now = conditions_in(after);
  for (const auto& [subject, condition] : old) {
    if (now.contains(subject) || condition.end.empty() || gone.contains(condition.cable)) continue;
    remarks.push_back({false, condition.end});
  }
  for (const auto& [subject, condition] : now) {
    const auto earlier = old.find(subject);
    const std::string& text = condition.beginning.text;
    if (text.empty() || (earlier != old.end() && earlier->second.beginning.text == text)) continue;
    remarks.push_back(condition.beginning);
  }
  return remarks;
}

}  // namespace osmlash
