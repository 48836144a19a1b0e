// osmlash path: one pair's hops, or one cable's users.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "cli/path_report.h"
#include "cli/sources.h"
#include "fabric/io/places.h"
#include "fabric/io/scanner.h"
#include "fabric/io/servers.h"

namespace osmlash {
namespace {

constexpr const char* path_examples = R"(Examples:
  sudo osmlash path node001 'node117 mlx5_2'
  osmlash path 12 345 --dump /var/log                  # by LID
  osmlash path node001 node117 --dump fabric.topo --tables fts.txt
  sudo osmlash path --through leaf07:19

Exit code: 0 delivered, 1 lost, 2 misuse or unreadable input.)";

struct PathArguments {
  Source source;
  std::string from;
  std::string to;
  std::optional<std::string> through;
  std::optional<unsigned> sl;
  bool json = false;
};

struct PathEnd {
  const Endpoint* endpoint;
  Lid lid;
};

std::optional<PathEnd> end_with_lid(const SwitchGraph& graph, std::string_view text) {
  Scanner digits(text);
  const auto number = digits.number();
  if (!number || !digits.rest().empty()) return std::nullopt;
  for (const Endpoint& end : graph.endpoints) {
    if (*number - raw(end.base_lid) < end.lid_count) return {{&end, static_cast<Lid>(*number)}};
  }
  return std::nullopt;
}

// The first adapter that the server has.
std::optional<Guid> port_of_server(const RoutedFabric& routed, std::string_view name) {
  const Servers servers(routed.fabric, routed.graph);
  const std::vector<const Server*> matches = servers.find(name);
  if (matches.empty()) return std::nullopt;
  if (matches.size() > 1) {
    throw std::invalid_argument(
        fmt::format(R"(it could be "{}" or "{}")", matches[0]->name, matches[1]->name));
  }
  for (const Server::Adapter& adapter : matches[0]->rails) {
    if (adapter.port != no_adapter) return adapter.port;
  }
  return std::nullopt;
}

// By its port's GUID, or as a server. The exact name of a node comes before another spelling.
std::optional<PortRef> host_port_called(const RoutedFabric& routed, std::string_view text) {
  Scanner digits(text);
  const auto number = text.starts_with("0x") ? digits.hex() : std::nullopt;
  const bool names_other_node = std::ranges::any_of(
      routed.fabric.nodes, [&](const Node& node) { return !node.is_host() && node.name == text; });
  if (names_other_node) return std::nullopt;
  const auto guid = number && digits.rest().empty() ? Guid{*number} : port_of_server(routed, text);
  for (const Endpoint& end : routed.graph.endpoints) {
    if (end.is_adapter() && guid == routed.fabric.port(end.port).guid) return end.port;
  }
  return std::nullopt;
}

PathEnd find_end(const RoutedFabric& routed, const std::string& text) {
  if (const auto end = end_with_lid(routed.graph, text)) return *end;
  try {
    const auto host = host_port_called(routed, text);
    const PortRef place = host ? *host : find_place(routed.fabric, text);
    const bool any_port =
        place.port == PortNumber{0} || routed.fabric.nodes[place.node].is_switch();
    for (const Endpoint& end : routed.graph.endpoints) {
      if (any_port ? end.port.node == place.node : end.port == place) return {&end, end.base_lid};
    }
    throw std::invalid_argument("it has no LID, or no cable to a switch");
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(fmt::format("{}: {}", text, problem.what()));
  }
}

PortRef find_cable(const Fabric& fabric, const std::string& text) {
  try {
    const PortRef place = find_place(fabric, text);
    if (fabric.port(place).peer) return place;
    throw std::invalid_argument("write NODE:PORT, with a port that has a cable");
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(fmt::format("--through {}: {}", text, problem.what()));
  }
}

PathReport report_path(const PathArguments& arguments, const RoutingDumps& dumps) {
  const PathEnd from = find_end(dumps, arguments.from);
  const PathEnd to = find_end(dumps, arguments.to);
  PathReport report{arguments.source.name(), dumps, {from.lid, to.lid}, {}, {}, {}, {}};
  const Sl path_sl = dumps.tables.path_sls.at(from.lid, to.lid);
  if (path_sl == no_path) report.not_checked.emplace_back("The two share no partition.");
  if (arguments.sl) {
    report.sl = static_cast<Sl>(*arguments.sl);
  } else if (dumps.has_path_sls && raw(path_sl) < sl_count) {
    report.sl = path_sl;
  } else {
    report.not_checked.emplace_back("The path's SL is unknown, and taken to be 0.");
  }
  if (!dumps.has_sl2vl) {
    report.not_checked.emplace_back("The SL2VL tables are unknown, and taken to give VL 0.");
  }
  if (dumps.adaptive_switches > 0) {
    report.not_checked.emplace_back(
        "Adaptive routing is on, so packets may take other paths than this static one.");
  }
  if (dumps.has_private_tables) {
    report.not_checked.emplace_back(
        "Switches have several private tables; this is the path of table 0.");
  }
  report.trace = trace_path(dumps, *from.endpoint, *to.endpoint, to.lid, report.sl);
  report.load = measure(dumps.graph, dumps.tables, thread_count({})).load;
  return report;
}

CableReport report_cable(const Source& source, const RoutingDumps& dumps, PortRef near) {
  const PortRef far = dumps.fabric.port(near).peer.value_or(near);
  return {source.name(),
          dumps,
          {{{near, far, users_of(dumps, near)}, {far, near, users_of(dumps, far)}}}};
}

Exit run_path(const PathArguments& arguments) {
  const RoutingDumps dumps = arguments.source.read_tables();
  const auto print = [&](const auto& report) {
    fmt::print("{}", arguments.json ? as_json(report) : as_text(compose(report), wants_colour()));
  };
  if (arguments.through) {
    print(report_cable(arguments.source, dumps, find_cable(dumps.fabric, *arguments.through)));
    return Exit::Sound;
  }
  const PathReport report = report_path(arguments, dumps);
  print(report);
  return report.trace.end == TraceEnd::Delivered ? Exit::Sound : Exit::Findings;
}

}  // namespace

void add_path_command(CLI::App& app, Action& chosen) {
  const auto arguments = std::make_shared<PathArguments>();
  CLI::App& command = *app.add_subcommand("path", "Show a path hop by hop, or who uses a cable");
  auto* from =
      command.add_option("A", arguments->from, "The sender: a server, NODE[:PORT], GUID or LID")
          ->type_name("");
  auto* to = command.add_option("B", arguments->to, "The receiver")->type_name("");
  auto* through =
      command.add_option("--through", arguments->through, "List the pairs that use this cable")
          ->type_name("NODE:PORT")
          ->excludes(from);
  command.add_option("--sl", arguments->sl, "Send on this SL instead of the path's")
      ->check(CLI::Range(0U, sl_count - 1).description(""))
      ->type_name("N")
      ->excludes(through);
  auto* dump =
      command
          .add_option(
              "--dump", arguments->source.input,
              "A folder of OpenSM or ibdiagnet, or with --tables a fabric (default: --live)")
          ->type_name("DIR");
  add_table_options(command, *dump, arguments->source);
  add_name_map_option(command, arguments->source);
  command.add_flag("--json", arguments->json, "Print JSON instead of text");
  command.footer(path_examples);
  command.callback([&chosen, arguments, to, through, dump] {
    if (to->empty() && through->empty()) throw CLI::RequiredError("A and B, or --through,");
    arguments->source.live = dump->empty();
    chosen = [arguments] { return run_path(*arguments); };
  });
}

}  // namespace osmlash
