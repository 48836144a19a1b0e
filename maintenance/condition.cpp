#include "maintenance/condition.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "fabric/io/node_names.h"

namespace osmlash {
namespace {

// A state that lasts: what is said when it begins or changes, and when it ends.
struct Spell {
  Notice beginning;
  Notice end{};
  bool ends_unsaid_when_out = true;  // down or drained
  bool changes_unsaid = false;
};

// By their subject.
using Spells = std::map<std::string, Spell>;

Notice caution(std::string text, std::string_view event = {}, std::optional<Part> part = {}) {
  return {Notice::Level::Warning, std::move(text), event, std::move(part)};
}

void add_drains(const FabricCondition& condition, Spells& spells) {
  if (!condition.drain_file_problem.empty())
    spells["file"] = {caution(condition.drain_file_problem + "; the drains in force stay")};
  for (const Drain& drain : condition.drains) {
    Spell& spell = spells["drain " + drain.entry.text];
    spell.ends_unsaid_when_out = false;
    if (drain.is_faulty() || !drain.part) {
      spell.beginning = caution(fmt::format("{}:{}: {} is not drained: {}", condition.drain_file,
                                            drain.entry.line, drain.entry.text, drain.reason),
                                "drain_refused", drain.part);
      continue;
    }
    spell.beginning = news_of(*drain.part, "is drained", "drained");
    spell.end = news_of(*drain.part, "is no longer drained", "undrained");
  }
}

Spell spell_of(const Hold& hold) {
  const std::string part = describe(hold.part);
  const std::string stays = hold.is_capped
                                ? "stays in use, since holds take enough from its switches"
                                : "stays in use, since there is no other way";
  if (hold.cause == Hold::Cause::Flapping) {
    const std::string fate = fmt::format("is held out of use for {} s", hold.seconds);
    return {caution(fmt::format("{} has failed {} times and {}", part, hold.failures,
                                hold.is_needed ? stays : fate),
                    "held", hold.part),
            news_of(hold.part, "is no longer held", "released")};
  }
  if (hold.cause == Hold::Cause::Errors) {
    return {caution(fmt::format("{} goes on having errors, and {}", part,
                                hold.is_needed ? stays : "is held out of use"),
                    "held", hold.part),
            news_of(hold.part, "is no longer held", "released")};
  }
  const std::string mark = fmt::format("OpenSM has marked port {} of \"{}\" unhealthy",
                                       raw(hold.part.near.place.port), hold.part.near.name);
  return {caution(hold.is_needed ? fmt::format("{}; {} {}", mark, part, stays)
                                 : fmt::format("{}; routes avoid {}", mark, part),
                  "held", hold.part),
          news_of(hold.part, "is no longer marked unhealthy", "released")};
}

Spells spells_in(const FabricCondition& condition) {
  Spells spells;
  add_drains(condition, spells);
  for (const Hold& hold : condition.holds)
    spells[fmt::format("hold {} {}", raw(hold.cause), describe(hold.part))] = spell_of(hold);
  for (const Part& part : condition.found_idle) {
    spells["idle " + describe(part)] = {
        caution(describe(part) + " was found idle, and stays so until `osmlash release`",
                "found_idle", part),
        news_of(part, "is no longer kept as found idle", "released")};
  }
  for (const LaggingCable& slow : condition.slow) {
    Spell& spell = spells["slow " + describe(slow.cable)] = {
        news_of(
            slow.cable,
            fmt::format("is slow: it runs at {}, and its peers at {}", slow.rate, slow.usual_rate),
            "slow"),
        news_of(slow.cable, "is no longer slow", "mended")};
    if (!slow.cable.is_at_host()) spell.beginning.level = Notice::Level::Warning;
  }
  for (const ErringCable& cable : *condition.erring) {
    const std::string part = describe(cable.part);
    spells["errors " + part] = {
        caution(fmt::format("{} has {:.0f} errors a minute", part, 60 * cable.errors_per_second),
                "errors", cable.part),
        news_of(cable.part, "no longer has errors", "mended"), true, true};
  }
  return spells;
}

bool is_down(const FabricCondition& condition, const Part& part) {
  return std::ranges::any_of(condition.down,
                             [&](const Part& down) { return down.has_end(part.near.place); });
}

}  // namespace

Notice news_of(const Part& part, std::string_view what, std::string_view event) {
  return {Notice::Level::Info, fmt::format("{} {}", describe(part), what), event, part};
}

bool is_drained(const FabricCondition& condition, const Part& part) {
  return std::ranges::any_of(condition.drains, [&](const Drain& drain) {
    return drain.part && !drain.is_faulty() && part.touches(drain.part->near.place);
  });
}

std::vector<Notice> notices_of(const Fabric& known, std::span<const TopologyChange> changes,
                               const FabricCondition& before, const FabricCondition& after) {
  constexpr std::array verbs{"went down", "returned", "is new", "has replaced another"};
  constexpr std::array events{"down", "up", "new", "replaced"};
  std::vector<Notice> notices;
  std::set<Place> gone;
  for (const TopologyChange& change : changes) {
    const Part part = part_at(known, change.at);
    if (!change.with_switch)
      notices.push_back(news_of(part, verbs.at(raw(change.kind)), events.at(raw(change.kind))));
    if (change.kind == TopologyChange::Kind::Went)
      gone.insert({part.near.place, part.far.value_or(part.near).place});
    if (change.kind != TopologyChange::Kind::Returned || part.is_cable()) continue;
    for (const Part& down : after.down) {
      if (down.touches(part.near.place) && !is_down(before, down))
        notices.push_back(news_of(down, "did not return with its switch", "down"));
    }
  }
  const Spells old = spells_in(before);
  const Spells now = spells_in(after);
  for (const auto& [subject, spell] : old) {
    if (now.contains(subject) || !spell.end.part) continue;
    const Part& part = *spell.end.part;
    if (!spell.ends_unsaid_when_out || !(gone.contains(part.near.place) || is_drained(after, part)))
      notices.push_back(spell.end);
  }
  for (const auto& [subject, spell] : now) {
    const auto earlier = old.find(subject);
    if (earlier == old.end() ||
        (!spell.changes_unsaid && earlier->second.beginning.text != spell.beginning.text))
      notices.push_back(spell.beginning);
  }
  return notices;
}

}  // namespace osmlash
