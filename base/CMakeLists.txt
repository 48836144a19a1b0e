osmlash_component(base fmt::fmt Threads::Threads)
target_compile_definitions(osmlash_base PUBLIC OSMLASH_VERSION="${PROJECT_VERSION}")
