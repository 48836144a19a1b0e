foreach(folder model cdg paths passes repair)
  add_subdirectory(${folder})
endforeach()
osmlash_component(routing osmlash_routing_repair)
