#include "qos/partitions/partitions.h"

#include <fmt/core.h>

#include <bit>
#include <set>

namespace osmlash::qos {
namespace {

std::string stored_name(const Definition& definition) {
  if (definition.name.empty()) return fmt::format("{:04x}", raw(definition.pkey));
  return std::string(definition.name.substr(0, opensm_name_bytes));
}

class KeyRing {
 public:
  void add(PKey pkey, const std::string& name) {
    if (!taken_.insert(pkey).second) return;
    // Of two partitions with one name, OpenSM finds the first in network byte order.
    PKey& named = by_name_.emplace(name, pkey).first->second;
    if (std::rotl(raw(pkey), 8) < std::rotl(raw(named), 8)) named = pkey;
  }

  // PKey{} if none is left.
  PKey key_for(const Definition& definition) {
    if (definition.states_pkey()) {
      return static_cast<PKey>(definition.written_pkey & raw(default_pkey));
    }
    if (const auto named = by_name_.find(definition.name); named != by_name_.end()) {
      return named->second;
    }
    while (taken_.contains(PKey{next_})) ++next_;
    return PKey{next_} < default_pkey ? PKey{next_} : PKey{};
  }

 private:
  std::set<PKey> taken_;
  std::map<std::string, PKey, std::less<>> by_name_;
  std::uint16_t next_ = 1;
};

// Returns whether the definition may be used.
bool check_pkey(const Definition& definition, bool shared, Findings& findings) {
  if (definition.pkey == PKey{}) {
    findings.reject("pkey", definition.where,
                    "no P_Key is left for this definition; a subnet has 32767 partitions at most");
    return false;
  }
  if (definition.written_pkey <= UINT16_MAX) return true;
  const std::string message = fmt::format(
      "the P_Key in {} has more than 16 bits, and OpenSM makes it {:#06x}{}; write a number from "
      "0x0001 to 0x7fff",
      in_quotes(definition.where), raw(definition.pkey),
      shared ? ", which is another partition's" : "");
  if (shared) {
    findings.reject("pkey", definition.where, message);
  } else {
    findings.error("pkey", definition.where, message);
  }
  return !shared;
}

}  // namespace

void assign_pkeys(std::vector<Definition>& definitions, const Subnet& subnet, Findings& findings) {
  KeyRing keys;
  keys.add(default_pkey, "Default");
  for (const auto& [pkey, name] : subnet.partitions_in_force) keys.add(pkey, name);
  std::map<PKey, std::set<std::uint64_t>> spellings{{default_pkey, {raw(default_pkey)}}};
  for (Definition& definition : definitions) {
    definition.pkey = keys.key_for(definition);
    if (definition.pkey == PKey{}) continue;
    keys.add(definition.pkey, stored_name(definition));
    spellings[definition.pkey].insert(definition.written_pkey);
  }
  std::erase_if(definitions, [&](const Definition& definition) {
    return !check_pkey(definition, spellings[definition.pkey].size() > 1, findings);
  });
}

Partitions merge_partitions(const std::vector<Definition>& definitions) {
  Partitions partitions;
  partitions[default_pkey] = {
      "Default", {{{}, Ports::All, Membership::Limited}, {{}, Ports::Self, Membership::Full}}};
  for (const Definition& definition : definitions) {
    Partition& partition = partitions[definition.pkey];
    if (partition.name.empty()) partition.name = stored_name(definition);
    partition.members.insert(partition.members.end(), definition.members.begin(),
                             definition.members.end());
  }
  return partitions;
}

}  // namespace osmlash::qos
