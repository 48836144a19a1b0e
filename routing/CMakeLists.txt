foreach(folder model cdg paths trees passes repair schedule jobs)
  add_subdirectory(${folder})
endforeach()
osmlash_component(routing osmlash_routing_trees osmlash_routing_schedule osmlash_routing_jobs)
