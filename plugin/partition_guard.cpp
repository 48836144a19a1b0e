#include "plugin/feature.h"

namespace osmlash {

std::unique_ptr<Feature> make_partition_guard(const Host& /*host*/) { return nullptr; }

}  // namespace osmlash
