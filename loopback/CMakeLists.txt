find_library(IBUMAD_LIBRARY ibumad REQUIRED)
osmlash_component(loopback osmlash_fabric ${IBUMAD_LIBRARY} ${CMAKE_DL_LIBS})
