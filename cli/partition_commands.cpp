#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "base/files.h"
#include "base/limits.h"
#include "cli/command.h"
#include "cli/partition_output.h"
#include "fabric/io/topology.h"

namespace osmlash {
namespace {

struct CheckRequest {
  std::string file;
  std::optional<std::string> fabric;
  unsigned port_mtu = 0;
  unsigned port_pkeys = limits::default_port_pkeys;
  std::string opensm = OSMLASH_OPENSM_RELEASE;
  bool json = false;
  bool fix = false;
};

qos::Subnet subnet_for(const CheckRequest& request) {
  qos::Subnet subnet;
  if (request.opensm == "3.3.24") subnet.highest_rate = qos::highest_rate_3_3_24;
  subnet.usual_pkeys = request.port_pkeys;
  if (request.fabric) {
    const qos::Code* mtu = qos::mtus().find_amount(request.port_mtu);
    const Fabric fabric = read_topology_file(*request.fabric);
    subnet.ports = qos::host_ports(fabric, mtu != nullptr ? mtu->number : 0);
    subnet.inventory.emplace(fabric);
  }
  return subnet;
}

Exit check_partitions(const CheckRequest& request) {
  const std::string text =
      read_file(request.file == "-" ? "/dev/stdin" : request.file, limits::max_partitions_bytes);
  const qos::Subnet subnet = subnet_for(request);
  const qos::Review review = qos::review(text, subnet);
  const auto fixed = request.fix ? std::optional(qos::corrected(text, subnet)) : std::nullopt;
  if (request.json) {
    fmt::print("{}", review_as_json(request.file, review, fixed));
  } else {
    fmt::print(fixed ? stderr : stdout, "{}", review_as_text(request.file, review));
    if (fixed) fmt::print("{}", *fixed);
  }
  return review.errors == 0 ? Exit::Sound : Exit::Findings;
}

void add_check_partitions(CLI::App& app, Action& chosen) {
  const auto request = std::make_shared<CheckRequest>();
  CLI::App* command =
      app.add_subcommand("check-partitions", "Check a partitions.conf before OpenSM reads it");
  command->add_option("FILE", request->file, "The partitions.conf, or - for standard input")
      ->required();
  CLI::Option* fabric =
      command
          ->add_option(
              "--fabric", request->fabric,
              "Also check that members are in this fabric, and that their links let them join")
          ->type_name("DUMP");
  command
      ->add_option("--port-mtu", request->port_mtu, "The ports' MTU, which a dump does not state")
      ->type_name("BYTES")
      ->check(CLI::IsMember({256, 512, 1024, 2048, 4096}))
      ->needs(fabric);
  command->add_option("--port-pkeys", request->port_pkeys, "The P_Keys that a port's table holds")
      ->type_name("N")
      ->check(CLI::Range(1U, 65535U).description(""))
      ->capture_default_str();
  command->add_option("--opensm", request->opensm, "The release whose rate codes are legal")
      ->type_name("RELEASE")
      ->check(CLI::IsMember({"3.3.23", "3.3.24"}))
      ->capture_default_str();
  command->add_flag("--fix", request->fix,
                    "Print the corrected file, and the messages on standard error");
  command->add_flag("--json", request->json, "Print the findings, partitions and groups as JSON");
  command->footer(R"(Exits 0 if FILE has no errors, 1 if it has, and 2 if it cannot be read.

Examples:
  osmlash check-partitions /etc/opensm/partitions.conf
  ibnetdiscover > fabric.topo
  osmlash check-partitions partitions.conf --fabric fabric.topo --port-mtu 4096
  osmlash check-partitions partitions.conf --fabric fabric.topo --fix > partitions.new)");
  command->callback(
      [request, &chosen] { chosen = [request] { return check_partitions(*request); }; });
}

void add_rates(CLI::App& app, Action& chosen) {
  CLI::App* command =
      app.add_subcommand("rates", "Print the rate and MTU codes of partitions.conf");
  const CLI::Option* json = command->add_flag("--json")->description("Print them as JSON");
  command->footer("Examples:\n  osmlash rates\n  osmlash rates | grep EDR");
  command->callback([json, &chosen] {
    chosen = [json] {
      fmt::print("{}", json->count() > 0 ? codes_as_json() : codes_as_text());
      return Exit::Sound;
    };
  });
}

}  // namespace

void add_partition_commands(CLI::App& app, Action& chosen) {
  add_check_partitions(app, chosen);
  add_rates(app, chosen);
}

}  // namespace osmlash
