#pragma once

#include <cstddef>
#include <functional>

namespace osmlash {

// Calls work(0) to work(count - 1) at the same time and waits for all. Rethrows the first
// exception. If the system grants no thread, the calls run one after another.
void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

// Calls work(thread, task) once for each task below `tasks`, on `threads` threads. Each takes the
// next task when it is free, so a result must not depend on which thread does what.
void share_tasks(std::size_t tasks, std::size_t threads,
                 const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace osmlash
