#include "plugin/feature.h"

namespace osmlash {

std::unique_ptr<Feature> make_loopback_keeper(const Host& /*host*/) { return nullptr; }

}  // namespace osmlash
