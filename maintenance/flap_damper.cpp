#include "maintenance/flap_damper.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace osmlash {

void FlapDamper::observe(std::span<const Happening> news, Time now,
                         std::chrono::seconds first_hold) {
  std::erase_if(records_, [&](const auto& entry) {
    const Record& record = entry.second;
    return record.is_up && now >= record.until + limits::flap_memory_holds * first_hold;
  });
  for (const Happening& happening : news) {
    if (happening.part.is_cable()) {
      note_cable(happening, now, first_hold);
    } else if (happening.kind == Happening::Kind::Went) {
      // A sweep can catch a switch as it goes down, with only some of its cables gone.
      for (auto& [place, record] : records_) {
        if (!record.cable.touches(happening.part.near.place)) continue;
        if (std::exchange(record.has_just_failed, false)) --record.failures;
      }
    }
  }
  if (first_hold.count() == 0) records_.clear();
  for (auto& [place, record] : records_) record.is_held = record.is_up && now < record.until;
}

void FlapDamper::note_cable(const Happening& happening, Time now, std::chrono::seconds first_hold) {
  const Part& cable = happening.part;
  if (happening.kind == Happening::Kind::Appeared) {
    // What was in these ports before was another cable.
    std::erase_if(records_, [&](const auto& entry) {
      const Part& old = entry.second.cable;
      return old.has_end(cable.near.place) || (cable.far && old.has_end(cable.far->place));
    });
    return;
  }
  const bool went = happening.kind == Happening::Kind::Went;
  const bool failed = went && !happening.with_switch;
  if (cable.is_at_host() || !(failed || records_.contains(cable.near.place))) return;
  Record& record = records_[cable.near.place];
  record.cable = cable;
  record.is_up = !went;
  if (failed) ++record.failures;
  if (!std::exchange(record.has_just_failed, failed) || went) return;
  if (record.failures >= 2) {
    record.length = first_hold * (1U << std::min(record.failures - 2, limits::max_flap_doublings));
  }
  record.until = now + record.length;
}

std::vector<FlapDamper::Hold> FlapDamper::holds() const {
  std::vector<Hold> holds;
  for (const auto& [place, record] : records_) {
    if (record.is_held) holds.push_back(static_cast<const Hold&>(record));
  }
  return holds;
}

void FlapDamper::release(Place place) {
  std::erase_if(records_, [&](const auto& entry) { return entry.second.cable.touches(place); });
}

}  // namespace osmlash
