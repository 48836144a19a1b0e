// drain, undrain, release and rebalance.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <thread>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/operate/plugin_link.h"

namespace osmlash::operate {
namespace {

using Sentences = std::vector<std::string>;

struct Result {
  Sentences done;
  Sentences problems;
  std::uint64_t entries_moved = 0;
  Message rehearsal{};
};

void print_schedule(const Message& rehearsal) {
  const auto batches = rehearsal.at("batches").get<std::vector<std::size_t>>();
  if (batches.empty()) {
    fmt::print("No entry changes.\n");
  } else {
    fmt::print("Writes in each batch: {}.\n", fmt::join(batches, ", "));
  }
  for (const Message& hazard : rehearsal.at("hazards"))
    fmt::print("Hazard: {}.\n", hazard.get<std::string>());
  if (!batches.empty() && rehearsal.at("hazards").empty())
    fmt::print("No route is taken away, and nothing can deadlock.\n");
}

void print_cost(const Message& cost) {
  const auto print = [](const std::string& whose, const Message& one) {
    fmt::print("  {:32}{:>7.2f}{:>7.2f}\n", printable(whose), one.at("now").get<double>(),
               one.at("after").get<double>());
  };
  fmt::print("{:34}{:>7}{:>7}\n", "Share of the link rate", "Now", "After");
  print("Ceiling for all-to-all", cost.at("fabric"));
  for (const Message& job : cost.at("jobs")) print("Job " + job.at("id").get<std::string>(), job);
}

Exit deliver(const Result& result, const Arguments& arguments) {
  if (arguments.json) {
    print_json({{"ok", result.problems.empty()},
                {"done", result.done},
                {"problems", result.problems},
                {"entries_moved", result.entries_moved},
                {"rehearsal", result.rehearsal}});
  } else {
    if (result.rehearsal.contains("cost")) print_cost(result.rehearsal.at("cost"));
    if (arguments.dry_run && !result.rehearsal.is_null()) print_schedule(result.rehearsal);
    for (const std::string& line : result.done) fmt::print("{}\n", printable(line));
    for (const std::string& line : result.problems) {
      fmt::print(stderr, "osmlash: {}\n", printable(line));
    }
  }
  return result.problems.empty() ? Exit::Sound : Exit::Findings;
}

// What was done is told only if it is in force.
Result result_of(const Message& outcome, Sentences done) {
  Result result{{}, outcome.at("problems"), outcome.at("entries_moved")};
  if (!result.problems.empty()) return result;
  result.done = std::move(done);
  result.done.push_back(fmt::format("{} entries moved", result.entries_moved));
  return result;
}

// Two commands must not judge and edit the same file at once.
Descriptor lock_out_others(const Arguments& arguments) {
  Descriptor folder(open(arguments.cache_dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(arguments.wait);
  while (flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (std::chrono::steady_clock::now() >= deadline) {
      throw std::runtime_error("another osmlash command is still editing the drain file");
    }
    std::this_thread::sleep_for(limits::file_poll_period / 5);
  }
  return folder;
}

// Has the plugin judge the edit, and makes it unless that refuses.
Message edit_drains(const PluginLink& link, const char* command, const Arguments& arguments) {
  const Descriptor lock = lock_out_others(arguments);
  Message edit = link.ask(command, arguments.places);
  if (!edit.at("refusals").empty() || arguments.dry_run || !edit.contains("text")) return edit;
  // A link to a file that the standbys share must stay a link.
  std::filesystem::path file = edit.at("file").get<std::string>();
  if (is_symlink(file)) file = weakly_canonical(file.parent_path() / read_symlink(file));
  const auto bytes = edit.at("text").get<std::vector<std::uint8_t>>();
  write_file_atomically(file, std::string(bytes.begin(), bytes.end()));
  return edit;
}

void add_verdict(const Message& outcome, const std::string& entry, Result& result) {
  const Message& drains = outcome.at("drains");
  const auto drain = std::find_if(drains.begin(), drains.end(),
                                  [&](const Message& one) { return one.at("entry") == entry; });
  if (drain == drains.end()) {
    const std::string cause = outcome.at("drain_file_problem");
    result.problems.push_back(fmt::format("{} is not drained: {}", entry,
                                          cause.empty() ? "it has left the drain file" : cause));
    return;
  }
  const std::string state = drain->at("state");
  const std::string part = drain->value("text", entry);
  if (state == "drained") {
    result.done.push_back(part + " is drained, and safe to pull");
  } else if (state == "unplugged") {
    result.done.push_back(part + " is down, and will be drained when it returns");
  } else {
    result.problems.push_back(fmt::format("{} is listed, but not drained: {}", part,
                                          drain->at("reason").get<std::string>()));
  }
}

void print_preview(const Message& preview) {
  const auto moved = preview.at("entries_moved").get<std::uint64_t>();
  const auto entries = std::max(preview.at("entries").get<double>(), 1.0);
  fmt::print("A rebalance would move {} entries ({:.1f}%) and change {}.\n\n{:34}{:>9}{:>9}\n",
             moved, 100 * static_cast<double>(moved) / entries,
             preview.at("changes_sls").get<bool>() ? "SLs, so do it between jobs" : "no SL", "",
             "Now", "After");
  for (const auto& [field, label] : {std::pair("flood", "Speed of all-to-all, flooded"),
                                     {"pairwise", "Speed of all-to-all, pairwise"},
                                     {"ring", "Speed of rings"},
                                     {"bandwidth", "Share of a link, random pairs"},
                                     {"busiest_link_pairs", "Pairs on the busiest link"},
                                     {"stretch", "Path length over the shortest"},
                                     {"clients", "Protects"},
                                     {"vls", "VLs"},
                                     {"sls", "SLs"}}) {
    if (!preview.at("now").contains(field)) continue;
    fmt::print("  {:32}", label);
    for (const char* column : {"now", "after"}) {
      const Message& value = preview.at(column).at(field);
      fmt::print("{:>9}", value.is_string()         ? value.get<std::string>()
                          : value.is_number_float() ? fmt::format("{:.3f}", value.get<double>())
                                                    : value.dump());
    }
    fmt::print("\n");
  }
  fmt::print("\n");
  print_schedule(preview);
}

}  // namespace

Exit run_drain(const Arguments& arguments) {
  const PluginLink link(arguments);
  const Message edit = edit_drains(link, "drain", arguments);
  Result result{{}, edit.at("refusals"), 0, edit.value("rehearsal", Message())};
  if (!result.problems.empty()) return deliver(result, arguments);
  const Sentences entries = edit.at("entries");
  if (arguments.dry_run) {
    for (const std::string& entry : entries) result.done.push_back(entry + " can be drained");
    return deliver(result, arguments);
  }
  const Message outcome = link.sweep("sweep");
  result = result_of(outcome, {});
  result.rehearsal = edit.at("rehearsal");
  if (result.problems.empty()) {
    for (const std::string& entry : entries) add_verdict(outcome, entry, result);
    std::rotate(result.done.begin(), result.done.begin() + 1, result.done.end());
  } else {
    result.problems.emplace_back("not safe to pull yet; mend that, and run this again");
  }
  return deliver(result, arguments);
}

Exit run_undrain(const Arguments& arguments) {
  const PluginLink link(arguments);
  const Message edit = edit_drains(link, "undrain", arguments);
  if (!edit.at("refusals").empty() || arguments.dry_run) {
    return deliver({edit.at("notes"), edit.at("refusals"), 0, edit.value("rehearsal", Message())},
                   arguments);
  }
  if (!edit.at("idle").empty()) link.ask("release", edit.at("idle"));
  Sentences done = edit.at("done");
  done.insert(done.end(), edit.at("notes").begin(), edit.at("notes").end());
  return deliver(result_of(link.sweep("sweep"), done), arguments);
}

Exit run_release(const Arguments& arguments) {
  const PluginLink link(arguments);
  const Message answer = link.ask("release", arguments.places);
  if (!answer.at("refusals").empty()) return deliver({{}, answer.at("refusals")}, arguments);
  return deliver(result_of(link.sweep("sweep"), answer.at("done")), arguments);
}

Exit run_rebalance(const Arguments& arguments) {
  const PluginLink link(arguments);
  if (!arguments.dry_run) {
    return deliver(result_of(link.sweep("rebalance"), {"the fabric is routed afresh"}), arguments);
  }
  (arguments.json ? print_json : print_preview)(link.ask("preview"));
  return Exit::Sound;
}

}  // namespace osmlash::operate
