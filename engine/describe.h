// A plan's diagnostics as sentences, for the log, the status files and the reports.
#pragma once

#include "engine/scheduling.h"

namespace osmlash {

std::vector<std::string> warnings_of(const Plan& plan);
// Why a first result was not used.
std::vector<std::string> errors_of(const Plan& plan);
std::vector<std::string> describe(const RoutedFabric& routed, const Rejection& rejection);

Transition summarise(const ProvedSchedule& schedule);
// What an operator should know before it is sent.
std::vector<std::string> hazards_of(const Transition& transition);
// The steps in the order in which they are taken, and last what is proved of them.
std::vector<std::string> describe(const Transition& transition);
std::string describe(NotAdoptable::Reason reason);

}  // namespace osmlash
