find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(IBMAD_LIBRARY ibmad REQUIRED)
find_library(IBNETDISC_LIBRARY ibnetdisc REQUIRED)
find_library(IBUMAD_LIBRARY ibumad REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(osmlash_cli ${sources})
set_target_properties(osmlash_cli PROPERTIES OUTPUT_NAME osmlash)
target_link_libraries(osmlash_cli PRIVATE
  osmlash_engine osmlash_qos osmlash_loopback
  CLI11::CLI11 nlohmann_json::nlohmann_json
  ${IBNETDISC_LIBRARY} ${IBMAD_LIBRARY} ${IBUMAD_LIBRARY})

# The report page's style sheet and script are compiled in.
file(READ report/page.css page_style)
file(READ report/page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.css report/page.js)
configure_file(report/page_assets.h.in page_assets.h @ONLY)
target_include_directories(osmlash_cli PRIVATE ${PROJECT_BINARY_DIR})
