// Writes the history a moment late, so that no sweep waits for it or for the disk.
#pragma once

#include <mutex>

#include "operations/history.h"
#include "plugin/opensm/feature.h"

namespace osmlash {

// Any thread may use it.
class HistoryFiles {
 public:
  explicit HistoryFiles(const Daemon& daemon) : daemon_(daemon) {}
  ~HistoryFiles() {
    daemon_.guarded("writing the history", [&] { flush(); });
  }
  HistoryFiles(const HistoryFiles&) = delete;
  HistoryFiles& operator=(const HistoryFiles&) = delete;

  void add(Episode episode);
  void flush();

 private:
  const Daemon& daemon_;
  std::mutex writing_;  // guards the failure, and keeps the order
  std::string failure_;
  std::mutex mutex_;
  std::vector<Episode> waiting_;
};

}  // namespace osmlash
