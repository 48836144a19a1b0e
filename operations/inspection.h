// What the status says of errors, jobs and cabling. It takes a while and changes between sweeps, so
// it is worked out beside them.
#pragma once

#include "controller/controller.h"
#include "diagnosis/crossings.h"
#include "fabric/cabling_check.h"

namespace osmlash {

struct Inspection {
  struct Erring {
    Part cable;
    double errors_per_second = 0;
    std::vector<std::string> jobs;
  };
  struct DeadRail {
    std::string job;
    std::string text;
  };
  struct Miscabling {
    CablingFinding finding;
    std::vector<Part::End> ends;
    bool needs_attention = false;
  };

  Metering metering{};
  std::size_t erring_count = 0;
  std::vector<Erring> erring;  // the worst
  std::size_t job_count = 0;
  std::vector<DeadRail> dead_rails;
  std::vector<Miscabling> cabling;
  std::string plan_problem;
};

// The scheduler's id, or else the first server.
std::string label_of(const Job& job);

// Keeps what an earlier inspection has worked out, as far as it still holds.
class Inspector {
 public:
  // A topology file. One without a path stands for none.
  void set_cabling_plan(const WatchedFile::Content& file);
  // Nothing if all is as it was.
  std::optional<Inspection> inspect(const Situation& now);

 private:
  void list_erring(const Situation& now);
  void list_cabling(const Plan& plan);

  Situation last_;
  std::optional<Fabric> cabling_plan_;
  bool has_new_plan_ = false;
  std::optional<Crossings> crossings_;  // of last_
  Inspection inspection_;
};

}  // namespace osmlash
