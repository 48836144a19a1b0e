// osmlash history.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/files.h"
#include "base/text.h"
#include "cli/operate/plugin_link.h"
#include "cli/operate/times.h"

namespace osmlash::operate {
namespace {

constexpr double last_time = 1e11;

struct Record {
  double time;
  Message fields;
};

bool names_guid(const std::string& text, const std::string& guid) {
  std::size_t length = 0;
  try {
    return std::stoull(text, &length, 16) == std::stoull(guid, nullptr, 16) &&
           length == text.size();
  } catch (const std::logic_error&) {
    return false;
  }
}

// NODE or NODE:PORT, where a node is a GUID, a description, or a server's name.
bool is_at(const Message& end, const std::string& place) {
  const std::string port = fmt::format(":{}", end.at("port").get<unsigned>());
  const std::string name = end.at("name");
  const auto names_it = [&](const std::string& node) {
    return node == name || node == name.substr(0, name.find(' ')) ||
           names_guid(node, end.at("guid"));
  };
  // What happened to a whole switch happened to each of its cables.
  const std::size_t colon =
      port == ":0" || place.ends_with(port) ? place.rfind(':') : std::string::npos;
  return names_it(place) || names_it(place.substr(0, colon));
}

class Filter {
 public:
  explicit Filter(const Arguments& arguments) : job_(arguments.job), places_(arguments.places) {
    const std::time_t now = std::time(nullptr);
    if (!arguments.since.empty()) since_ = parse_time(arguments.since, now, false);
    if (!arguments.until.empty()) until_ = parse_time(arguments.until, now, true);
    wants_jobs_ = arguments.all || !job_.empty();
  }

  bool reads(const std::string& file_name) const {
    return file_name.starts_with("osmlash-history") &&
           (file_name.ends_with(".jsonl") || file_name.ends_with(".jsonl.1")) &&
           (wants_jobs_ || !file_name.starts_with("osmlash-history-jobs"));
  }
  // Spares most lines the parser.
  bool may_pass(const std::string& line) const {
    return line.find(quoted_job_) != std::string::npos;
  }
  bool passes(const Record& record) const {
    const Message jobs = record.fields.value("jobs", Message::array());
    const Message ends = record.fields.value("ends", Message::array());
    const auto is_meant = [&](const Message& end) {
      return std::ranges::any_of(places_,
                                 [&](const std::string& place) { return is_at(end, place); });
    };
    return record.time >= since_ && record.time < until_ &&
           (job_.empty() || std::find(jobs.begin(), jobs.end(), job_) != jobs.end()) &&
           (places_.empty() || std::any_of(ends.begin(), ends.end(), is_meant));
  }

 private:
  std::string job_;
  std::string quoted_job_ =
      job_.empty() ? "" : Message(job_).dump(-1, ' ', false, Message::error_handler_t::replace);
  std::vector<std::string> places_;
  double since_ = 0;
  double until_ = last_time;
  bool wants_jobs_ = false;
};

std::string line_of(const Record& record) {
  const Message& fields = record.fields;
  std::string line =
      fmt::format("{}  {}", format_time(record.time), fields.at("text").get<std::string>());
  if (fields.contains("user")) line += ", as " + fields.at("user").get<std::string>() + " asked";
  if (fields.contains("reason"))
    line += fmt::format(" (\"{}\")", fields.at("reason").get<std::string>());
  auto jobs = fields.value("jobs", std::vector<std::string>());
  const std::string event = fields.at("event");
  if (jobs.empty() || event == "job_started" || event == "job_ended") return line;
  const std::size_t count = jobs.size();
  jobs.resize(std::min(count, limits::max_examples));
  return fmt::format("{}; job{} {}{}", line, count > 1 ? "s" : "", fmt::join(jobs, ", "),
                     count > jobs.size() ? fmt::format(" and {} more", count - jobs.size()) : "");
}

// Of every opensm that shares the folder, the older first.
std::vector<std::filesystem::path> history_files(const Arguments& arguments, const Filter& filter) {
  std::vector<std::filesystem::path> files;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(arguments.cache_dir, failure)) {
    if (filter.reads(entry.path().filename()) && entry.is_regular_file())
      files.push_back(entry.path());
  }
  if (failure)
    throw std::system_error(failure,
                            "cannot read the cache folder " + arguments.cache_dir.string());
  // Jobs that start come before what is done for them.
  std::ranges::sort(files, {}, [](const std::filesystem::path& file) {
    return std::tuple(file.extension() != ".1", file.string());
  });
  return files;
}

}  // namespace

Exit run_history(const Arguments& arguments) {
  const Filter filter(arguments);
  const std::vector<std::filesystem::path> files = history_files(arguments, filter);
  if (files.empty()) {
    throw std::runtime_error(fmt::format(
        "{} has no history. Has opensm been the master, with `event_plugin_name osmlash`?",
        arguments.cache_dir.string()));
  }
  std::vector<std::pair<Record, std::string>> records;
  std::size_t damaged = 0;
  for (const std::filesystem::path& file : files) {
    std::istringstream lines(read_file(file, 2 * limits::max_history_bytes));
    for (std::string line; std::getline(lines, line);) {
      if (line.empty() || !filter.may_pass(line)) continue;
      try {
        Message fields = parse_message(line);
        Record record{std::clamp(fields.at("time").get<double>(), 0.0, last_time),
                      std::move(fields)};
        if (!filter.passes(record) || !is_chosen(arguments, record.fields.value("master", "")))
          continue;
        std::string text = line_of(record);
        records.emplace_back(std::move(record), std::move(text));
      } catch (const Message::exception&) {
        ++damaged;
      }
    }
  }
  std::ranges::stable_sort(records, {}, [](const auto& record) { return record.first.time; });
  if (arguments.json) {
    Message list = Message::array();
    for (auto& [record, text] : records) list.push_back(std::move(record.fields));
    print_json({{"records", std::move(list)}, {"damaged_records", damaged}});
    return Exit::Sound;
  }
  for (const auto& [record, text] : records) fmt::print("{}\n", printable(text));
  if (records.empty()) fmt::print("The history has no such record.\n");
  if (damaged > 0) fmt::print(stderr, "osmlash: {} damaged records are left out\n", damaged);
  return Exit::Sound;
}

}  // namespace osmlash::operate
