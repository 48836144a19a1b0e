// Decides, before each of OpenSM's parses, which partitions it is to be given.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "qos/partitions/last_good.h"
#include "qos/partitions/review.h"

namespace osmlash::qos {

enum class Level : std::uint8_t { Info, Warning, Error };

// A line for OpenSM's log.
struct Note {
  Level level = Level::Info;
  std::string text;
  auto operator<=>(const Note&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Decision {
  std::string for_opensm;
  Groups groups;        // those that OpenSM will want to have
  bool edited = false;  // the text in force is not that of the previous decision
  std::vector<Note> notes;
  bool fell_back = false;  // the last good file, or a part of this one, is in force
};

class Guard {
 public:
  Guard(std::filesystem::path file, const std::filesystem::path& cache_dir,
        std::string_view instance = "");

  // In order of choice: the operator's file, repaired; the last good one; the sound definitions.
  Decision repair(const Subnet& subnet);
  // Only the notes and groups, for an OpenSM that reads the operator's file itself.
  Decision warn(const Subnet& subnet) const;

 private:
  struct Reading;

  Reading read(const Subnet& subnet, bool repairing, std::vector<Note>& notes) const;
  bool is_trustworthy(const Reading& reading) const;
  Review fall_back(Reading& reading, const Subnet& subnet, std::vector<Note>& notes) const;
  Review opensm_default(const Subnet& subnet, std::vector<Note>& notes) const;

  std::filesystem::path file_;
  LastGood last_good_;
  std::optional<std::string> previous_text_;
};

}  // namespace osmlash::qos
