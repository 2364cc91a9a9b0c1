#include <set>
#include <utility>

#include "rules/detectors/cluster.h"
#include "rules/signals/brokers.h"

namespace lagwatch {
namespace {

template <typename Holds>
SickReplicas Survey(const Cycle& cycle, Duration wait, Duration PartitionMemory::* clock,
                    Holds holds) {
  if (!cycle.snapshot.metadata_at) return {.condition = Condition::kUnknown};
  SickReplicas sick;
  std::set<BrokerId> brokers;
  for (const Topic& topic : cycle.snapshot.topics) {
    const std::int64_t before = sick.partitions;
    for (std::size_t i = 0; i < topic.layout.size(); ++i) {
      const PartitionLayout& layout = topic.layout[i];
      if (!holds(topic, layout)) continue;
      ++sick.partitions;
      const TopicMemory& memory = *FindNamed(cycle.state.topics, topic.name.view());
      sick.longest = std::max(sick.longest, memory.partitions[i].*clock);
      for (const BrokerId id : layout.replicas) {
        if (!layout.leader || std::ranges::count(layout.isr, id) == 0) brokers.insert(id);
      }
    }
    if (sick.partitions > before) sick.topics.push_back(topic.name);
  }
  sick.brokers.assign(brokers.begin(), brokers.end());
  if (sick.partitions > 0)
    sick.condition = sick.longest >= wait ? Condition::kBad : Condition::kSuspect;
  return sick;
}

}  // namespace

SickReplicas DetectUnderReplicated(const Cycle& cycle, const RuleSettings& settings) {
  if (!cycle.snapshot.metadata_at) return {.condition = Condition::kUnknown};
  if (cycle.state.brokers.empty()) return {};
  SickReplicas sick;
  for (const BrokerMemory& broker : cycle.state.brokers) {
    sick.longest = std::max(sick.longest, broker.out_of_sync_for);
    sick.brokers.push_back(broker.id);
  }
  const PartitionLayout* last = nullptr;
  ForEachLaggingReplica(cycle.state, [&](const TopicMemory& topic, const auto& layout, BrokerId) {
    if (std::exchange(last, &layout) == &layout) return;
    ++sick.partitions;
    if (sick.topics.empty() || sick.topics.back() != topic.name) sick.topics.push_back(topic.name);
    const Topic* current = FindNamed(cycle.snapshot.topics, topic.name.view());
    sick.last_replica = sick.last_replica || (layout.isr.size() == 1 && current != nullptr &&
                                              !IsUnderMinIsr(*current, layout));
  });
  const bool lasted = sick.longest >= cycle.WaitOf(settings, kUnderReplicatedAfter);
  sick.condition = lasted ? Condition::kBad : Condition::kSuspect;
  return sick;
}

SickReplicas DetectUnderMinIsr(const Cycle& cycle, const RuleSettings& settings) {
  const auto clock = &PartitionMemory::under_min_isr_for;
  SickReplicas sick = Survey(cycle, cycle.WaitOf(settings), clock, IsUnderMinIsr);
  if (sick.condition != Condition::kClear) return sick;
  // Without its config, a topic that misses a replica may be under its minimum.
  const auto unsure = [](const Topic& topic, const PartitionLayout& layout) {
    return !topic.config && layout.isr.size() < layout.replicas.size();
  };
  if (Survey(cycle, {}, clock, unsure).partitions > 0) sick.condition = Condition::kUnknown;
  return sick;
}

SickReplicas DetectOffline(const Cycle& cycle, const RuleSettings& settings) {
  return Survey(cycle, cycle.WaitOf(settings), &PartitionMemory::offline_for,
                [](const Topic&, const PartitionLayout& layout) { return !layout.leader; });
}

}  // namespace lagwatch
