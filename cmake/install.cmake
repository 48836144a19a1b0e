install(TARGETS osmlash_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS osmlash_cli)
