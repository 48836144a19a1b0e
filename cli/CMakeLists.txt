find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(graphviz REQUIRED IMPORTED_TARGET libgvc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_executable(osmlash_cli ${sources})
set_target_properties(osmlash_cli PROPERTIES OUTPUT_NAME osmlash)
target_link_libraries(osmlash_cli PRIVATE
  osmlash_analysis osmlash_fabric_generate osmlash_fabric_live osmlash_partitions osmlash_loopback
  osmlash_maintenance CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::graphviz)
# Graphviz's headers define macros with common names.
set_source_files_properties(report/layout.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
osmlash_headers(osmlash_cli ${headers})

# The report page's style sheet and script are compiled in.
set(page_script "\"use strict\";\n")
foreach(part elements fabric viewport labels drawing panels main)
  file(READ report/page/${part}.js text)
  string(APPEND page_script "\n${text}")
endforeach()
file(READ report/page/style.css page_style)
file(GLOB page_sources report/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_sources})
configure_file(report/page_assets.h.in generated/cli/page_assets.h @ONLY)
target_include_directories(osmlash_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
