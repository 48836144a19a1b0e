#include "qos/partitions/reader.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "qos/partitions/flags.h"
#include "qos/partitions/line_buffer.h"

namespace osmlash::qos {
namespace {

// In the order of Ports, which is the order in which OpenSM tries them.
constexpr std::array<std::string_view, 5> port_keywords{"ALL", "ALL_CAS", "ALL_SWITCHES",
                                                        "ALL_ROUTERS", "SELF"};

bool contains(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

std::optional<Member> member_named(std::string_view name) {
  for (std::size_t i = 0; i < port_keywords.size(); ++i) {
    if (port_keywords[i].starts_with(name)) return Member{{}, static_cast<Ports>(i)};
  }
  const Number guid = number_of(name);
  if (!guid.exact() || guid.value == 0) return std::nullopt;
  return Member{Guid{guid.value}};
}

// Whether the text begins NAME=PKEY and has a ':' that is not part of an mgid. Anything less could
// be a mistyped member, and must not become a partition.
bool is_plainly_a_header(std::string_view text) {
  const auto [header, body] = cut(text, ':');
  const Entry title = entry_of(cut(header, ',').head);
  return body && title.value && number_of(*title.value).exact() &&
         header.find("mgid") == std::string_view::npos;
}

std::string why_no_member(std::string_view name) {
  std::string hint = spelling_hint(
      name, {"ALL", "ALL_CAS", "ALL_VCAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF", "mgid"});
  if (hint.find("ALL_VCAS") != std::string::npos) {
    return ": ALL_VCAS is a keyword of NVIDIA's subnet manager, for virtual ports, that OpenSM "
           "lacks; remove it, or list the port GUIDs that are meant";
  }
  if (!hint.empty()) return hint;
  return "; write port GUIDs (0x...), ALL, ALL_CAS, ALL_SWITCHES, ALL_ROUTERS or SELF, with commas "
         "between them and ';' after the last";
}

class Reader {
 public:
  explicit Reader(Findings& findings) : findings_(findings) {}

  Definitions read(std::string_view text) && {
    while (!text.empty()) {
      line_ = Line(text.substr(0, cut(text, '\n').head.size() + 1));
      text.remove_prefix(line_.whole.size());
      read_line();
    }
    // OpenSM would take the membership that is cut off as full.
    if (state_ == State::InBody && last_code_.ends_with('=')) {
      reject(end_of(last_code_),
             "the file ends after '=', so it is cut short; finish the definition");
    }
    if (state_ == State::InBody) {
      result_.unfinished = true;
      findings_.warn("unfinished", end_of(last_code_),
                     "the last definition has no ';', so the file may be cut short; add the ';'");
      finish_definition();
    }
    return std::move(result_);
  }

 private:
  enum class State : std::uint8_t { Between, InBody, Skipping };

  void read_line() {
    entries_.clear();
    for (std::optional rest = trimmed(line_.code); rest && !rest->empty();) {
      const Cut statement = cut(*rest, ';');
      rest = after_semicolon_ = statement.rest;
      read_statement(trimmed(statement.head), end_of(statement.head));
      if (after_semicolon_) finish_definition();
    }
    if (line_.too_long()) wrap_long_line(line_, entries_, findings_);
    buffer_.remember(line_);
  }

  // Reads the part of a line up to a ';' or the line's end, which is at `end`.
  void read_statement(std::string_view text, std::string_view end) {
    if (text.empty()) {
      if (state_ == State::Between) reject(end, "this ';' ends no definition; remove it");
      if (state_ == State::InBody) check_overrun(end, "NONE", "a ';' that starts a line");
      return;
    }
    if (state_ == State::InBody && is_plainly_a_header(text)) {
      reject(end_of(last_code_), "expected ';' here, before the next definition starts");
      state_ = State::Between;
    }
    last_code_ = text;
    if (state_ == State::Between) {
      read_header_and_body(text);
    } else if (state_ == State::InBody) {
      read_body(text);
    }
  }

  void read_header_and_body(std::string_view text) {
    entries_.push_back(text);
    const auto [header, body] = cut(text, ':');
    const auto [title, flags] = cut(header, ',');
    current_ = {};
    if (!body) {
      return reject(text, fmt::format("expected ':' in {}; a definition is NAME=PKEY,FLAGS : "
                                      "MEMBERS ; with all up to the ':' on one line",
                                      in_quotes(text)));
    }
    if (!read_title(entry_of(title))) return;
    state_ = State::InBody;
    if (flags) read_partition_flags(*flags, current_, findings_);
    read_body(*body);
  }

  bool read_title(const Entry& title) {
    current_.where = title.whole;
    const bool bare_pkey = !title.value && title.name.find_first_of("0123456789") == 0;
    if (!bare_pkey) current_.name = title.name;
    if (!bare_pkey && !title.value) return true;
    const std::string_view written = title.value.value_or(title.name);
    const Number pkey = number_of(written);
    if (!pkey.exact()) {
      reject(written, fmt::format("{} is not a P_Key; write NAME=PKEY with a number from 0x0001 "
                                  "to 0x7fff, followed by ',' or ':'",
                                  in_quotes(written)));
      return false;
    }
    current_.written_pkey = pkey.value;
    if (!current_.states_pkey() && pkey.value <= UINT16_MAX) {
      findings_.warn("pkey", written,
                     fmt::format("P_Key {} is invalid, so OpenSM picks a free one; write a number "
                                 "from 0x0001 to 0x7fff",
                                 in_quotes(written)));
    }
    return true;
  }

  void read_body(std::string_view text) {
    for (std::optional rest = text; rest && state_ == State::InBody;) {
      const Entry entry = take_entry(rest);
      if (!entry.whole.empty()) entries_.push_back(entry.whole);
      if (entry.name == "mgid") return read_group(entry, rest);
      read_member(entry);
    }
  }

  void read_member(const Entry& entry) {
    // OpenSM accepts this when the ':' falls into a membership, and merges the two definitions.
    if (contains(entry.whole, ':')) {
      return reject(entry.whole,
                    fmt::format("{} has a ':' among the members; end the definition before it with "
                                "';', or write a port GUID as 0x0002c90300001234",
                                in_quotes(entry.whole)));
    }
    if (std::string_view("NONE").starts_with(entry.name)) return;
    std::optional<Member> member = member_named(entry.name);
    if (!member) {
      return reject(entry.name, fmt::format("{} is not a member{}", in_quotes(entry.name),
                                            why_no_member(entry.name)));
    }
    member->membership = entry.value ? read_membership(entry, Membership::Limited, findings_)
                                     : current_.default_membership;
    member->index0 = current_.index0;
    current_.members.push_back(*member);
    if (member->ports == Ports::One) current_.named_ports.push_back({member->guid, entry.name});
  }

  void read_group(const Entry& entry, std::optional<std::string_view> flags) {
    const auto mgid = Mgid::parse(entry.value.value_or(""));
    if (!mgid) {
      std::string message = fmt::format("{} is not a multicast GID; write one like mgid=ff12::1",
                                        in_quotes(entry.whole));
      // OpenSM skips such a line, but crashes without the '=' and fails on flags before a ';'.
      if (!entry.value || (flags && after_semicolon_)) return reject(entry.whole, message);
      return findings_.error("mgid", entry.whole, std::move(message));
    }
    GroupLine group{entry.whole, *mgid, current_.flags};
    group.flags.rate.written = group.flags.mtu.written = std::nullopt;
    group.flags.sl = std::nullopt;
    group.flags.tclass = 0;  // the one flag that is not inherited
    if (flags) {
      read_group_flags(*flags, group.flags, findings_);
    } else if (after_semicolon_) {
      check_overrun(end_of(entry.whole), ",", "a ';' right after an mgid");
    } else {
      read_past_bare_group(group);
    }
    current_.groups.push_back(group);
  }

  void read_past_bare_group(GroupLine& group) {
    if (line_.too_long()) return;
    const std::string_view beyond = buffer_.past_the_end(line_);
    if (!line_.comment.empty()) {
      line_.comment_is_read = true;
      read_comment_as_flags(beyond, group.flags, findings_);
    } else if (holds_group_flags(beyond)) {
      findings_.error("overrun", group.where,
                      fmt::format("OpenSM reads past the end of an mgid line that has no flags, "
                                  "and applies {} from an earlier comment; write a comma after it",
                                  in_quotes(trimmed(beyond))));
      findings_.replace(end_of(group.where), ",");
    }
  }

  void check_overrun(std::string_view where, std::string_view cure, std::string_view cause) {
    std::string_view misread = trimmed(after_semicolon_.value_or(""));
    if (misread.empty()) misread = trimmed(buffer_.past_the_end(line_));
    findings_.add(misread.empty() ? Severity::Warning : Severity::Error, "overrun", where,
                  fmt::format("OpenSM reads past {}, {}; write '{};'", cause,
                              misread.empty() ? "and an edit to an earlier line can make that fail"
                                              : "and trips over " + in_quotes(misread),
                              cure));
    findings_.replace(where, std::string(cure));
  }

  void reject(std::string_view where, std::string message) {
    findings_.reject("syntax", where, std::move(message));
    state_ = State::Skipping;
  }

  void finish_definition() {
    if (state_ == State::InBody) result_.sound.push_back(std::exchange(current_, {}));
    state_ = State::Between;
  }

  Findings& findings_;
  Definitions result_;
  Definition current_;
  State state_ = State::Between;
  LineBuffer buffer_;
  Line line_{""};
  std::vector<std::string_view> entries_;            // of this line: it may be broken before each
  std::optional<std::string_view> after_semicolon_;  // none: the statement runs to the line's end
  std::string_view last_code_;
};

}  // namespace

Definitions read_definitions(std::string_view text, Findings& findings) {
  return Reader(findings).read(text);
}

std::string ports_of(const Member& member) {
  if (member.ports == Ports::One) return fmt::format("{:#018x}", raw(member.guid));
  return std::string(port_keywords.at(raw(member.ports)));
}

}  // namespace osmlash::qos
