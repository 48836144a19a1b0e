#include "base/parallel.h"

#include <algorithm>
#include <atomic>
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

void share_tasks(std::size_t tasks, std::size_t threads,
                 const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  run_in_parallel(std::min(tasks, threads), [&](std::size_t thread) {
    for (std::size_t task = next++; task < tasks; task = next++) work(thread, task);
  });
}

}  // namespace osmlash
