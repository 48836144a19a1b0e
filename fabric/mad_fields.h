// libibmad's accessor, for data that it only reads.
#pragma once

#include <infiniband/mad.h>

namespace osmlash {

inline unsigned field_of(const void* data, MAD_FIELDS field) {
  return mad_get_field(const_cast<void*>(data), 0, field);
}

}  // namespace osmlash
