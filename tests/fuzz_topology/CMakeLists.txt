# Needs clang and -DOSMLASH_FUZZ=ON. docs/files.md has the commands.
set(readers topology tables jobs names)
if(NOT OSMLASH_FUZZ)
  # Never built: it tells clang-tidy how to compile the files.
  list(TRANSFORM readers REPLACE ".+" "fuzz_\\0.cpp" OUTPUT_VARIABLE files)
  add_library(fuzz_topology_lint OBJECT EXCLUDE_FROM_ALL ${files})
  set_target_properties(fuzz_topology_lint PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(fuzz_topology_lint PRIVATE osmlash_verify)
  return()
endif()

# The sources are compiled again here, so that the fuzzer sees their coverage.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/fabric/*.cpp
     ${PROJECT_SOURCE_DIR}/fabric/io/*.cpp ${PROJECT_SOURCE_DIR}/verify/*.cpp)
add_library(fuzzed_readers STATIC ${sources})
set_target_properties(fuzzed_readers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzzed_readers PUBLIC osmlash_base hwy::hwy ${IBMAD_LIBRARY})
# Highway includes a source file again by its name.
set_source_files_properties(${PROJECT_SOURCE_DIR}/verify/lid_set.cpp
                            PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/verify)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzzed_readers PUBLIC ${sanitizers} -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzed_readers PUBLIC ${sanitizers})
foreach(reader ${readers})
  add_executable(fuzz_${reader} fuzz_${reader}.cpp)
  target_link_libraries(fuzz_${reader} PRIVATE fuzzed_readers)
endforeach()
