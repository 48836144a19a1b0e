find_package(GTest REQUIRED)
find_package(hwy REQUIRED)

# Tests stand outside the layering.
include_directories(${PROJECT_SOURCE_DIR})

file(GLOB tests CONFIGURE_DEPENDS unit/*_test.cpp)
file(GLOB helpers CONFIGURE_DEPENDS unit/*.cpp)
list(REMOVE_ITEM helpers ${tests})
add_library(unit_helpers STATIC ${helpers})
target_link_libraries(unit_helpers PUBLIC osmlash_analysis osmlash_fabric_generate osmlash_partitions
                                          osmlash_loopback osmlash_operations GTest::gmock hwy::hwy)
add_executable(unit_tests ${tests})
target_link_libraries(unit_tests PRIVATE unit_helpers GTest::gtest_main)
# Optimising them would take minutes, to save seconds.
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests)

# Fuzz targets and the helpers of the simulator tests each have a folder.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
