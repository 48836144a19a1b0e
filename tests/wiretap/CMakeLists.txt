add_library(wiretap MODULE wiretap.cpp)
target_link_libraries(wiretap PRIVATE ibumad ${CMAKE_DL_LIBS})
