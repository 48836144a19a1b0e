#include "plugin/feature.h"

namespace osmlash {

std::unique_ptr<Feature> make_lash_engine(const Host& /*host*/) { return nullptr; }

}  // namespace osmlash
