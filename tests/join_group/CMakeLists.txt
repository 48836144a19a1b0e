find_library(IBUMAD_LIBRARY ibumad REQUIRED)
add_executable(join_group join_group.cpp)
target_link_libraries(join_group PRIVATE ${IBUMAD_LIBRARY})
