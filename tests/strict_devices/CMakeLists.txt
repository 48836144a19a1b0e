add_library(strict_devices MODULE strict_devices.cpp)
target_link_libraries(strict_devices PRIVATE ibumad ${CMAKE_DL_LIBS})
