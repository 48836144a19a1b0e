// Answers the osmlash command. Questions and answers are JSON objects. An answer with "error" means
// that the question could not be taken up at all.
//
// Nothing here waits for a sweep: the command gets a ticket, and asks for the outcome until it is
// served. Only the plugin interprets the drain file. The command writes the new text that it is
// given, which a confined opensm may not be allowed to.
#pragma once

#include "controller/controller.h"

namespace osmlash {

struct CommandAccess {
  // Calls this with the controller to itself, and carries out what it returns.
  std::function<void(const std::function<Actions(Controller&)>&)> with_controller;
  std::function<WatchedFile::Content(const std::string& path)> read_drain_file;
  std::string port_guid;
  bool is_master = false;
};

std::string answer_command(const CommandAccess& access, const std::string& question);

}  // namespace osmlash
