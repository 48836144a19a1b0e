#include "plugin/routing/tree_files.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "engine/ranks.h"
#include "fabric/io/guid_list.h"

namespace osmlash {

TreeHints read_tree_files(const osm_subn_opt_t& options, std::vector<std::string>& problems) {
  const auto read = [&](std::string_view option, const char* file) -> std::vector<Guid> {
    if (file == nullptr) return {};
    try {
      // Reading a pipe could stop the subnet manager for good.
      if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)) {
        throw std::runtime_error(fmt::format("{} is no regular file", file));
      }
      return parse_guid_list(read_file(file, limits::max_name_map_bytes), file);
    } catch (const std::runtime_error& problem) {
      problems.push_back(fmt::format("ignoring {}: {}", option, problem.what()));
      return {};
    }
  };
  return {read("guid_routing_order_file", options.guid_routing_order_file),
          read("cn_guid_file", options.cn_guid_file), read("io_guid_file", options.io_guid_file),
          read("root_guid_file", options.root_guid_file)};
}

void write_rank_order(const Daemon& daemon, const Plan& plan) {
  std::string text;
  const RankedHosts ranked = rank_hosts(plan, plan.request.tree);
  for (const Endpoint& host : ranked.compute) {
    text += fmt::format("0x{:04x}\t{}\n", raw(host.base_lid),
                        printable(plan.fabric.nodes[host.port.node].name));
  }
  const std::filesystem::path folder = daemon.osm.subn.opt.dump_files_dir;
  write_file_atomically(daemon.instance.own(folder / "opensm-ftree-ca-order.dump"), text);
}

}  // namespace osmlash
