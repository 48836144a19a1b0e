find_library(IBMAD_LIBRARY ibmad REQUIRED)
add_library(fake_umad MODULE fake_umad.cpp)
set_target_properties(fake_umad PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(fake_umad PRIVATE ${IBMAD_LIBRARY} ${IBUMAD_LIBRARY} ${CMAKE_DL_LIBS})
