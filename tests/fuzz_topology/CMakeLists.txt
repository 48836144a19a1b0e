# Needs clang and -DOSMLASH_FUZZ=ON. docs/files.md has the commands.
if(NOT OSMLASH_FUZZ)
  # Never built: it tells clang-tidy how to compile the file.
  add_library(fuzz_topology_lint OBJECT EXCLUDE_FROM_ALL fuzz_topology.cpp)
  target_link_libraries(fuzz_topology_lint PRIVATE osmlash_verify)
  return()
endif()

# The sources are compiled again here, so that the fuzzer sees their coverage.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/fabric/*.cpp
     ${PROJECT_SOURCE_DIR}/fabric/io/*.cpp ${PROJECT_SOURCE_DIR}/verify/*.cpp)
add_executable(fuzz_topology fuzz_topology.cpp ${sources})
set_target_properties(fuzz_topology PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzz_topology PRIVATE osmlash_base)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_topology PRIVATE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzz_topology PRIVATE ${sanitizers})
