// Turns a schedule into packets, step by step. Only what differs from the record is written.
#pragma once

#include "controller/device_record.h"

namespace osmlash {

class Rollout {
 public:
  // Around the proved steps come those that they take for granted: first the entries toward LIDs
  // that are nobody's go, and last come the tables that no traffic depends on.
  Rollout(const Subnet& subnet, const DeviceRecord& record, std::shared_ptr<const Plan> plan,
          Schedule proved);
  // In place of the rest of a schedule. The inactive cables are about to be activated all the same,
  // so no entry may lead to them.
  static Rollout closing_inactive_cables(const Subnet& subnet, const DeviceRecord& record,
                                         std::shared_ptr<const Plan> plan);

  bool is_done() const { return next_step_ == steps_->size(); }
  const Step& step() const { return (*steps_)[next_step_]; }
  // The next share of the step's packets. None once it has no more.
  std::vector<Packet> writes(const Subnet& subnet, const DeviceRecord& record,
                             const std::set<Guid>& single_writes_only);
  void repeat_step() { next_node_ = 0; }
  void finish_step();

 private:
  Rollout(std::shared_ptr<const Plan> plan, Schedule steps, std::size_t afterword);

  std::shared_ptr<const Plan> plan_;
  std::shared_ptr<const Schedule> steps_;
  std::size_t afterword_;  // the first step behind the proved ones
  std::size_t next_step_ = 0;
  std::size_t next_node_ = 0;
};

}  // namespace osmlash
