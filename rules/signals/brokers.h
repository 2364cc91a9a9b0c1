// Times how long each broker has been missing from in-sync replica sets, reassignments aside.
#pragma once

#include "rules/cycle.h"

namespace lagwatch {

// Whether this process speaks for the brokers. Of several shards, only the first does.
inline bool WatchesBrokers(const RuleOptions& options) {
  return options.cluster_alerts && options.shard.index == 0;
}

void FollowBrokers(RuleState& state, const Cycle& cycle);

// Calls `visit(topic, layout, broker)` for each replica that is out of sync.
template <typename Visit>
void ForEachLaggingReplica(const RuleState& state, Visit visit) {
  for (const TopicMemory& topic : state.topics) {
    for (std::size_t i = 0; i < topic.layout.size(); ++i) {
      const PartitionLayout& layout = topic.layout[i];
      if (!layout.leader || layout.isr.size() >= layout.replicas.size()) continue;
      for (const BrokerId id : layout.replicas) {
        if (std::ranges::count(layout.isr, id) == 0 &&
            std::ranges::count(topic.partitions[i].joining, id) == 0) {
          visit(topic, layout, id);
        }
      }
    }
  }
}

}  // namespace lagwatch
