#include "loopback/port_editor.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "loopback/survey.h"

namespace osmlash::loopback {
namespace {

std::string describe(const Address& address) {
  return fmt::format("{}, SM LID {}", describe(address.lids), raw(address.sm_lid));
}

std::optional<PortReport> reason_to_leave(const LocalPort& port, Edit kind) {
  const auto leave = [&](Outcome outcome, const std::string& reason) {
    return PortReport{port, outcome, "left alone: " + reason, {}};
  };
  if (!port.is_infiniband) return leave(Outcome::Ethernet, "it is an Ethernet port");
  if (!port.status.is_uncabled()) {
    return leave(Outcome::Linked, "it has a link, so its LID is up to the subnet manager");
  }
  if (kind == Edit::Assign && port.status.has_lid()) {
    return leave(Outcome::HasLid, "it already has " + describe(port.status.address));
  }
  if (kind == Edit::Clear && !port.status.has_lid()) return leave(Outcome::NoLid, "it has no LID");
  return std::nullopt;
}

bool took(const Address& wanted, const PortStatus& status) {
  return is_unicast(wanted.lids.base) ? status.address == wanted : !status.has_lid();
}

// The answer to a Set can be lost, or can echo what the port did not keep, so only a fresh reading
// counts. A port drops a Set with a wrong M_Key, and that reading tells this from mere silence.
void write_address(SmpChannel& channel, LocalPort& port, const PortInfo& before,
                   const Address& wanted) {
  std::optional<PortError> failure;
  try {
    channel.set_port_info(port.number, before.with_address(wanted));
  } catch (const PortError& error) {
    failure = error;
  }
  const PortInfo after = channel.get_port_info(port.number);
  port.status = after.status();
  if (took(wanted, port.status)) return;
  if (before.has_other_m_key(channel.m_key()) ||
      after.m_key_violations() > before.m_key_violations()) {
    throw PortError(Outcome::MKeyRefused,
                    "refused the change because an M_Key protects it; give the key that its last "
                    "subnet manager set, or reset the adapter");
  }
  // qib takes only unicast LIDs, so no Set can clear one of its ports.
  if (failure && failure->outcome == Outcome::Rejected && !is_unicast(wanted.lids.base)) {
    throw PortError(
        Outcome::Rejected,
        fmt::format("keeps {}: its driver refuses LID 0, as qib does; reload the driver "
                    "to clear it, or give it another LID with --replace --lid",
                    describe(port.status.address.lids)));
  }
  if (failure) throw PortError(*failure);
  throw PortError(Outcome::Rejected,
                  "accepted the change but reads back " + describe(port.status.address));
}

}  // namespace

PortEditor::PortEditor(std::vector<LocalPort> ports, std::vector<LocalPort> windows,
                       Connect connect, bool dry_run)
    : ports_(std::move(ports)),
      windows_(std::move(windows)),
      connect_(std::move(connect)),
      dry_run_(dry_run) {
  for (const LocalPort& port : ports_) {
    if (!port.is_infiniband) continue;
    taken_.add(port.status.address.lids);
    if (!port.status.is_uncabled()) taken_.add({port.status.address.sm_lid});
  }
}

PortReport PortEditor::assign(const LocalPort& port, const ChooseAddress& choose) {
  return edit(port, Edit::Assign, choose);
}

PortReport PortEditor::replace(const LocalPort& port, const ChooseAddress& choose) {
  return edit(port, Edit::Replace, choose);
}

PortReport PortEditor::clear(const LocalPort& port) { return edit(port, Edit::Clear, {}); }

PortReport PortEditor::edit(LocalPort port, Edit kind, const ChooseAddress& choose) {
  const bool assigning = kind != Edit::Clear;
  if (auto report = reason_to_leave(port, kind)) return *report;
  std::optional<Address> wanted;
  try {
    const std::unique_ptr<SmpChannel> channel = connect_(port);
    // The listing may be old, and so may this reading once a LID has been chosen.
    port.status = channel->get_port_info(port.number).status();
    taken_.add(port.status.address.lids);
    if (auto report = reason_to_leave(port, kind)) return *report;
    if (assigning) survey(*channel, port);
    wanted = assigning ? choose(taken_) : Address{};
    const PortInfo before = channel->get_port_info(port.number);
    port.status = before.status();
    if (auto report = reason_to_leave(port, kind)) return *report;

    taken_.add(wanted->lids);
    if (!dry_run_) write_address(*channel, port, before, *wanted);
    if (assigning) {
      return {port, dry_run_ ? Outcome::WouldAssign : Outcome::Assigned,
              (dry_run_ ? "would get " : "now has ") + describe(*wanted), wanted};
    }
    return {port, dry_run_ ? Outcome::WouldClear : Outcome::Cleared,
            (dry_run_ ? "would lose " : "no longer has ") + describe(before.status().address.lids),
            wanted};
  } catch (const PortError& error) {
    return {port, error.outcome, error.what(), wanted};
  }
}

void PortEditor::survey(SmpChannel& channel, const LocalPort& port) {
  PortNumber listed = port.number;
  for (const LocalPort& other : ports_) {
    if (other.adapter == port.adapter) listed = std::max(listed, other.number);
  }
  taken_.add(lids_of_unlisted_ports(channel, listed));

  for (const LocalPort& window : std::exchange(windows_, {})) {
    if (!window.is_infiniband || window.status.is_uncabled()) continue;
    try {
      taken_.add(lids_behind(*connect_(window), window.number));
    } catch (const PortError&) {
      // A linked port that cannot be opened is no reason to fail an uncabled one.
    }
  }
}

}  // namespace osmlash::loopback
