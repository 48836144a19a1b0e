#include "base/local_socket.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <list>
#include <random>
#include <system_error>

#include "base/limits.h"

namespace osmlash {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

constexpr std::size_t key_length = 16;

[[noreturn]] void fail(const std::filesystem::path& path, int code = errno) {
  throw std::system_error(code == EAGAIN ? ETIMEDOUT : code, std::generic_category(),
                          path.string());
}

// Calls bind or connect, and gives errno or 0. The address has the file's identity besides its
// text, so that a copy of the file leads nowhere.
template <class Call>
int call_with_address(Call call, const Descriptor& socket, const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  struct stat identity {};
  std::array<char, key_length> key{};
  if (file.get() < 0 || fstat(file.get(), &identity) != 0 ||
      read(file.get(), key.data(), key.size()) < 0)
    return errno;
  const std::string name = fmt::format("osmlash/{}/{}/{}", identity.st_dev, identity.st_ino,
                                       std::string_view(key.data(), key.size()));
  sockaddr_un address{AF_UNIX, {}};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name.size());
  return call(socket.get(), reinterpret_cast<sockaddr*>(&address), size) == 0 ? 0 : errno;
}

// Nobody can guess it, and so take the address first.
void write_key(const std::filesystem::path& path) {
  std::random_device random;
  const std::string key = fmt::format("{:08x}{:08x}\n", random(), random());
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file.get() < 0) fail(path);
  if (write(file.get(), key.data(), key.size()) == std::ssize(key)) return;
  const int code = errno;
  unlink(path.c_str());  // it would look like that of a process that has died
  fail(path, code);
}

Descriptor new_socket(int flags = 0) {
  return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
}

// Without waiting. 0 or EAGAIN if someone serves it.
int knock(const std::filesystem::path& path) {
  return call_with_address(connect, new_socket(SOCK_NONBLOCK), path);
}

class Connection {
 public:
  Connection(Descriptor socket, const std::filesystem::path& path)
      : socket_(std::move(socket)), path_(path) {}

  void connect_by(Deadline deadline) const {
    limit_wait(SO_SNDTIMEO, deadline);
    if (const int code = call_with_address(connect, socket_, path_)) fail(path_, code);
  }

  void require_trusted_peer() const {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) fail(path_);
    if (peer.uid != 0 && peer.uid != geteuid()) fail(path_, EACCES);
  }

  void send_by(Deadline deadline, std::string_view text) const {
    while (!text.empty()) {
      limit_wait(SO_SNDTIMEO, deadline);
      const ssize_t count = send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) fail(path_);
      if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    }
    shutdown(socket_.get(), SHUT_WR);
  }

  void hang_up() const { shutdown(socket_.get(), SHUT_RDWR); }
  void stop_listening() const { shutdown(socket_.get(), SHUT_RD); }

  std::string receive_by(Deadline deadline) const {
    std::string text;
    std::array<char, 4096> block{};
    while (text.size() <= limits::max_message_bytes) {
      limit_wait(SO_RCVTIMEO, deadline);
      const ssize_t count = recv(socket_.get(), block.data(), block.size(), 0);
      if (count == 0) return text;
      if (count < 0 && errno != EINTR) fail(path_);
      if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
    }
    fail(path_, EMSGSIZE);
  }

 private:
  void limit_wait(int direction, Deadline deadline) const {
    using std::chrono::microseconds;
    const auto left = std::chrono::ceil<microseconds>(deadline - Deadline::clock::now()).count();
    if (left <= 0) fail(path_, ETIMEDOUT);
    const timeval wait{left / std::micro::den, left % std::micro::den};
    if (setsockopt(socket_.get(), SOL_SOCKET, direction, &wait, sizeof wait) != 0) fail(path_);
  }

  const Descriptor socket_;
  const std::filesystem::path& path_;
};

class Caller {
 public:
  Caller(Descriptor socket, const std::filesystem::path& path, const SocketServer::Answer& answer)
      : connection_(std::move(socket), path) {
    connection_.require_trusted_peer();
    thread_ = std::jthread([this, &answer] { converse(answer); });
  }
  ~Caller() { connection_.stop_listening(); }

  bool is_done() const { return is_done_; }

 private:
  void converse(const SocketServer::Answer& answer) noexcept {
    const auto soon = [] { return Deadline::clock::now() + limits::request_timeout; };
    try {
      const std::string question = connection_.receive_by(soon());
      const std::string text = question.empty() ? "" : answer(question);
      connection_.send_by(soon(), text);
    } catch (const std::exception&) {
      connection_.hang_up();  // the caller sees that it got no answer
    }
    is_done_ = true;
  }

  const Connection connection_;
  std::atomic<bool> is_done_ = false;
  std::jthread thread_;
};

Descriptor listen_at(const std::filesystem::path& path) {
  if (const int code = knock(path); code == 0 || code == EAGAIN) fail(path, EADDRINUSE);
  unlink(path.c_str());
  write_key(path);
  Descriptor listener = new_socket();
  if (listener.get() < 0) fail(path);
  if (const int code = call_with_address(bind, listener, path)) fail(path, code);
  if (listen(listener.get(), SOMAXCONN) != 0) fail(path);
  return listener;
}

}  // namespace

SocketServer::SocketServer(std::filesystem::path path, Answer answer)
    : path_(std::move(path)),
      answer_(std::move(answer)),
      listener_(listen_at(path_)),
      thread_([this] { serve(); }) {}

SocketServer::~SocketServer() {
  unlink(path_.c_str());
  stopping_ = true;
  shutdown(listener_.get(), SHUT_RDWR);  // wakes accept
  thread_.join();
}

void SocketServer::serve() const noexcept {
  std::list<Caller> callers;
  while (!stopping_) {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (socket.get() < 0) {
      if (!stopping_) std::this_thread::sleep_for(limits::file_poll_period);  // out of descriptors
      continue;
    }
    callers.remove_if([](const Caller& caller) { return caller.is_done(); });
    if (callers.size() == limits::max_control_callers) callers.pop_front();
    try {
      callers.emplace_back(std::move(socket), path_, answer_);
    } catch (const std::exception&) {
      // The caller sees that it got no answer.
    }
  }
}

std::string ask_socket(const std::filesystem::path& path, std::string_view question,
                       Deadline deadline) {
  const Connection server(new_socket(), path);
  server.connect_by(deadline);
  server.require_trusted_peer();
  server.send_by(deadline, question);
  return server.receive_by(deadline);
}

bool is_abandoned_socket(const std::filesystem::path& path) { return knock(path) == ECONNREFUSED; }

}  // namespace osmlash
