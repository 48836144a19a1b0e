// The commands that act on this host's own adapters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.h"

namespace osmlash {

inline constexpr const char* no_adapter_message =
    "this host has no InfiniBand adapter, or its driver is not loaded";

struct LoopbackArguments {
  std::optional<std::string> adapter;
  std::optional<unsigned> port;
  std::optional<unsigned> lid;
  unsigned lmc = 0;
  std::optional<unsigned> sm_lid;
  std::uint64_t m_key = 0;
  bool dry_run = false;
  bool clear = false;
  bool replace = false;
  bool json = false;
};

struct DatConfArguments {
  std::string version = "2.0";
  std::optional<std::string> output;
  std::string net_folder = "/sys/class/net";
};

Exit run_loopback(const LoopbackArguments& arguments);
Exit run_dat_conf(const DatConfArguments& arguments);

}  // namespace osmlash
