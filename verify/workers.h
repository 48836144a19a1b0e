// Shares blocks of LIDs and multicast trees among threads.
#pragma once

#include <optional>

#include "base/parallel.h"
#include "verify/flow.h"

namespace osmlash::verify {

struct Worker {
  explicit Worker(const Subnet& subnet) : block(subnet.graph, subnet.order), flow(subnet) {}

  RouteBlock block;
  Flow flow;
};

class Workers {
 public:
  Workers(const Subnet& subnet, unsigned threads)
      : subnet_(subnet), workers_(subnet.workers_for(subnet.destinations.size(), threads)) {}

  // Calls work(worker, task) for each task, on as many threads as that many LIDs are worth.
  template <class Work>
  void share(std::size_t tasks, std::size_t lids, Work&& work) {
    share_tasks(tasks, subnet_.workers_for(lids, static_cast<unsigned>(workers_.size())),
                [&](std::size_t thread, std::size_t task) {
                  std::optional<Worker>& worker = workers_[thread];
                  work(worker ? *worker : worker.emplace(subnet_), task);
                });
  }

  // Sends along the trees, and calls work(worker, number) with each block of `destinations` loaded
  // from the forwarding tables.
  template <class Work>
  void follow(std::span<const MulticastTree> multicast, std::span<const Destination> destinations,
              DependencyGraph& dependencies, Work&& work) {
    const Tables& tables = subnet_.lanes.tables;
    const std::size_t trees = subnet_.lanes.traffic.with_multicast ? multicast.size() : 0;
    share(trees + block_count(destinations), destinations.size(),
          [&](Worker& worker, std::size_t task) {
            if (task < trees) return worker.flow.send(multicast[task], dependencies);
            const std::span<const Destination> block = block_of(destinations, task - trees);
            std::vector<const PortNumber*> columns;
            columns.reserve(block.size());
            for (const Destination& to : block) {
              columns.push_back(tables.forwarding.toward(to.lid).data());
            }
            worker.block.load(block, columns);
            work(worker, task - trees);
          });
  }

  template <class Visit>
  void for_each_flow(Visit&& visit) const {
    for (const std::optional<Worker>& worker : workers_) {
      if (worker) visit(worker->flow);
    }
  }

 private:
  const Subnet& subnet_;
  std::vector<std::optional<Worker>> workers_;  // each is made by its own thread
};

}  // namespace osmlash::verify
