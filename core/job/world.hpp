// Where the launcher gives the job no name, each node or rank claims a trace folder of its own. What the ranks agreed
// on in MPI_Init then brings them together: those who left it at one time, with one size and no rank twice, are one
// job. That takes no message, so it does not matter if some ranks are untraced.
#pragma once

#include <vector>

#include "core/job/trace_folder.hpp"

namespace hpctrace {

// `wanted` is the folder that the job asked for.
void note_world(const NodeFolder& node, const TraceFolder& wanted, int rank, int size);

// The nodes of this node's job, in its own trace folder and in those beside it. They are in the order of the folders'
// numbers, and the first one's folder is the job's. Empty if the job had a name, or cannot be told from another.
std::vector<NodeFolder> nodes_of_world(const NodeFolder& node);

// Moves a node that no collector writes to any more, and removes the trace folder that it leaves empty.
void move_node(const NodeFolder& node, const TraceFolder& home);

}  // namespace hpctrace
