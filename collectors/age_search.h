// Finds when the record at an offset was written, without reading it: ListOffsets gives the first
// offset at or after a time, so the time can be bisected. It needs only Describe rights.
#pragma once

#include <span>
#include <vector>

#include "collectors/cluster.h"

namespace lagwatch {

// Runs as many of the queries as its budget allows, the first ones first. The answers are sorted
// by topic and partition.
std::vector<RecordAge> SearchAges(const Cluster& cluster, Calls& calls,
                                  std::span<const AgeQuery> queries, SteadyTime deadline);

}  // namespace lagwatch
