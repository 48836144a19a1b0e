#include "base/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <system_error>

#include "base/descriptor.h"

namespace osmlash {

void append_to_journal(const std::filesystem::path& file, std::string_view lines,
                       std::size_t max_bytes) {
  const auto require = [&](bool succeeded) {
    if (!succeeded)
      throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  };
  while (!lines.empty()) {
    const Descriptor journal(open(
        file.c_str(), O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644));
    struct stat status {};
    require(journal.get() >= 0 && fstat(journal.get(), &status) == 0);
    char last = '\n';
    if (status.st_size > 0) require(pread(journal.get(), &last, 1, status.st_size - 1) == 1);
    std::string text = last == '\n' ? "" : "\n";
    const std::size_t used = static_cast<std::size_t>(status.st_size) + text.size();
    // A search that fails gives npos, so these are lengths.
    const std::size_t fitting = used < max_bytes ? lines.rfind('\n', max_bytes - used - 1) + 1 : 0;
    if (fitting == 0 && used > 0) {
      require(std::rename(file.c_str(), (file.string() + ".1").c_str()) == 0);
      continue;
    }
    text += lines.substr(0, fitting);
    lines.remove_prefix(fitting > 0 ? fitting : std::min(lines.find('\n'), lines.size() - 1) + 1);
    errno = ENOSPC;  // a short write sets none
    require(write(journal.get(), text.data(), text.size()) == std::ssize(text) &&
            fdatasync(journal.get()) == 0);
  }
}

}  // namespace osmlash
