#include "qos/partitions/flags.h"

#include <fmt/core.h>

#include <array>

namespace osmlash::qos {
namespace {

// In the order in which OpenSM tries them: "s" is scope.
enum class GroupFlag : std::uint8_t { Mtu, Rate, Scope, QKey, TClass, Sl, FlowLabel };
constexpr std::array<std::string_view, 7> group_flag_names{"mtu",    "rate", "scope",    "Q_Key",
                                                           "TClass", "sl",   "FlowLabel"};

std::optional<GroupFlag> group_flag_of(std::string_view name) {
  for (std::size_t i = 0; i < group_flag_names.size(); ++i) {
    if (group_flag_names[i].starts_with(name)) return static_cast<GroupFlag>(i);
  }
  return std::nullopt;
}

// Reads one NAME=VALUE whose name is a group flag.
class GroupFlagReader {
 public:
  // `removable` is the text to take out if OpenSM skips the flag.
  GroupFlagReader(const Entry& entry, std::string_view removable, Findings& findings)
      : entry_(entry),
        number_(number_of(entry.value.value_or(""))),
        removable_(removable),
        findings_(findings) {}

  void read(GroupFlag flag, GroupFlags& flags) {
    switch (flag) {
      case GroupFlag::Mtu:
        flags.mtu.written = entry_;
        break;
      case GroupFlag::Rate:
        flags.rate.written = entry_;
        break;
      case GroupFlag::Scope:
        read_scope(flags.scopes);
        break;
      case GroupFlag::QKey:
        read_cut_to_size("Q_Key", flags.qkey);
        break;
      case GroupFlag::TClass:
        read_cut_to_size("TClass", flags.tclass);
        break;
      case GroupFlag::Sl:
        if (is_up_to(15, "sl", "sl")) read_cut_to_size("sl", flags.sl.emplace());
        break;
      case GroupFlag::FlowLabel:
        if (is_up_to(0xfffff, "FlowLabel", "flow-label")) {
          read_cut_to_size("FlowLabel", flags.flow_label);
        }
        break;
    }
  }

 private:
  void skip(std::string_view kind, std::string_view advice) {
    findings_.error(kind, entry_.whole,
                    fmt::format("{} is out of range, and OpenSM ignores it; write {}",
                                in_quotes(entry_.whole), advice));
    findings_.replace(removable_, "");
  }

  void warn_if_read_otherwise(std::string_view name, std::uint64_t value) {
    if (number_.exact() && number_.value == value) return;
    findings_.warn("misread-value", entry_.whole,
                   fmt::format("OpenSM reads {} as {}={}; write that, or the number you mean, and "
                               "put a comma between flags",
                               in_quotes(entry_.whole), name, value));
  }

  void read_scope(std::uint16_t& scopes) {
    constexpr std::string_view advice =
        "scope=2 (link-local), 5 (site-local), 8 (organization-local) or 14 (global)";
    const std::uint64_t scope = number_.value;
    if (scope == 0 || scope > 15) return skip("scope", advice);
    scopes |= static_cast<std::uint16_t>(1U << scope);
    warn_if_read_otherwise("scope", scope);
    if (scope == 2 || scope == 5 || scope == 8 || scope == 14) return;
    findings_.warn("scope", entry_.whole,
                   fmt::format("{} is a scope that InfiniBand does not assign; write {}",
                               in_quotes(entry_.whole), advice));
  }

  template <class Field>
  void read_cut_to_size(std::string_view name, Field& field) {
    field = static_cast<Field>(number_.value);
    warn_if_read_otherwise(name, field);
  }

  bool is_up_to(std::uint32_t highest, std::string_view name, std::string_view kind) {
    const bool ends_well = number_.rest.find_first_not_of(" \t\v\f") != 0;
    if (number_.found && ends_well && number_.value <= highest) return true;
    skip(kind, fmt::format("{}= with a number from 0 to {}", name, highest));
    return false;
  }

