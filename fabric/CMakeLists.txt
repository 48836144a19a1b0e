osmlash_component(fabric osmlash_base)
foreach(folder io generate live)
  add_subdirectory(${folder})
endforeach()
