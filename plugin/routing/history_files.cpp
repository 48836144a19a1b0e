#include "plugin/routing/history_files.h"

#include "base/journal.h"

namespace osmlash {

void HistoryFiles::add(Episode episode) {
  const std::lock_guard lock(mutex_);
  // Each keeps two plans alive, so behind a stuck disk the jobs that it touched are given up.
  if (waiting_.size() >= limits::max_examples) episode.before = episode.after = {};
  waiting_.push_back(std::move(episode));
}

void HistoryFiles::flush() {
  const std::lock_guard writing(writing_);
  std::vector<Episode> episodes;
  {
    const std::lock_guard lock(mutex_);
    episodes.swap(waiting_);
  }
  if (episodes.empty()) return;
  HistoryLines lines;
  for (const Episode& episode : episodes) add_records(episode, daemon_.instance.port(), lines);
  const auto append = [&](const char* file, const std::string& text) {
    append_to_journal(daemon_.cache_file(file), text, limits::max_history_bytes);
  };
  daemon_.try_writing(
      failure_,
      [&] {
        append("osmlash-history.jsonl", lines.fabric);
        append("osmlash-history-jobs.jsonl", lines.jobs);
      },
      "; the history has a gap");
}

}  // namespace osmlash
