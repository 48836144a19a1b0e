// Copies a topology from standard input to standard output in the one form that ibsim reads
// reliably. The argument is the file's name, for messages.
#include <iostream>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "fabric/io/topology.h"

int main(int argc, char** argv) {
  using namespace osmlash;
  try {
    const std::string text = read_file("/dev/stdin", limits::max_topology_bytes);
    std::cout << format_topology(parse_topology(text, argc > 1 ? argv[1] : "-"));
    return 0;
  } catch (const std::exception& problem) {
    std::cerr << printable(problem.what()) << '\n';
    return 2;
  }
}
