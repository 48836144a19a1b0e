#include "loopback/dat_conf.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <span>

#include "base/text.h"

namespace osmlash::loopback {
namespace {

// A provider opens either an interface or a port. The names are patterns for fmt; an empty one
// means that the provider has no such entry.
struct Provider {
  const char* library;
  bool opens_netdev;
  const char* default_name;
  std::string_view port_name;      // {0} adapter, {1} its position, {2} port
  std::string_view ethernet_name;  // the same, for a RoCE port
  std::string_view netdev_name;    // {0} interface, {1} its position
  std::string_view port_alias{};   // a second name for each InfiniBand port
};

constexpr std::array dat1_providers{Provider{"libdaplcma.so.1", true, "OpenIB-cma",
                                             "OpenIB-cma{1}-{2}", "", "OpenIB-cma-netdev{1}"},
                                    Provider{"libdaplscm.so.1", false, "OpenIB-scm",
                                             "OpenIB-scm{1}-{2}", "", "OpenIB-scm-netdev{1}"}};

// libdapl's own file ends the scm names of mlx5, qib and hfi1 in "s", those of older adapters
// without it, and has both for mlx4. Job scripts use these names, so every port gets both.
constexpr std::array dat2_providers{
    Provider{"libdaplofa.so.2", true, "ofa-v2-cma", "ofa-v2-cma-{0}-{2}", "", "ofa-v2-{0}"},
    Provider{"libdaploscm.so.2", false, "ofa-v2-scm", "ofa-v2-{0}-{2}", "ofa-v2-scm-roe-{0}-{2}",
             "ofa-v2-scm-{0}", "ofa-v2-{0}-{2}s"},
    Provider{"libdaploucm.so.2", false, "ofa-v2-ucm", "ofa-v2-{0}-{2}u", "", "ofa-v2-ucm-{0}"}};

// The kernel allows quotes and '#' in names, which would change the meaning of a line.
bool can_be_written(const std::string& name, std::vector<std::string>& warnings) {
  const bool plain = std::ranges::all_of(
      name, [](char c) { return c > ' ' && c < 0x7f && c != '"' && c != '#' && c != '\\'; });
  if (!plain) {
    warnings.push_back(fmt::format("left out {}: dat.conf cannot hold that name", printable(name)));
  }
  return plain;
}

DatEntry entry_for(const Provider& provider, std::string name, const LocalPort& port) {
  return {std::move(name), provider.library, fmt::format("{} {}", port.adapter, raw(port.number)),
          port.status.is_active()};
}

DatEntry entry_for(const Provider& provider, std::string name, const Netdev& netdev) {
  return {std::move(name), provider.library, netdev.name + " 0", netdev.is_up};
}

// An interface and its port stand for each other, unless the interface is a partition's.
bool belongs_to(const Netdev& netdev, const LocalPort& port) {
  return port.is_infiniband && netdev.port_guid == port.guid && !netdev.is_child;
}

struct Inventory {
  std::vector<LocalPort> ports;
  std::vector<Netdev> netdevs;

  void add_port_entries(const Provider& provider, std::vector<DatEntry>& entries) const {
    std::set<std::string> adapters;
    for (const LocalPort& port : ports) {
      adapters.insert(port.adapter);
      const std::string_view pattern =
          port.is_infiniband ? provider.port_name : provider.ethernet_name;
      if (pattern.empty()) continue;
      const auto name_by = [&](std::string_view form) {
        return fmt::format(fmt::runtime(form), port.adapter, adapters.size() - 1, raw(port.number));
      };
      const auto netdev = std::ranges::find_if(
          netdevs, [&](const Netdev& candidate) { return belongs_to(candidate, port); });
      if (!provider.opens_netdev) {
        entries.push_back(entry_for(provider, name_by(pattern), port));
      } else if (netdev != netdevs.end()) {
        entries.push_back(entry_for(provider, name_by(pattern), *netdev));
      }
      if (port.is_infiniband && !provider.port_alias.empty()) {
        entries.push_back(entry_for(provider, name_by(provider.port_alias), port));
      }
    }
  }

