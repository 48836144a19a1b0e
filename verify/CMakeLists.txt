osmlash_component(verify osmlash_fabric)
# Boost's disjoint sets do not compile after its graph headers.
set_source_files_properties(unicast_flow.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
