osmlash_component(qos osmlash_fabric)

# The command checks against the rate codes of the OpenSM that the plugin is built for.
find_path(OPENSM_INCLUDE_DIR opensm/osm_opensm.h PATH_SUFFIXES infiniband REQUIRED)
file(STRINGS ${OPENSM_INCLUDE_DIR}/iba/ib_types.h ndr_rates REGEX "define IB_PATH_RECORD_RATE_800")
target_compile_definitions(osmlash_qos INTERFACE
                           OSMLASH_OPENSM_RELEASE="$<IF:$<BOOL:${ndr_rates}>,3.3.24,3.3.23>")
add_subdirectory(partitions)
