#include "rules/signals/brokers.h"

#include <map>

namespace lagwatch {

void FollowBrokers(RuleState& state, const Cycle& cycle) {
  if (!cycle.snapshot.metadata_at) return;
  std::map<BrokerId, Duration> out;
  ForEachLaggingReplica(state, [&](const auto&, const auto&, BrokerId id) { out[id] = {}; });
  for (const BrokerMemory& broker : state.brokers) {
    if (out.contains(broker.id)) out[broker.id] = broker.out_of_sync_for + cycle.metadata_observed;
  }
  state.brokers.clear();
  for (const auto& [id, time] : out) state.brokers.push_back({.id = id, .out_of_sync_for = time});
}

}  // namespace lagwatch
