// One question and one answer over a Unix socket, between processes of one user or root.
//
// The socket is abstract, and a plain file at the given path leads to it. A socket file would make
// tools fail that copy the folder, to a standby or a backup.
#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "base/descriptor.h"

namespace osmlash {

// Answers each caller on a thread of its own, so that a silent one delays no other.
class SocketServer {
 public:
  // A caller gets no answer if this throws.
  using Answer = std::function<std::string(const std::string& question)>;

  // Takes the place of a file that a dead process left, but not of a socket that someone serves.
  // Throws std::system_error.
  SocketServer(std::filesystem::path path, Answer answer);
  // Waits for the answers that are under way, and removes the file.
  ~SocketServer();
  SocketServer(const SocketServer&) = delete;
  SocketServer& operator=(const SocketServer&) = delete;

 private:
  void serve() const noexcept;

  const std::filesystem::path path_;
  const Answer answer_;
  const Descriptor listener_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

// Throws std::system_error, with std::errc::timed_out once the deadline has passed.
std::string ask_socket(const std::filesystem::path& path, std::string_view question,
                       std::chrono::steady_clock::time_point deadline);

// Whether the file is there but no process serves it. False where that cannot be told.
bool is_abandoned_socket(const std::filesystem::path& path);

}  // namespace osmlash
