#pragma once

#include <atomic>
#include <cstddef>
#include <stop_token>
#include <string>
#include <thread>

namespace osmlash {

// While it lives, a line on the terminal says what is being done. Nothing is shown for quick work,
// or if standard error is no terminal.
class Progress {
 public:
  explicit Progress(std::string activity, std::size_t total = 0);

  void advance() { ++done_; }

 private:
  void show_until(const std::stop_token& stop) const;

  std::string activity_;
  std::size_t total_;
  std::atomic<std::size_t> done_ = 0;
  std::jthread painter_;  // last, so that it ends first
};

}  // namespace osmlash
