find_path(OPENSM_INCLUDE_DIR opensm/osm_opensm.h PATH_SUFFIXES infiniband REQUIRED)

# OpenSM's own symbols stay undefined: its executable exports them to plugins.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_library(osmlash_plugin MODULE ${sources})
set_target_properties(osmlash_plugin PROPERTIES OUTPUT_NAME osmlash)
target_include_directories(osmlash_plugin SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
target_link_libraries(osmlash_plugin PRIVATE osmlash_operations osmlash_partitions osmlash_loopback)
osmlash_headers(osmlash_plugin ${headers})
target_link_options(osmlash_plugin PRIVATE
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,--as-needed)
