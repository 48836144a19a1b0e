# Lets a target, and those that link it, include these headers by their path from the project's
# root. The root itself is on no include path, so an include against the layering fails.
function(osmlash_headers target)
  set(view ${PROJECT_BINARY_DIR}/include/${target})
  file(REMOVE_RECURSE ${view})
  file(MAKE_DIRECTORY ${view})
  foreach(header ${ARGN})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${header})
    get_filename_component(folder ${view}/${path} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${header} ${view}/${path} SYMBOLIC)
  endforeach()
  target_include_directories(${target} PUBLIC ${view})
endfunction()

# Makes the current folder the static library osmlash_NAME. The other arguments are all that it may
# link and include.
function(osmlash_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB headers CONFIGURE_DEPENDS *.h)
  add_library(osmlash_${name} STATIC ${sources})
  target_link_libraries(osmlash_${name} PUBLIC ${ARGN})
  osmlash_headers(osmlash_${name} ${headers})
endfunction()
