// Tells apart why the links between switches hold a job back. Of what it lacks, placement takes
// what the intact cabling would deny it alone; other jobs take what it would gain without them; and
// a slow or idle cable takes what it would gain among them on the intact cabling.
#pragma once

#include "diagnosis/shortfalls.h"

namespace osmlash::diagnosis {

// `together` is measured on `hosts_mended`, with all jobs running.
void add_link_causes(const Scene& scene, const SwitchGraph& hosts_mended,
                     const Shortfalls& shortfalls, const Completions& together, Causes& causes);

inline constexpr std::array steady_collectives{Collective::Flood,    Collective::Ring,
                                               Collective::Tree,     Collective::Tensor,
                                               Collective::Pipeline, Collective::Storage};

}  // namespace osmlash::diagnosis
