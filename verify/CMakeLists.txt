find_package(hwy REQUIRED)
osmlash_component(verify osmlash_fabric)
target_link_libraries(osmlash_verify PRIVATE hwy::hwy)
# Highway includes this file once more for each instruction set.
set_source_files_properties(lid_set.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                   INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(schedule)
