// Turns what the collectors know into a snapshot, leaving out whatever has grown too old.
#pragma once

#include "collectors/cluster.h"

namespace lagwatch {

// `period` is the time that a cycle takes at present: the interval, or more if they overrun.
Snapshot BuildSnapshot(Cluster& cluster, Duration period);

}  // namespace lagwatch
