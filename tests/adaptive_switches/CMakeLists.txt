add_library(adaptive_switches MODULE adaptive_switches.cpp)
target_link_libraries(adaptive_switches PRIVATE ibumad ${CMAKE_DL_LIBS})