  void add_netdev_entries(const Provider& provider, std::vector<DatEntry>& entries) const {
    for (std::size_t position = 0; position < netdevs.size(); ++position) {
      const Netdev& netdev = netdevs[position];
      const std::string name =
          fmt::format(fmt::runtime(provider.netdev_name), netdev.name, position);
      const auto port = std::ranges::find_if(
          ports, [&](const LocalPort& candidate) { return belongs_to(netdev, candidate); });
      if (provider.opens_netdev) {
        entries.push_back(entry_for(provider, name, netdev));
      } else if (port != ports.end()) {
        entries.push_back(entry_for(provider, name, *port));
      }
    }
  }

  // The first interface that is up; the first active port, else one that can loop back.
  void add_default_entry(const Provider& provider, std::vector<DatEntry>& entries) const {
    if (provider.opens_netdev) {
      const auto best = std::ranges::max_element(netdevs, {}, &Netdev::is_up);
      if (best != netdevs.end())
        entries.push_back(entry_for(provider, provider.default_name, *best));
      return;
    }
    const auto usable = [&](const LocalPort& port) {
      return port.is_infiniband || !provider.ethernet_name.empty();
    };
    const auto best = std::ranges::max_element(ports, {}, [&](const LocalPort& port) {
      return std::array{usable(port), port.status.is_active(), port.is_infiniband,
                        port.status.has_lid()};
    });
    if (best != ports.end() && usable(*best)) {
      entries.push_back(entry_for(provider, provider.default_name, *best));
    }
  }
};

}  // namespace

DatConf make_dat_conf(DatVersion version, std::vector<LocalPort> ports,
                      std::vector<Netdev> netdevs) {
  DatConf conf{version, {}, {}};
  std::erase_if(ports, [&](auto& port) { return !can_be_written(port.adapter, conf.warnings); });
  std::erase_if(netdevs, [&](auto& netdev) { return !can_be_written(netdev.name, conf.warnings); });
  const Inventory host{std::move(ports), std::move(netdevs)};
  const auto providers = version == DatVersion::V1_2 ? std::span<const Provider>(dat1_providers)
                                                     : std::span<const Provider>(dat2_providers);
  for (const Provider& provider : providers) host.add_default_entry(provider, conf.entries);
  for (const Provider& provider : providers) host.add_port_entries(provider, conf.entries);
  for (const Provider& provider : providers) host.add_netdev_entries(provider, conf.entries);
  std::ranges::stable_sort(conf.entries, std::greater(), &DatEntry::is_active);
  if (host.netdevs.empty() && !conf.entries.empty()) {
    conf.warnings.emplace_back(
        "this host has no IPoIB interface, so there is no cma entry (modprobe ib_ipoib)");
  }
  return conf;
}

std::string DatConf::text() const {
  const char* number = version == DatVersion::V1_2 ? "1.2" : "2.0";
  std::string result = fmt::format(
      "# uDAPL providers for this host's adapters, active ports first.\n"
      "# Written by: osmlash dat-conf --dat {}\n",
      number);
  for (const DatEntry& entry : entries) {
    result += fmt::format("{0} u{1} nonthreadsafe default {2} dapl.{1} \"{3}\" \"\"\n", entry.name,
                          number, entry.library, entry.parameters);
  }
  return result;
}

std::vector<std::string> DatConf::missing_libraries() const {
  std::set<std::string> libraries;
  for (const DatEntry& entry : entries) libraries.insert(entry.library);
  std::vector<std::string> missing;
  for (const std::string& library : libraries) {
    // The loader searches as it would for libdat, runs nothing, and errs only if it finds nothing.
    if (dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr && dlerror() != nullptr) {
      missing.push_back(library);
    }
  }
  return missing;
}

}  // namespace osmlash::loopback
