osmlash_component(qos osmlash_fabric)
