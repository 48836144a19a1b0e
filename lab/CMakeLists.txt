find_package(nlohmann_json REQUIRED)

add_executable(osmlash_retype retype.cpp)
set_target_properties(osmlash_retype PROPERTIES OUTPUT_NAME osmlash-retype)
target_link_libraries(osmlash_retype PRIVATE osmlash_fabric_io)

find_package(hwy REQUIRED)
add_executable(osmlash_time_routing time_routing.cpp)
set_target_properties(osmlash_time_routing PROPERTIES OUTPUT_NAME osmlash-time-routing)
target_link_libraries(osmlash_time_routing PRIVATE osmlash_engine osmlash_fabric_generate hwy::hwy)

foreach(tool time_updates start_jobs)
  add_executable(osmlash_${tool} ${tool}.cpp)
  string(REPLACE _ - name osmlash-${tool})
  set_target_properties(osmlash_${tool} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(osmlash_${tool} PRIVATE osmlash_engine osmlash_fabric_io
                                                nlohmann_json::nlohmann_json)
endforeach()

add_library(osmlash_probe MODULE probe/probe.cpp probe/stopwatch.cpp probe/tables_in_force.cpp
                                 ${PROJECT_SOURCE_DIR}/plugin/opensm/snapshot.cpp)
target_include_directories(osmlash_probe PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(osmlash_probe SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
target_link_libraries(osmlash_probe PRIVATE osmlash_verify nlohmann_json::nlohmann_json)
target_link_options(osmlash_probe PRIVATE
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/plugin/exports.map)
