add_executable(send_mad send_mad.cpp)
target_link_libraries(send_mad PRIVATE ibumad)
