#include "base/progress.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace osmlash {

Progress::Progress(std::string activity, std::size_t total)
    : activity_(std::move(activity)), total_(total) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ = std::jthread([this](const std::stop_token& stop) { show_until(stop); });
}

void Progress::show_until(const std::stop_token& stop) const {
  using std::chrono::steady_clock;
  const auto start = steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  bool shown = false;
  while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(200),
                           [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = steady_clock::now() - start;
    const std::string count =
        total_ == 0 ? "" : ": " + std::to_string(done_) + " of " + std::to_string(total_);
    std::fprintf(stderr, "\r%s%s (%.0f s)\x1b[K", activity_.c_str(), count.c_str(),
                 elapsed.count());
    shown = true;
  }
  if (shown) std::fputs("\r\x1b[K", stderr);
}

}  // namespace osmlash
