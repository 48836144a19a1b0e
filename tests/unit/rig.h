// A controller on simulated devices, which answer its packets as switches do.
#pragma once

#include "operations/commands.h"
#include "operations/condition_json.h"

namespace osmlash {

// What a subnet manager's host keeps when its process ends.
struct CacheFolder {
  std::string state;
  std::string drains;
};

struct Rig {
  explicit Rig(Fabric cabling) : whole(std::move(cabling)) {}

  // With all the sweeps and searches that follow from it.
  void sweep(SweepCause cause = SweepCause::Fault);
  void start(SweepCause cause = SweepCause::FirstSweep);
  // As another process, on another port, with that folder.
  void fail_over(CacheFolder other = {});
  void tick(Tick event);
  void set_jobs(const std::string& text);
  // As the command does it. Gives the first answer, with the outcome's "problems".
  OrderedJson command(const std::string& name, const std::vector<std::string>& places = {},
                      bool force = false);

  // Nodes, or NODE:PORT for cables. A switch loses its tables.
  void unplug(const std::string& place);
  void plug(const std::string& place);

  RoutedFabric in_sight() const;
  // Of the devices, toward the LIDs in sight.
  RoutedFabric tables() const;
  // Whether the route between some two hosts passes it.
  bool carries_hosts(const std::string& place) const;
  bool has_logged(std::string_view text) const;

  Fabric whole;
  std::set<PortRef> unplugged;
  Controller controller;
  Solve solver = solve;
  PlanRequest request;
  CacheFolder folder;
  std::string jobs;
  Guid manager{1};
  WallTime now{std::chrono::hours(500'000)};
  std::function<Fate(const Node&, const Packet&)> fate_of;  // by default, all are taken
  std::function<void()> after_each_write;

  std::vector<std::string> log;
  std::vector<Packet> writes;  // of forwarding blocks that were taken

 private:
  struct Device {
    std::map<std::pair<Table, std::uint32_t>, Block> blocks;
    std::set<PortNumber> active;
  };

  Subnet discover();
  void exchange(const Subnet& subnet, std::vector<Packet>& packets);
  void activate(const Fabric& seen);
  Actions::Wish note(const Actions& actions);
  void follow(Actions::Wish wish);

  std::map<Guid, Device> devices_;
  std::optional<JobSearch> search_;
  unsigned sweeps_in_a_row_ = 0;
};

}  // namespace osmlash