  const Entry& entry_;
  Number number_;
  std::string_view removable_;
  Findings& findings_;
};

// Returns false if the entry is no group flag.
bool read_group_flag(const Entry& entry, std::string_view removable, GroupFlags& flags,
                     Findings& findings) {
  if (entry.whole.empty()) return true;
  const auto flag = group_flag_of(entry.name);
  if (!flag) return false;
  if (entry.value) {
    GroupFlagReader(entry, removable, findings).read(*flag, flags);
  } else {
    findings.warn("missing-value", entry.whole,
                  fmt::format("{} has no value, and OpenSM ignores it; write {}=NUMBER",
                              in_quotes(entry.whole), group_flag_names.at(raw(*flag))));
  }
  return true;
}

void warn_of_unknown_flag(const Entry& entry, std::string hint, std::string_view advice,
                          Findings& findings) {
  if (hint.empty()) hint = advice;
  findings.warn("unknown-flag", entry.whole,
                fmt::format("OpenSM ignores the unknown flag {}{}", in_quotes(entry.whole), hint));
}

}  // namespace

void read_partition_flags(std::string_view list, Definition& definition, Findings& findings) {
  for (std::optional rest = list; rest;) {
    const char* comma = rest->data() - 1;
    const Entry entry = take_entry(rest);
    const std::string_view with_comma(comma, end_of(entry.whole).data());
    if (read_group_flag(entry, with_comma, definition.flags, findings)) continue;
    if (std::string_view("ipoib").starts_with(entry.name)) {
      definition.ipoib = true;
    } else if (std::string_view("defmember").starts_with(entry.name)) {
      definition.default_membership =
          read_membership(entry, definition.default_membership, findings);
    } else if (entry.name == "indx0") {
      definition.index0 = true;
    } else {
      warn_of_unknown_flag(
          entry,
          spelling_hint(entry.name, {"ipoib", "defmember", "indx0", "mtu", "rate", "scope", "Q_Key",
                                     "TClass", "sl", "FlowLabel"}),
          "; write ipoib, indx0, defmember, rate, mtu, sl, scope, Q_Key, TClass or FlowLabel, with "
          "commas between them",
          findings);
    }
  }
}

void read_group_flags(std::string_view list, GroupFlags& flags, Findings& findings) {
  for (std::optional rest = list; rest;) {
    const Entry entry = take_entry(rest);
    // The comma stays, since OpenSM reads past the end of an mgid line that has none.
    if (read_group_flag(entry, entry.whole, flags, findings)) continue;
    warn_of_unknown_flag(
        entry,
        spelling_hint(entry.name, {"mtu", "rate", "scope", "Q_Key", "TClass", "sl", "FlowLabel"}),
        "; all that follows an mgid is its flags, so put members and other groups on a new line",
        findings);
  }
}

bool holds_group_flags(std::string_view text) {
  for (std::optional rest = text; rest;) {
    const Entry entry = take_entry(rest);
    if (entry.value && group_flag_of(entry.name)) return true;
  }
  return false;
}

void read_comment_as_flags(std::string_view comment, GroupFlags& flags, Findings& findings) {
  for (std::optional rest = comment; rest;) {
    const Entry entry = take_entry(rest);
    if (!entry.value || !read_group_flag(entry, entry.whole, flags, findings)) continue;
    findings.warn("live-comment", entry.whole,
                  fmt::format("OpenSM applies {} although it is in a comment, because the mgid has "
                              "no flags; write a comma after the mgid to stop that",
                              in_quotes(entry.whole)));
  }
}

Membership read_membership(const Entry& entry, Membership otherwise, Findings& findings) {
  const std::string_view word = entry.value.value_or("?");
  if (word.empty()) {
    findings.warn("membership", entry.whole,
                  fmt::format("{} names no membership, which OpenSM takes as full; write full, "
                              "limited or both after the '='",
                              in_quotes(entry.whole)));
  }
  for (const Membership membership : {Membership::Full, Membership::Both, Membership::Limited}) {
    if (name_of(membership).starts_with(word)) return membership;
  }
  const std::string hint = spelling_hint(word, {"full", "limited", "both"});
  findings.warn(
      "membership", entry.whole,
      fmt::format("{} names no membership that OpenSM knows, so it means {}{}",
                  in_quotes(entry.whole), name_of(otherwise),
                  hint.empty() ? "; write full, limited or both, and then a comma" : hint));
  return otherwise;
}

std::string_view name_of(Membership membership) {
  return std::array<std::string_view, 3>{"limited", "full", "both"}.at(raw(membership));
}

}  // namespace osmlash::qos
