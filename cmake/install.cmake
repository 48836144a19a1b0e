set(data_dir ${CMAKE_INSTALL_DATADIR}/osmlash)
set(tools_dir ${CMAKE_INSTALL_LIBDIR}/osmlash)

install(TARGETS osmlash_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS osmlash_cli)
install(FILES opensm.conf.example DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES man/osmlash.1 man/osmlash-demo.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES man/osmlash-plugin.7 DESTINATION ${CMAKE_INSTALL_MANDIR}/man7)
install(FILES completion/osmlash.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME osmlash)
install(FILES monitoring/osmlash-alerts.yml DESTINATION ${data_dir})
install(PROGRAMS slurm/osmlash-slurm-hook DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/osmlash)

set(OSMLASH_PYTHON /usr/bin/python3 CACHE STRING "Python 3.11 or later, for the installed demo")
# The demo finds its parts from where it stands, so it works under any prefix.
file(RELATIVE_PATH BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH BIN_TO_DATA ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/osmlash)
configure_file(lab/osmlash-demo.in lab/osmlash-demo @ONLY)
file(GLOB demo_files CONFIGURE_DEPENDS lab/*.py)
install(PROGRAMS ${PROJECT_BINARY_DIR}/lab/osmlash-demo TYPE BIN)
install(FILES ${demo_files} DESTINATION ${data_dir}/lab)
install(TARGETS osmlash_probe osmlash_retype
        LIBRARY DESTINATION ${tools_dir} RUNTIME DESTINATION ${tools_dir})

# The unit needs an absolute path, and `cmake --install --prefix` may still change the prefix.
set(unit ${PROJECT_BINARY_DIR}/loopback/osmlash-loopback.service)
install(CODE "
  get_filename_component(CMAKE_INSTALL_FULL_BINDIR [[${CMAKE_INSTALL_BINDIR}]] ABSOLUTE
                         BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
  configure_file([[${PROJECT_SOURCE_DIR}/loopback/osmlash-loopback.service.in]] [[${unit}]] @ONLY)")
install(FILES ${unit} DESTINATION lib/systemd/system)
install(FILES loopback/90-osmlash-loopback.rules DESTINATION lib/udev/rules.d)

# OpenSM opens the plugin by name, and the loader sees /usr/local/lib only through its cache.
install(CODE [[
  if("$ENV{DESTDIR}" STREQUAL "" AND CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$")
    execute_process(COMMAND /sbin/ldconfig)
  endif()]])
