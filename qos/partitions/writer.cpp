#include "qos/partitions/writer.h"

#include <fmt/core.h>

#include "qos/partitions/flags.h"
#include "qos/partitions/partitions.h"
#include "qos/partitions/reader.h"

namespace osmlash::qos {
namespace {

std::string title_of(const Definition& definition) {
  std::string title(definition.name.substr(0, opensm_name_bytes));
  // A name that is too long to keep must go on matching no other.
  if (definition.name.size() > opensm_name_bytes) title += '~';
  const bool reads_as_pkey = title.find_first_of("0123456789") == 0;
  if (definition.states_pkey()) return fmt::format("{}={:#06x}", title, raw(definition.pkey));
  return reads_as_pkey ? title + "=0" : title;
}

std::string flags_of(const GroupFlags& flags) {
  std::string text =
      fmt::format(",rate={},mtu={},Q_Key={:#x},TClass={},FlowLabel={}", flags.rate.code,
                  flags.mtu.code, flags.qkey, flags.tclass, flags.flow_label);
  // Without -Q, OpenSM drops an SL that a group inherits but keeps one that it states.
  if (flags.sl) text += fmt::format(",sl={}", *flags.sl);
  for (unsigned scope = 1; scope < 16; ++scope) {
    if ((flags.scopes >> scope & 1) != 0) text += fmt::format(",scope={}", scope);
  }
  return text;
}

}  // namespace

std::string write_for_opensm(const std::vector<Definition>& definitions) {
  // This adds nothing, but a file without any definition makes all ports full members.
  std::string text = "Default=0x7fff:NONE;\n";
  for (const Definition& definition : definitions) {
    text += title_of(definition) + (definition.ipoib ? ",ipoib" : "") +
            (definition.index0 ? ",indx0" : "") + flags_of(definition.flags) + ":\n";
    for (const GroupLine& group : definition.groups) {
      text += "mgid=" + group.mgid.text() + flags_of(group.flags) + "\n";
    }
    for (const Member& member : definition.members) {
      text += fmt::format("{}={}\n", ports_of(member), name_of(member.membership));
    }
    text += "NONE;\n";
  }
  return text;
}

}  // namespace osmlash::qos
