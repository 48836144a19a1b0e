// Synthetic fabrics for tests, benchmarks and trying things out.
#pragma once

#include <string_view>

#include "fabric/fabric.h"

namespace osmlash {

// Builds the fabric that words such as "torus:8x8x8 hosts=4 cut=1" describe, or throws
// std::invalid_argument. It is connected, and the same for the same words on every machine.
//
// The switches come first and are named "switch0" and on, leaves before spines; the hosts follow as
// "node0 HCA-1" and on. Hosts take a switch's lowest ports. GUIDs are shuffled. Links are 4xEDR.
Fabric generate_fabric(std::string_view description);

inline constexpr std::string_view generator_help = R"(Shapes:
  ring:N  mesh:AxB...  torus:AxB...  hyperx:AxB...
  fattree:LEAVESxSPINES       two levels
  fattree3:RADIX              three levels
  dragonfly:WIDTHxGLOBALS     switches in a group, and cables from each to other groups
  dragonflyplus:GROUPSxWIDTH  each group has WIDTH leaves and WIDTH spines
  slimfly:Q                   Q is a prime of the form 4n + 1
  random:SWITCHESxDEGREE

Keys, with their defaults:
  hosts=4        hosts on each leaf switch
  rails=1        adapters in each server, on that many neighbouring leaves
  off=0          percent of the servers that are switched off
  aggregation=0  1: an aggregation node on every switch
  trunk=1        cables between two neighbours
  cut=0          percent of the cables between switches that are missing
  dead=0         switches that are missing, with their hosts
  tangle=0       1: cables go to random ports
  lids=1         0: no port has a LID yet
  lmc=0          each host has 2^lmc LIDs
  seed=1)";

}  // namespace osmlash
