#include <map>
#include <set>

#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {
namespace {

// Calls `visit(topic, layout, broker)` for each replica that is out of sync.
template <typename Visit>
void ForEachLaggingReplica(const RuleState& state, Visit visit) {
  for (const TopicMemory& topic : state.topics) {
    for (std::size_t i = 0; i < topic.layout.size(); ++i) {
      const PartitionLayout& layout = topic.layout[i];
      if (!layout.leader || layout.isr.size() >= layout.replicas.size()) continue;
      for (const BrokerId id : layout.replicas) {
        if (std::ranges::count(layout.isr, id) +
                std::ranges::count(topic.partitions[i].joining, id) ==
            0) {
          visit(topic, layout, id);
        }
      }
    }
  }
}

}  // namespace

void TrackBrokers(RuleState& state, const Cycle& cycle) {
  if (!cycle.snapshot.metadata_at) return;
  std::map<BrokerId, Duration> out;
  ForEachLaggingReplica(state, [&](const auto&, const auto&, BrokerId id) { out[id] = {}; });
  for (const BrokerMemory& broker : state.brokers) {
    if (out.contains(broker.id)) out[broker.id] = broker.out_of_sync_for + cycle.metadata_observed;
  }
  state.brokers.clear();
  for (const auto& [id, time] : out) state.brokers.push_back({.id = id, .out_of_sync_for = time});
}

Finding DetectUnderReplicated(const Cycle& cycle, const Policy& policy) {
  if (!cycle.snapshot.metadata_at) return Finding::Unclear();
  if (cycle.state.brokers.empty()) return Finding::Clear();
  Duration longest{};
  std::vector<BrokerId> brokers;
  std::vector<BrokerId> down;
  for (const BrokerMemory& broker : cycle.state.brokers) {
    longest = std::max(longest, broker.out_of_sync_for);
    brokers.push_back(broker.id);
    if (std::ranges::count(cycle.snapshot.brokers, broker.id, &Broker::id) == 0) {
      down.push_back(broker.id);
    }
  }
  std::set<const PartitionLayout*> partitions;
  std::vector<std::string> topics;
  bool last_replica = false;
  ForEachLaggingReplica(cycle.state, [&](const TopicMemory& topic, const auto& layout, BrokerId) {
    partitions.insert(&layout);
    if (topics.empty() || topics.back() != topic.name.view())
      topics.emplace_back(topic.name.view());
    const Topic* current = FindNamed(cycle.snapshot.topics, topic.name.view());
    last_replica = last_replica || (layout.isr.size() == 1 && current != nullptr &&
                                    !IsUnderMinIsr(*current, layout));
  });
  const bool lasted = longest >= cycle.WaitOf(policy[AlertKind::kUnderReplicated], 3);
  const std::string usual_cause = down.empty() ? "slow_follower" : "broker_down";
  return {.condition = lasted ? Condition::kBad : Condition::kSuspect,
          .explanation = {
              .cause = last_replica ? "last_replica" : usual_cause,
              .summary = Say("Replicas on {} are out of sync for {}.", ListOf("broker", brokers),
                             CountOf(std::ssize(partitions), "partition")),
              .evidence =
                  Say("This has lasted {}, on {}.{}{}", longest, ListOf(topics),
                      down.empty() ? "" : Say(" Not in the cluster: {}.", ListOf("broker", down)),
                      last_replica ? " A single copy is taking writes." : ""),
              .advice = "Bring the broker back, or check its disk and network. Do not restart "
                        "another one until then."}};
}

}  // namespace lagwatch
