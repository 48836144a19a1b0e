#include "qos/partitions/code_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "base/text.h"
#include "qos/partitions/census.h"

namespace osmlash::qos {
namespace {

// Checks one of the two scales for one definition.
class CodeCheck {
 public:
  CodeCheck(const Scale& scale, unsigned highest, const Tally& members, Findings& findings)
      : scale_(scale),
        highest_(std::min(highest, scale.codes.back().number)),
        members_(members),
        findings_(findings) {}

  void check(Definition& definition, CodeSetting GroupFlags::*field) {
    CodeSetting& own = definition.flags.*field;
    bool used = definition.ipoib;
    if (own.written) own.code = legal_code(*own.written);
    for (GroupLine& group : definition.groups) {
      CodeSetting& setting = group.flags.*field;
      setting.code = own.code;
      used = used || !setting.written || group.mgid.is_ip();
      if (!setting.written) continue;
      if (group.mgid.is_ip()) {
        match_partition(*setting.written, own.code);
      } else {
        setting.code = legal_code(*setting.written);
        check_reach(setting, group.where);
      }
    }
    if (used) check_reach(own, definition.where);
  }

 private:
  struct Guess {
    unsigned code;
    std::string explanation;
  };

  bool is_rate() const { return &scale_ == &rates(); }
  bool is_legal(std::uint64_t code) const {
    return scale_.find(code) != nullptr && code <= highest_;
  }

  std::string described(unsigned code) const {
    return fmt::format("{} ({})", scale_.setting(code), scale_.meaning(code));
  }

  // What the operator probably wanted from a value that is no legal code.
  Guess guess(const Number& number) const {
    const auto amount = static_cast<double>(number.value);
    const Code* meant = scale_.find(number.value);
    if (meant == nullptr) meant = scale_.find_amount(amount);
    // An IPoIB interface shows its group's MTU less a header of four bytes.
    if (meant == nullptr && !is_rate()) meant = scale_.find_amount(amount + 4);
    if (meant != nullptr && meant->number > highest_) {
      return {highest_, fmt::format("is too new: {} needs OpenSM {}, where it is {}",
                                    scale_.meaning(meant->number), release_for_rate(meant->number),
                                    scale_.setting(meant->number))};
    }
    if (meant != nullptr) {
      return {meant->number,
              fmt::format("looks like {}, but must be a code: {} is {}", scale_.unit,
                          scale_.meaning(meant->number), scale_.setting(meant->number))};
    }
    const unsigned lowest = scale_.codes.front().number;
    const std::string range = fmt::format("the codes run from {} to {}", lowest, highest_);
    if (!number.found) return {scale_.fallback, "is not a number: " + range};
    if (number.value >= lowest) return {scale_.fallback, "is not a code: " + range};
    return {number.value == 0 ? scale_.fallback : lowest, "is a reserved code: " + range};
  }

  // OpenSM keeps six bits as the code, and takes the seventh to mean "whatever is available".
  std::string effect_of(std::uint64_t value) const {
    if ((value & 0x40) != 0) return "whatever the slowest port has";
    const auto code = static_cast<unsigned>(value & 0x3f);
    return is_legal(code) ? scale_.meaning(code) : "no group";
  }

  unsigned legal_code(const Entry& written) {
    const Number number = number_of(written.value.value_or(""));
    if (is_legal(number.value)) {
      const auto code = static_cast<unsigned>(number.value);
      if (!number.exact()) {
        findings_.warn("misread-value", written.whole,
                       fmt::format("OpenSM reads {} as {}; write only the code, and put a comma "
                                   "between flags",
                                   in_quotes(written.whole), described(code)));
      }
      return code;
    }
    const Guess meant = guess(number);
    const unsigned code = members_.within_reach(meant.code);
    repair(written, code,
           fmt::format("{} {}; unrepaired, it gives {}; write {}{}", in_quotes(written.whole),
                       meant.explanation, effect_of(number.value), described(code),
                       code == meant.code ? "" : ", the most with which every member can join"));
    return code;
  }

  void match_partition(const Entry& written, unsigned code) {
    if (number_of(written.value.value_or("")).value == code) return;
    repair(written, code,
           fmt::format("{} makes OpenSM skip this group, since an IP group must have its "
                       "partition's {}; write {}",
                       in_quotes(written.whole), scale_.flag, described(code)));
  }

  void repair(const Entry& written, unsigned code, std::string message) {
    findings_.add(Severity::Error, scale_.flag, written.whole, std::move(message),
                  scale_.setting(code));
    findings_.replace(written.whole, scale_.setting(code));
  }

  // "; 10 Gb/s is rate=3" for a code that is also the name of another rate.
  std::string other_reading(const CodeSetting& setting) const {
    if (!setting.written) return "";
    const Code* other = scale_.find_amount(setting.code);
    const bool as_written = number_of(setting.written->value.value_or("")).value == setting.code;
    if (!as_written || other == nullptr || other->number == setting.code) return "";
    return fmt::format("; {} is {}", scale_.meaning(other->number), scale_.setting(other->number));
  }

  void note_unknown_speeds(unsigned code, std::string_view where) {
    const auto [count, port] = members_.unknown();
    if (!is_rate() || count == 0 || code == scale_.codes.front().number) return;
    findings_.warn(
        "unknown-speed", where,
        fmt::format("the link speed of {} of {} members is unknown, such as port {:#018x} "
                    "of \"{}\", so whether they can join at {} is not checked",
                    count, count + members_.total(), raw(port->guid), printable(port->node_name),
                    scale_.meaning(code)));
  }

  void check_reach(const CodeSetting& setting, std::string_view owner) {
    const std::string_view where = setting.written ? setting.written->whole : owner;
    note_unknown_speeds(setting.code, where);
    const std::string aside = other_reading(setting);
    const std::size_t excluded = members_.count_below(setting.code);
    if (excluded == 0 && (aside.empty() || members_.total() > 0)) return;
    const std::string subject = fmt::format(
        "{} means {}",
        setting.written ? in_quotes(where) : "the default, " + scale_.setting(setting.code) + ",",
        scale_.meaning(setting.code));
    if (excluded == 0) {
      return findings_.warn("rate-or-speed", where,
                            fmt::format("{}, and slower ports cannot join{}", subject, aside));
    }
    const unsigned reachable = members_.within_reach(setting.code);
    const HostPort& port = members_.example(reachable);
    findings_.warn(
        "cannot-join", where,
        fmt::format("{}, and {} of {} members {} to join, such as port {:#018x} of \"{}\" at {}{}; "
                    "write {} to let all join",
                    subject, excluded, members_.total(),
                    is_rate() ? "are too slow" : "have too small an MTU", raw(port.guid),
                    printable(port.node_name), scale_.meaning(reachable), aside,
                    scale_.setting(reachable)));
  }

  const Scale& scale_;
  unsigned highest_;
  const Tally& members_;
  Findings& findings_;
};

}  // namespace

void check_codes(std::vector<Definition>& definitions, const Partitions& partitions,
                 const Subnet& subnet, Findings& findings) {
  const Census census(subnet);
  std::map<PKey, Links> links;
  for (const auto& [pkey, partition] : partitions) links.emplace(pkey, census.links_of(partition));
  for (Definition& definition : definitions) {
    const Links& members = links.at(definition.pkey);
    CodeCheck(rates(), subnet.highest_rate, members.rate, findings)
        .check(definition, &GroupFlags::rate);
    CodeCheck(mtus(), UINT_MAX, members.mtu, findings).check(definition, &GroupFlags::mtu);
  }
}

}  // namespace osmlash::qos
