#include "cli/operate/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace osmlash::operate {
namespace {

std::optional<Advice> sign_of_death(const Message& status, std::int64_t now, bool is_gone) {
  const char* restart = "Start opensm. If it runs, it has not loaded the plugin: see its log.";
  if (!status.at("running").get<bool>())
    return {{Health::Critical, "opensm has shut down", restart}};
  if (is_gone) return Advice{Health::Critical, "opensm has died", restart};
  const std::int64_t age = now - status.at("heartbeat").get<std::int64_t>();
  if (age <= limits::max_heartbeat_age.count()) return std::nullopt;
  return Advice{Health::Critical, fmt::format("no heartbeat for {} s", age),
                "opensm is dead or stuck, or cannot write its status: see its log."};
}

void judge_sweeping(const Message& status, std::vector<Advice>& advice) {
  const std::string sweeping = status.value("sweeping", "on");
  if (sweeping == "off") {
    advice.push_back({Health::Critical, "sweeping is turned off, so no fault is repaired",
                      "Type `sweep on` at opensm's console."});
  } else if (sweeping == "stuck") {
    advice.push_back({Health::Critical, "opensm has stopped sweeping, so no fault is repaired",
                      "Restart it. The routes stay as they are."});
  }
}

void judge_routing(const Message& status, std::vector<Advice>& advice) {
  const Message& routing = status.at("routing");
  if (routing.is_null()) {
    const Message& engine = status.at("engine");
    if (engine.is_null()) {
      advice.push_back({Health::Critical, "no routing is in force",
                        "If opensm has not only just started, see its log."});
    } else if (status.at("switches") > 0) {
      advice.push_back({Health::Critical,
                        fmt::format("{} routes, not osmlash", engine.get<std::string>()),
                        "Set `routing_engine lash,no_fallback` and restart opensm."});
    }
    return;
  }
  if (!routing.at("errors").empty()) {
    advice.push_back({Health::Critical, "the routing has errors",
                      "Reset or drain a device that lacks tables. For the rest, see the log."});
  } else if (!status.at("subnet_up").get<bool>()) {
    advice.push_back({Health::Critical, "the last sweep did not finish well", "See opensm's log."});
  }
  if (routing.at("rebalance_advised").get<bool>()) {
    advice.push_back({Health::Attention, "a rebalance is worth it",
                      "See `osmlash rebalance --dry-run`, then run it without."});
  }
}

void judge_condition(const Message& status, std::vector<Advice>& advice) {
  const auto attend = [&](bool applies, const char* problem, const char* remedy) {
    if (applies) advice.push_back({Health::Attention, problem, remedy});
  };
  const auto any = [&](const char* list, const char* field, const Message& value) {
    const Message items = list_in(status, list);
    return std::any_of(items.begin(), items.end(),
                       [&](const Message& item) { return item.at(field) == value; });
  };
  attend(!status.at("down").empty(), "switches or cables are down",
         "Mend them, or `osmlash release` what is gone for good.");
  attend(!list_in(status, "found_idle").empty(), "an earlier master left switches or cables idle",
         "`osmlash release` them to put them back to use, or `osmlash drain` them.");
  attend(!status.value("refusal", "").empty(), "a planned change is not made",
         "Repeat it with --force when a lost packet does no harm.");
  attend(any("held", "cause", "flapping"), "cables or switches flap",
         "Drain and replace them, or `osmlash release` one that is mended.");
  attend(any("held", "cause", "unhealthy"), "ports report errors",
         "Drain and replace their cables.");
  attend(!list_in(status, "erring").empty() || any("held", "cause", "errors"), "cables have errors",
         "Drain them, then clean, reseat or replace them. `osmlash job` tells whom they slow.");
  attend(!list_in(status, "dead_rails").empty(), "running jobs have lost an adapter",
         "Run ibstat on those servers, and keep jobs off them.");
  attend(any("cabling", "needs_attention", true), "cables are not where they belong",
         "Move them, or give osmlash.plan a topology file that has them there.");
  attend(!status.value("plan_problem", "").empty(), "the cabling plan cannot be read",
         "Correct the file that osmlash.plan names.");
  attend(any("slow", "to_host", false), "cables between switches run slow",
         "Drain them, then reseat or replace them.");
  attend(any("drains", "state", "refused") || any("drains", "state", "unknown") ||
             any("drains", "in_use", true) ||
             !status.at("drain_file_problem").get<std::string>().empty(),
         "not all of the drain file is in force",
         "Do not pull those parts. Correct the file, or `osmlash undrain` them.");
  attend(!status.at("jobs_file_problem").get<std::string>().empty(), "the jobs file is faulty",
         "Run the Slurm hook by hand, which says what fails.");
  const Message& partitions = status.at("partitions");
  attend(!partitions.at("errors").empty() || partitions.at("fell_back").get<bool>(),
         "partitions.conf is faulty", "Run `osmlash check-partitions` on it.");
}

}  // namespace

std::string_view name_of(Health health) {
  constexpr std::array names{"ok", "warning", "critical"};
  return names.at(static_cast<unsigned>(health));
}

Diagnosis diagnose(const Message& status, std::int64_t now, bool is_gone) {
  if (auto death = sign_of_death(status, now, is_gone)) return {false, {std::move(*death)}};
  Diagnosis diagnosis{true, {}};
  if (status.at("sm_state") == "master") {
    judge_sweeping(status, diagnosis.advice);
    judge_routing(status, diagnosis.advice);
    judge_condition(status, diagnosis.advice);
  } else if (status.at("sm_state") != "standby") {
    diagnosis.advice.push_back({Health::Critical, "opensm is neither master nor standby",
                                "If it has not only just started, check its port with ibstat."});
  }
  std::ranges::stable_sort(diagnosis.advice, std::greater{}, &Advice::health);
  return diagnosis;
}

}  // namespace osmlash::operate
