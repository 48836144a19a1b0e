#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "cli/host_commands.h"
#include "loopback/port_editor.h"

namespace osmlash {
namespace {

using loopback::Address;
using loopback::LidBlock;
using loopback::LocalPort;
using loopback::Outcome;
using loopback::PortReport;

std::vector<LocalPort> select(const std::vector<LocalPort>& ports,
                              const LoopbackArguments& arguments) {
  std::vector<LocalPort> selected;
  std::vector<std::string> names;
  for (const LocalPort& port : ports) {
    names.push_back(port.name());
    if (arguments.adapter.value_or(port.adapter) == port.adapter &&
        arguments.port.value_or(raw(port.number)) == raw(port.number)) {
      selected.push_back(port);
    }
  }
  if (selected.empty() && !ports.empty()) {
    throw std::runtime_error(
        fmt::format("no port matches --ca and --port; this host has {}", fmt::join(names, ", ")));
  }
  return selected;
}

bool holds(const LocalPort& port, LidBlock lids) {
  return port.is_infiniband && port.status.address.lids == lids;
}

// Returns whether --lid, if given, found a port to go to.
bool edit_ports(loopback::PortEditor& editor, const std::vector<LocalPort>& ports,
                const LoopbackArguments& arguments, LidBlock first,
                std::vector<PortReport>& reports) {
  bool offered =
      !arguments.lid || std::ranges::any_of(ports, [&](auto& port) { return holds(port, first); });
  const loopback::ChooseAddress choose = [&](const loopback::LidSet& taken) {
    const std::optional<LidBlock> lids = taken.lowest_free(first.lmc, first.base);
    if (!offered && lids != first) {
      throw loopback::PortError(
          Outcome::NoFreeLid,
          fmt::format("cannot get {}: in use on this host or in its fabric", describe(first)));
    }
    if (!lids) throw loopback::PortError(Outcome::NoFreeLid, "no LID is free for it");
    offered = true;
    return Address{*lids, static_cast<Lid>(arguments.sm_lid.value_or(lids->first()))};
  };
  for (const LocalPort& port : ports) {
    if (arguments.clear) {
      reports.push_back(editor.clear(port));
    } else if (arguments.replace && !offered) {
      reports.push_back(editor.replace(port, choose));
    } else {
      reports.push_back(editor.assign(port, choose));
    }
  }
  return offered;
}

nlohmann::ordered_json to_json(const Address& address) {
  return {
      {"lid", address.lids.first()}, {"lmc", address.lids.lmc}, {"sm_lid", raw(address.sm_lid)}};
}

void print_json(const std::vector<PortReport>& reports, const std::vector<std::string>& problems) {
  auto ports = nlohmann::ordered_json::array();
  for (const auto& [port, outcome, message, wanted] : reports) {
    nlohmann::ordered_json item{{"ca", port.adapter},
                                {"port", raw(port.number)},
                                {"guid", fmt::format("{:#018x}", raw(port.guid))},
                                {"result", name_of(outcome)},
                                {"message", message}};
    item.update(to_json(port.status.address));
    item["wanted"] = wanted ? to_json(*wanted) : nullptr;
    ports.push_back(std::move(item));
  }
  const nlohmann::ordered_json document{{"format", 1}, {"ports", ports}, {"problems", problems}};
  fmt::print("{}\n", document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

Exit run_loopback(const LoopbackArguments& arguments) {
  const LidBlock first{static_cast<Lid>(arguments.lid.value_or(1)),
                       static_cast<std::uint8_t>(arguments.lmc)};
  if (arguments.lid && !first.is_legal()) {
    throw std::runtime_error(
        fmt::format("with --lmc {}, --lid must be a multiple of {}", arguments.lmc, first.size()));
  }
  auto [ports, problems] = loopback::list_local_ports();
  if (ports.empty()) problems.emplace_back(no_adapter_message);
  const std::vector<LocalPort> selected = select(ports, arguments);
  loopback::PortEditor editor(
      ports, ports, [&](const LocalPort& port) { return open_umad_channel(port, arguments.m_key); },
      arguments.dry_run);

  std::vector<PortReport> reports;
  const bool offered = edit_ports(editor, selected, arguments, first, reports);
  const bool failed = std::ranges::any_of(reports, loopback::is_failure, &PortReport::outcome);
  if (!offered && !failed && !ports.empty()) {
    problems.push_back(fmt::format(
        "no port got {}{}", describe(first),
        arguments.replace ? "" : "; to change the LID of an uncabled port, add --replace"));
  }

  if (arguments.json) {
    print_json(reports, problems);
  } else {
    for (const PortReport& report : reports) {
      fmt::print("{}: {}{}\n", report.port.name(), report.message,
                 report.outcome == Outcome::MKeyRefused ? " (see --m-key)" : "");
    }
    for (const std::string& problem : problems) fmt::print(stderr, "osmlash: {}\n", problem);
  }
  return failed || !problems.empty() ? Exit::Findings : Exit::Sound;
}

}  // namespace osmlash
