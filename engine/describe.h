// A plan's diagnostics as sentences, for the log, the status files and the reports.
#pragma once

#include "engine/plan.h"

namespace osmlash {

std::vector<std::string> warnings_of(const Plan& plan);
// Why a first result was not used.
std::vector<std::string> errors_of(const Plan& plan);
std::vector<std::string> describe(const RoutedFabric& routed, const Rejection& rejection);

// The steps in the order in which they are taken, and last whether they are proved.
std::vector<std::string> describe(const Transition& transition);
std::string describe(NotAdoptable::Reason reason);

}  // namespace osmlash
