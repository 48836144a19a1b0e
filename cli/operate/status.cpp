// osmlash status.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <ctime>
#include <span>

#include "base/local_socket.h"
#include "base/text.h"
#include "base/watched_file.h"
#include "cli/operate/health.h"

namespace osmlash::operate {
namespace {

Message read_status(const std::filesystem::path& path) {
  WatchedFile file(limits::max_message_bytes);
  file.follow(path);
  const WatchedFile::Content content = file.content();
  if (!content.problem.empty()) throw std::runtime_error(content.problem);
  return parse_message(content.text);
}

// A folder can be shared between hosts, and a socket tells only of this one.
bool process_is_gone(const std::filesystem::path& status_file, const Message& status) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  const std::string suffix = status_file.stem().string().substr(sizeof "osmlash-status" - 1);
  return status.value("host", "") == host.data() &&
         is_abandoned_socket(status_file.parent_path() / ("osmlash" + suffix + ".control"));
}

std::string word(const Message& object, const char* field) {
  const Message& value = object.at(field);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

class Screen {
 public:
  void line(const std::string& text) { text_ += printable(text) + '\n'; }
  void row(std::string_view label, const std::string& text) {
    line(fmt::format("  {:12}{}", label, text));
  }
  template <class Describe>
  void rows(std::string_view label, const Message& items, Describe describe) {
    const std::size_t shown = std::min(items.size(), limits::max_examples);
    for (std::size_t i = 0; i < shown; ++i) row(i == 0 ? label : "", describe(items.at(i)));
    if (shown < items.size()) row("", fmt::format("and {} more; see --json", items.size() - shown));
  }
  void rows(std::string_view label, const Message& sentences) {
    rows(label, sentences, [](const Message& sentence) { return sentence.get<std::string>(); });
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void show_routing(Screen& screen, const Message& status) {
  const Message& routing = status.at("routing");
  if (routing.is_null()) return;
  screen.row("Routing", fmt::format("{} switches and {} hosts on {} VLs, {} SLs ({}); {} entries "
                                    "moved since opensm started",
                                    word(status, "switches"), word(status, "hosts"),
                                    word(routing, "vls"), word(routing, "sls"),
                                    word(routing, "clients"), word(status, "entries_moved")));
  const Message& busiest = routing.at("busiest_link");
  if (!busiest.is_null() && busiest.at("pairs") > 0) {
    screen.row("Busiest",
               fmt::format("{}: {} pairs, against {:.0f} if all were even", word(busiest, "cable"),
                           word(busiest, "pairs"), busiest.at("even_pairs").get<double>()));
  }
  if (status.value("lids_withdrawn", 0) > 0) {
    screen.row("Withdrawn", fmt::format("{} LIDs were without a route, for {:.3f} s in all",
                                        word(status, "lids_withdrawn"),
                                        status.at("withdrawn_seconds").get<double>()));
  }
  screen.rows("Errors", routing.at("errors"));
  screen.rows("Notes", routing.at("warnings"));
}

std::string drain_row(const Message& drain) {
  const std::string state = word(drain, "state");
  if (drain.at("in_use").get<bool>()) return "NOT " + word(drain, "text") + ": routes still use it";
  if (state == "drained") return word(drain, "text");
  if (state == "unplugged") return word(drain, "text") + ": unplugged";
  return fmt::format("NOT {}, line {}: {}", word(drain, "entry"), word(drain, "line"),
                     word(drain, "reason"));
}

std::string held_row(const Message& held, std::int64_t now) {
  const bool flaps = held.at("cause") == "flapping";
  std::string text =
      fmt::format("{}: {}", word(held, "text"),
                  flaps ? word(held, "failures") + " failures" : word(held, "cause"));
  if (held.value("capped", false)) return text + ", but in use, since holds take enough there";
  if (held.at("in_use").get<bool>()) return text + ", but in use, since there is no other way";
  if (!flaps) return text;
  return fmt::format("{}, {} s to go", text,
                     std::max<std::int64_t>(held.at("until").get<std::int64_t>() - now, 0));
}

void show_condition(Screen& screen, const Message& status, std::int64_t now) {
  screen.rows("Down", status.at("down"), [](const Message& part) { return word(part, "text"); });
  screen.rows("Found idle", list_in(status, "found_idle"),
              [](const Message& part) { return word(part, "text"); });
  screen.rows("Drained", status.at("drains"), drain_row);
  for (const auto& [label, field] : {std::pair("Drain file", "drain_file_problem"),
                                     std::pair("Jobs file", "jobs_file_problem")}) {
    if (const std::string problem = word(status, field); !problem.empty())
      screen.row(label, problem);
  }
  screen.rows("Held", status.at("held"), [&](const Message& held) { return held_row(held, now); });
  screen.rows("Slow", status.at("slow"), [](const Message& slow) {
    return fmt::format("{}: {}, not {}", word(slow, "text"), word(slow, "rate"),
                       word(slow, "usual_rate"));
  });
  const Message& partitions = status.at("partitions");
  const bool has_errors = !partitions.at("errors").empty();
  screen.rows("Partitions", partitions.at(has_errors ? "errors" : "warnings"));
}

std::string erring_row(const Message& cable) {
  const auto jobs = cable.at("jobs").get<std::vector<std::string>>();
  const auto named = std::span(jobs).first(std::min(jobs.size(), limits::max_examples));
  return fmt::format(
      "{}: {:.0f} errors a minute{}{}{}", word(cable, "text"),
      60 * cable.at("errors_per_second").get<double>(), jobs.empty() ? "" : "; it carries job ",
      fmt::join(named, ", "),
      named.size() < jobs.size() ? fmt::format(" and {} more", jobs.size() - named.size()) : "");
}

void show_inspection(Screen& screen, const Message& status) {
  if (status.at("routing").is_null()) return;
  screen.rows("Bad cables", list_in(status, "erring"), erring_row);
  screen.rows("Dead rails", list_in(status, "dead_rails"),
              [](const Message& rail) { return word(rail, "text"); });
  screen.rows("Cabling", list_in(status, "cabling"), [](const Message& finding) {
    return word(finding, "text") + " " + word(finding, "cost");
  });
  if (const std::string problem = status.value("plan_problem", ""); !problem.empty())
    screen.row("Plan", problem);
  if (status.value("counters", "") == "off")
    screen.row(
        "Counters",
        "not read, so bad cables go unseen; set `perfmgr TRUE` in opensm.conf and restart opensm");
}

void show(Screen& screen, const Message& status, const Diagnosis& diagnosis, std::int64_t now) {
  std::string state = "not alive";
  if (diagnosis.is_alive) {
    state = fmt::format("{}{}, heartbeat {} s ago", word(status, "sm_state"),
                        status.at("routing").is_null() ? "" : ", osmlash routes",
                        now - status.at("heartbeat").get<std::int64_t>());
  }
  screen.line(fmt::format("{}: opensm on port {} with osmlash {}: {}", name_of(diagnosis.health()),
                          status.value("port_guid", "unknown"), word(status, "version"), state));
  if (diagnosis.is_alive) {
    show_routing(screen, status);
    show_condition(screen, status, now);
    show_inspection(screen, status);
  }
  const char* label = "To do";
  for (const Advice& advice : diagnosis.advice) {
    screen.row(std::exchange(label, ""), fmt::format("{}. {}", advice.problem, advice.remedy));
  }
}

Message with_diagnosis(Message status, const Diagnosis& diagnosis) {
  status["health"] = name_of(diagnosis.health());
  status["alive"] = diagnosis.is_alive;
  status["advice"] = Message::array();
  for (const Advice& advice : diagnosis.advice) {
    status["advice"].push_back({{"health", name_of(advice.health)},
                                {"problem", advice.problem},
                                {"remedy", advice.remedy}});
  }
  return status;
}

}  // namespace

Exit run_status(const Arguments& arguments) {
  Screen screen;
  Message instances = Message::array();
  Health worst = Health::Well;
  for (const auto& file : instance_files(arguments.cache_dir, "osmlash-status", ".json")) {
    try {
      const Message status = read_status(file);
      if (!is_chosen(arguments, status.value("port_guid", ""))) continue;
      const std::int64_t now = std::time(nullptr);
      const Diagnosis diagnosis = diagnose(status, now, process_is_gone(file, status));
      show(screen, status, diagnosis, now);
      instances.push_back(with_diagnosis(status, diagnosis));
      worst = std::max(worst, diagnosis.health());
    } catch (const Message::exception& problem) {
      throw std::runtime_error(
          fmt::format("{} is not a status of osmlash: {}", file.string(), problem.what()));
    }
  }
  if (instances.empty()) {
    worst = Health::Critical;
    screen.line(
        fmt::format("critical: {} has no status{}. Has opensm run with `event_plugin_name "
                    "osmlash`?",
                    arguments.cache_dir.string(), arguments.port_guid ? " of that port" : ""));
  }
  if (arguments.json) {
    print_json({{"health", name_of(worst)}, {"instances", instances}});
  } else {
    fmt::print("{}", screen.text());
  }
  return static_cast<Exit>(worst);
}

}  // namespace osmlash::operate
