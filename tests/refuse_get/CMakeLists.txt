add_library(refuse_get MODULE refuse_get.cpp)
target_link_libraries(refuse_get PRIVATE ibumad ${CMAKE_DL_LIBS})
