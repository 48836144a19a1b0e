// Preloaded into opensm. While its working folder has a file named short-memory, the plugin gets no
// large block of memory, so that every routing fails. OpenSM itself, being C, is not affected.
// With short-memory-jobs, the thread that routes the jobs is refused one block.
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <new>
#include <string_view>

namespace {

bool fails_once_for_jobs() {
  std::array<char, 16> thread{};
  prctl(PR_GET_NAME, thread.data());
  return thread.data() == std::string_view("osmlash-jobs") && unlink("short-memory-jobs") == 0;
}

}  // namespace

#pragma GCC visibility push(default)

void* operator new(std::size_t bytes) {
  constexpr std::size_t large = 1024;
  const bool fails = (bytes >= large && access("short-memory", F_OK) == 0) || fails_once_for_jobs();
  void* block = fails ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

#pragma GCC visibility pop
