add_library(short_memory MODULE short_memory.cpp)
