#include "fabric/io/jobs_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

std::vector<std::string> names_in(const Lines& lines, std::string_view hostlist, std::size_t most) {
  if (std::ranges::any_of(hostlist, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
    throw lines.error("the line holds a control character; is the file half written?");
  }
  try {
    return expand_hostlist(hostlist, most);
  } catch (const std::invalid_argument& problem) {
    throw lines.error(problem.what());
  } catch (const std::length_error&) {
    throw lines.error(fmt::format("the limit is {} servers in all jobs", limits::max_job_members));
  }
}

std::vector<std::string> each_once(const std::vector<std::string>& names) {
  std::vector<std::string> distinct;
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (seen.insert(name).second) distinct.push_back(name);
  }
  return distinct;
}

}  // namespace

JobsFile parse_jobs(std::string_view text, std::string file_name) {
  JobsFile file{std::move(file_name), {}, false};
  const std::string shown = as_displayed(text);
  Lines lines(shown, file.name);
  std::size_t room = limits::max_job_members;
  while (auto line = lines.next()) {
    std::string_view hostlist = line->rest().substr(0, line->rest().find('#'));
    hostlist = hostlist.substr(0, hostlist.find_last_not_of(" \t") + 1);
    const std::vector<std::string> names = names_in(lines, hostlist, room);
    if (names.empty()) continue;
    room -= names.size();
    file.jobs.push_back({lines.number(), std::string(hostlist), each_once(names)});
    file.may_be_cut = lines.is_unfinished();
  }
  return file;
}

}  // namespace osmlash
