#include "fabric/io/jobs_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "base/limits.h"
#include "fabric/io/hostlist.h"
#include "fabric/io/scanner.h"

namespace osmlash {
namespace {

std::vector<std::string> each_once(const std::vector<std::string>& names) {
  std::vector<std::string> distinct;
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (seen.insert(name).second) distinct.push_back(name);
  }
  return distinct;
}

// Up to the first blank outside brackets.
std::string_view take_job_word(Scanner& line) {
  const std::string_view rest = line.rest();
  std::size_t end = rest.find_first_of(" \t[");
  while (end < rest.size() && rest[end] == '[') {
    end = rest.find_first_of(" \t[", rest.find(']', end));
  }
  line.take(rest.substr(0, end));
  return rest.substr(0, end);
}

class JobLines {
 public:
  JobLines(std::string_view text, std::string file_name)
      : file_{std::move(file_name), {}}, lines_(text, file_.name) {}

  JobsFile read() {
    while (auto line = lines_.next()) read_line(line->rest().substr(0, line->rest().find('#')));
    return std::move(file_);
  }

 private:
  void read_line(std::string_view text) {
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
      throw lines_.error("the line holds a control character; is the file half written?");
    }
    Scanner line(text);
    ListedJob job{lines_.number(), {}, {}, take_id(line)};
    bool ends_in_server = false;
    while (!line.rest().empty()) {
      const std::string_view word = take_job_word(line);
      const std::size_t equals = word.find('=');
      ends_in_server = equals == std::string_view::npos;
      if (ends_in_server) {
        job.hostlist.append(job.hostlist.empty() ? "" : " ").append(word);
      } else {
        read_setting(job, word.substr(0, equals), word.substr(equals + 1));
      }
    }
    job.servers = names_in(job.hostlist);
    if (!job.servers.empty()) {
      complete_layout(job.layout, job.servers.size());
      file_.jobs.push_back(std::move(job));
      file_.may_be_cut = ends_in_server && lines_.is_unfinished();
    } else if (job.id.empty()) {
      read_common_settings(job);
    }
  }

  // A colon may also be part of a server's name, but not at its end, nor after a leading digit.
  std::string take_id(Scanner& line) const {
    const std::string_view text = line.rest();
    const std::size_t colon = text.find_first_of(":[,= \t");
    if (colon == 0 || colon == std::string_view::npos || text[colon] != ':') return {};
    const bool ends_word = std::min(text.find_first_of(" \t"), text.size()) == colon + 1;
    if (!ends_word && std::isdigit(static_cast<unsigned char>(text[0])) == 0) return {};
    if (colon > max_job_id_bytes) {
      throw lines_.error(fmt::format("the job's id is longer than {} bytes", max_job_id_bytes));
    }
    line.until(":");
    return std::string(text.substr(0, colon));
  }

  void read_setting(ListedJob& job, std::string_view key, std::string_view value) {
    if (key == "storage") {
      const std::vector<std::string> names = names_in(value);
      if (names.empty()) throw lines_.error("storage= needs servers, as in storage=oss[1-4]");
      job.storage.insert(job.storage.end(), names.begin(), names.end());
      return;
    }
    for (const auto& [name, count] : {std::pair{"tp", &job.layout.tensor},
                                      {"dp", &job.layout.data},
                                      {"pp", &job.layout.stages},
                                      {"ep", &job.layout.experts}}) {
      if (key != name) continue;
      if (*count != 0) throw lines_.error(fmt::format("{}= is given twice", key));
      Scanner digits(value);
      const std::uint64_t number = digits.decimal().value_or(0);
      if (number == 0 || number > limits::max_job_members || !digits.rest().empty()) {
        throw lines_.error(fmt::format("{0}= needs a number of servers, as in {0}=4", key));
      }
      *count = static_cast<std::uint32_t>(number);
      return;
    }
    throw lines_.error(fmt::format("\"{}=\" is not one of tp=, dp=, pp=, ep= and storage=",
                                   key.substr(0, max_job_id_bytes)));
  }

  void read_common_settings(const ListedJob& settings) {
    if (settings.layout != ParallelLayout{}) {
      throw lines_.error("a layout belongs on its job's line, after the servers");
    }
    if (settings.storage.empty()) return;
    file_.storage.insert(file_.storage.end(), settings.storage.begin(), settings.storage.end());
    file_.storage_line = settings.line;
  }

  // Of dp, pp and tp, the first that is not given takes the servers that the others leave.
  void complete_layout(ParallelLayout& layout, std::size_t servers) const {
    if (layout == ParallelLayout{}) return;
    const auto product = [&] {
      return std::uint64_t{std::max(layout.tensor, 1U)} * std::max(layout.data, 1U) *
             std::max(layout.stages, 1U);
    };
    const std::uint64_t stated = product();
    for (std::uint32_t* count : {&layout.data, &layout.stages, &layout.tensor}) {
      if (*count == 0) *count = std::max(static_cast<std::uint32_t>(servers / product()), 1U);
    }
    if (product() != servers) {
      throw lines_.error(fmt::format(
          "the job has {} servers, but tp, dp and pp multiply to {}; they count servers, not GPUs",
          servers, stated));
    }
    layout.experts = std::max(layout.experts, 1U);
    if (layout.data % layout.experts != 0) {
      throw lines_.error(fmt::format("ep={} does not divide a data-parallel group of {} servers",
                                     layout.experts, layout.data));
    }
  }

  std::vector<std::string> names_in(std::string_view hostlist) {
    try {
      const std::vector<std::string> names = expand_hostlist(hostlist, room_);
      room_ -= names.size();
      return each_once(names);
    } catch (const std::invalid_argument& problem) {
      throw lines_.error(problem.what());
    } catch (const std::length_error&) {
      throw lines_.error(
          fmt::format("the limit is {} servers in all jobs", limits::max_job_members));
    }
  }

  JobsFile file_;
  Lines lines_;
  std::size_t room_ = limits::max_job_members;
};

}  // namespace

JobsFile parse_jobs(std::string_view text, std::string file_name) {
  const std::string shown = as_displayed(text);
  return JobLines(shown, std::move(file_name)).read();
}

}  // namespace osmlash
