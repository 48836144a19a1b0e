// The answer to `osmlash job`.
#pragma once

#include "operations/condition_json.h"

namespace osmlash {

// For the job with that id, or else those on that server; for an empty one, all. The slowest is
// first. It takes a while, so `controller` is a copy.
OrderedJson explain_jobs(Controller controller, const std::string& id);

}  // namespace osmlash
