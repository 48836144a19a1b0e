find_library(IBNETDISC_LIBRARY ibnetdisc REQUIRED)
find_library(IBUMAD_LIBRARY ibumad REQUIRED)
osmlash_component(fabric_live osmlash_fabric_io ${IBNETDISC_LIBRARY} ${IBUMAD_LIBRARY})
