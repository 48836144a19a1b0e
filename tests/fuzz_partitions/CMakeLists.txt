# Needs clang and -DOSMLASH_FUZZ=ON. docs/partitions.md has the commands.
if(NOT OSMLASH_FUZZ)
  # Never built: it tells clang-tidy how to compile the file.
  add_library(fuzz_partitions_lint OBJECT EXCLUDE_FROM_ALL fuzz_partitions.cpp)
  target_link_libraries(fuzz_partitions_lint PRIVATE osmlash_partitions)
  return()
endif()

# The sources are compiled again here, so that the fuzzer sees their coverage.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/qos/*.cpp)
add_executable(fuzz_partitions fuzz_partitions.cpp ${sources})
target_link_libraries(fuzz_partitions PRIVATE osmlash_base)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_partitions PRIVATE ${sanitizers})
target_link_options(fuzz_partitions PRIVATE ${sanitizers})
