#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/partition_output.h"
#include "qos/partitions/flags.h"
#include "qos/partitions/reader.h"

namespace osmlash {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_format = 1;

std::string dumped(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string pkey_text(qos::PKey pkey) { return fmt::format("{:#06x}", raw(pkey)); }

Json json_of(const qos::Finding& finding) {
  return {{"severity", name_of(finding.severity)},
          {"kind", finding.kind},
          {"line", finding.line},
          {"column", finding.column},
          {"text", finding.marked},
          {"message", finding.message},
          {"repair", finding.repair.empty() ? Json() : Json(finding.repair)}};
}

Json json_of(qos::PKey pkey, const qos::Partition& partition) {
  Json members = Json::array();
  for (const qos::Member& member : partition.members) {
    members.push_back({{"ports", ports_of(member)},
                       {"membership", name_of(member.membership)},
                       {"indx0", member.index0}});
  }
  return {{"pkey", pkey_text(pkey)}, {"name", partition.name}, {"members", std::move(members)}};
}

Json json_of(const qos::Mgid& mgid, const qos::Group& group) {
  return {{"mgid", mgid.text()},    {"pkey", pkey_text(group.pkey)},
          {"rate", group.rate},     {"mtu", group.mtu},
          {"sl", group.sl},         {"qkey", group.qkey},
          {"tclass", group.tclass}, {"flow_label", group.flow_label}};
}

}  // namespace

std::string review_as_json(std::string_view file, const qos::Review& review,
                           const std::optional<std::string>& fixed) {
  Json json = {{"format", json_format},
               {"file", file},
               {"usable", review.verdict != qos::Verdict::Rejected},
               {"errors", review.errors},
               {"warnings", review.warnings},
               {"findings", Json::array()},
               {"partitions", Json::array()},
               {"groups", Json::array()}};
  for (const qos::Finding& finding : review.findings) json["findings"].push_back(json_of(finding));
  for (const auto& [pkey, partition] : review.partitions) {
    json["partitions"].push_back(json_of(pkey, partition));
  }
  for (const auto& [mgid, group] : review.groups) json["groups"].push_back(json_of(mgid, group));
  if (fixed) json["fixed"] = *fixed;
  return dumped(json);
}

std::string codes_as_json() {
  Json json = {{"format", json_format}};
  for (const qos::Code& code : qos::rates().codes) {
    json["rates"].push_back({{"code", code.number},
                             {"gbps", code.amount},
                             {"links", code.links},
                             {"opensm", qos::release_for_rate(code.number)}});
  }
  for (const qos::Code& code : qos::mtus().codes) {
    json["mtus"].push_back({{"code", code.number}, {"bytes", static_cast<unsigned>(code.amount)}});
  }
  return dumped(json);
}

}  // namespace osmlash
