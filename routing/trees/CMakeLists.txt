find_package(hwy REQUIRED)
osmlash_component(routing_trees osmlash_routing_cdg)
target_link_libraries(osmlash_routing_trees PRIVATE hwy::hwy)
# Highway includes this file once more for each instruction set.
set_source_files_properties(
  up_down_hops.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON INCLUDE_DIRECTORIES
                              ${CMAKE_CURRENT_SOURCE_DIR})
