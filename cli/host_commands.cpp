#include "cli/host_commands.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "base/limits.h"

namespace osmlash {
namespace {

// CLI11 takes an empty value for a flag that was not given, and "--ca $UNSET" must not mean "all".
std::string refuse_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

void add_loopback(CLI::App& app, Action& chosen) {
  const auto arguments = std::make_shared<LoopbackArguments>();
  CLI::App* command =
      app.add_subcommand("loopback", "Give LIDs to this host's uncabled InfiniBand ports");
  const auto unicast = CLI::Range(1U, limits::max_unicast_lid);
  command->add_option("--ca", arguments->adapter, "Only this adapter")
      ->option_text("NAME")
      ->check(refuse_empty);
  command->add_option("--port", arguments->port, "Only ports with this number")
      ->option_text("N")
      ->check(CLI::Range(1U, limits::max_port));
  auto* lid = command
                  ->add_option("--lid", arguments->lid,
                               "The first port's base LID; further ports get the next free ones "
                               "(default: the lowest free)")
                  ->option_text("LID")
                  ->check(unicast);
  auto* lmc = command->add_option("--lmc", arguments->lmc, "Give each port 2^N LIDs (default: 0)")
                  ->option_text("N")
                  ->check(CLI::Range(0U, limits::max_lmc));
  auto* sm_lid =
      command->add_option("--sm-lid", arguments->sm_lid, "The SM LID (default: the port's own LID)")
          ->option_text("LID")
          ->check(unicast);
  command->add_option("--m-key", arguments->m_key, "The M_Key that protects the ports")
      ->option_text("KEY");
  command->add_flag("--clear", arguments->clear, "Take the LIDs of uncabled ports away instead")
      ->excludes(lid, lmc, sm_lid);
  command->add_flag("--replace", arguments->replace, "Give --lid even to a port that has another")
      ->needs(lid);
  command->add_flag("--dry-run", arguments->dry_run, "Say what would be done, and change nothing");
  command->add_flag("--json", arguments->json, "Print JSON");
  command->footer(R"(An adapter can loop traffic back without a cable once its port has a LID.
Linked ports, Ethernet ports and ports that have a LID are left alone. Needs root.

Examples:
  osmlash loopback                                every uncabled port
  osmlash loopback --dry-run --json               what would be done
  osmlash loopback --ca mlx5_0 --port 1 --lid 8   one port, with a chosen LID
  osmlash loopback --clear                        undo it)");
  command->callback([&chosen, arguments] { chosen = [=] { return run_loopback(*arguments); }; });
}

void add_dat_conf(CLI::App& app, Action& chosen) {
  const auto arguments = std::make_shared<DatConfArguments>();
  CLI::App* command = app.add_subcommand(
      "dat-conf", "Write a uDAPL dat.conf for this host's adapters and IPoIB interfaces");
  command->add_option("--dat", arguments->version, "The DAT version (default: 2.0)")
      ->option_text("1.2|2.0")
      ->check(CLI::IsMember({"1.2", "2.0"}));
  command
      ->add_option("-o,--output", arguments->output,
                   "Replace this file and keep a backup (default: print)")
      ->option_text("FILE")
      ->check(refuse_empty);
  command
      ->add_option("--net-dir", arguments->net_folder,
                   "Where the interfaces are listed (default: /sys/class/net)")
      ->option_text("DIR")
      ->check(CLI::ExistingDirectory);
  command->footer(R"(Examples:
  osmlash dat-conf                     look at it first
  osmlash dat-conf -o /etc/dat.conf    install it
  osmlash dat-conf --dat 1.2           for programs built against DAT 1.2)");
  command->callback([&chosen, arguments] { chosen = [=] { return run_dat_conf(*arguments); }; });
}

}  // namespace

void add_host_commands(CLI::App& app, Action& chosen) {
  add_loopback(app, chosen);
  add_dat_conf(app, chosen);
}

}  // namespace osmlash
