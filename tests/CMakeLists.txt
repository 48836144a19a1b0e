find_package(GTest REQUIRED)
find_package(hwy REQUIRED)

# Tests stand outside the layering.
include_directories(${PROJECT_SOURCE_DIR})

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE osmlash_analysis osmlash_diagnosis osmlash_fabric_generate osmlash_partitions
                                         osmlash_loopback osmlash_operations
                                         GTest::gmock GTest::gtest_main hwy::hwy)
add_test(NAME unit COMMAND unit_tests)

# Fuzz targets and the helpers of the simulator tests each have a folder.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
