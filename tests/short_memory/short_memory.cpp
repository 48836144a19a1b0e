// Preloaded into opensm. While its working folder has a file named short-memory, the plugin gets no
// large block of memory, so that every routing fails. OpenSM itself, being C, is not affected.
#include <unistd.h>

#include <cstdlib>
#include <new>

#pragma GCC visibility push(default)

void* operator new(std::size_t bytes) {
  constexpr std::size_t large = 1024;
  void* block = bytes >= large && access("short-memory", F_OK) == 0 ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

#pragma GCC visibility pop
