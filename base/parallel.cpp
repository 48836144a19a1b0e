#include "base/parallel.h"

#include <future>
#include <vector>

namespace osmlash {

void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < count; ++i) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, std::cref(work), i));
  }
  if (count > 0) work(0);
  for (auto& other : others) other.get();
}

}  // namespace osmlash
