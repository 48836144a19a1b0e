// The order in which the plugin would send a change, in words.
#include "cli/report/schedule.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "cli/report/document.h"
#include "engine/describe.h"

namespace osmlash {
namespace {

constexpr std::size_t steps_shown_at_each_end = 8;

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

}  // namespace

nlohmann::ordered_json schedule_json(const Report& report, const Plan& plan) {
  using Json = nlohmann::ordered_json;
  const Transition& transition = plan.diagnostics.transition;
  const Json hazard = transition.breaks_old_loops     ? Json("old_tables_loop")
                      : transition.withdrawn_lids > 0 ? Json("routes_withdrawn")
                      : transition.changes_sls        ? Json("sls_change")
                                                      : Json();
  Json json{{"proved", hazard.is_null()},
            {"hazard", hazard},
            {"lids_withdrawn", transition.withdrawn_lids},
            {"entries_moved", transition.changes.moved},
            {"entries_added", transition.changes.added},
            {"batches", transition.batch_sizes},
            {"steps", describe(transition)}};
  if (report.ours != nullptr) json["waits_for_rebalance"] = report.waits_for_rebalance();
  return json;
}

Section describe_schedule(const Report& report, const Plan& plan) {
  Section section{"Update schedule", {}, "rl"};
  if (report.waits_for_rebalance()) {
    section.paragraphs.emplace_back(
        "The plugin would keep the routes between hosts until you ask for a rebalance, which goes "
        "as follows.");
  } else if (const auto reason = plan.diagnostics.not_adopted) {
    section.paragraphs.push_back("When the plugin starts, " + describe(*reason) + ".");
  }
  std::vector<std::string> steps = describe(plan.diagnostics.transition);
  section.paragraphs.push_back(capitalised(steps.back()) + ".");
  steps.pop_back();
  if (steps.empty()) return section;

  section.rows.push_back({"Step", "What is sent"});
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (std::min(i, steps.size() - 1 - i) < steps_shown_at_each_end) {
      section.rows.push_back({grouped(i + 1), steps[i]});
    } else if (i == steps_shown_at_each_end) {
      section.rows.push_back({"", "... (--json lists all)"});
    }
  }
  return section;
}

}  // namespace osmlash
