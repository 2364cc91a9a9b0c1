#include <set>

#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {
namespace {

struct Affected {
  std::int64_t partitions = 0;
  Duration longest{};
  std::vector<std::string> topics;
  std::string brokers;  // Those that should be serving, and are not.
};

template <typename Holds>
Affected Survey(const Cycle& cycle, Duration PartitionMemory::* clock, Holds holds) {
  Affected affected;
  std::set<BrokerId> brokers;
  for (const Topic& topic : cycle.snapshot.topics) {
    const std::int64_t before = affected.partitions;
    for (std::size_t i = 0; i < topic.layout.size(); ++i) {
      const PartitionLayout& layout = topic.layout[i];
      if (!holds(topic, layout)) continue;
      ++affected.partitions;
      affected.longest = std::max(
          affected.longest, FindNamed(cycle.state.topics, topic.name.view())->partitions[i].*clock);
      for (const BrokerId id : layout.replicas) {
        if (!layout.leader || std::ranges::count(layout.isr, id) == 0) brokers.insert(id);
      }
    }
    if (affected.partitions > before) affected.topics.emplace_back(topic.name.view());
  }
  affected.brokers = ListOf("broker", std::vector(brokers.begin(), brokers.end()));
  return affected;
}

Condition ConditionOf(const Affected& affected, Duration wait) {
  return affected.longest >= wait ? Condition::kBad : Condition::kSuspect;
}

}  // namespace

Finding DetectUnderMinIsr(const Cycle& cycle, const Policy& policy) {
  if (!cycle.snapshot.metadata_at) return Finding::Unclear();
  const Affected affected = Survey(cycle, &PartitionMemory::under_min_isr_for, IsUnderMinIsr);
  if (affected.partitions == 0) {
    const Affected unsure =
        Survey(cycle, &PartitionMemory::under_min_isr_for,
               [](const Topic& topic, const PartitionLayout& layout) {
                 return !topic.config && layout.isr.size() < layout.replicas.size();
               });
    return unsure.partitions == 0 ? Finding::Clear() : Finding::Unclear();
  }
  return {
      .condition = ConditionOf(affected, cycle.WaitOf(policy[AlertKind::kUnderMinIsr], 1)),
      .explanation = {
          .cause = "replicas_out_of_sync",
          .summary = Say("acks=all writes fail on {}.", CountOf(affected.partitions, "partition")),
          .evidence = Say("Fewer than min.insync.replicas have been in sync for {}, on {}. "
                          "Missing: {}. Consumers see no new records there, so their lag looks "
                          "low.",
                          affected.longest, ListOf(affected.topics), affected.brokers),
          .advice = "Bring the missing brokers back."}};
}

Finding DetectPartitionOffline(const Cycle& cycle, const Policy& policy) {
  if (!cycle.snapshot.metadata_at) return Finding::Unclear();
  const Affected affected =
      Survey(cycle, &PartitionMemory::offline_for,
             [](const Topic&, const PartitionLayout& layout) { return !layout.leader; });
  if (affected.partitions == 0) return Finding::Clear();
  return {
      .condition = ConditionOf(affected, cycle.WaitOf(policy[AlertKind::kPartitionOffline], 1)),
      .explanation = {
          .cause = "no_leader",
          .summary = Say("There is no leader for {}.", CountOf(affected.partitions, "partition")),
          .evidence = Say("Nobody has been able to read or write them for {}, on {}. Their "
                          "replicas are on {}.",
                          affected.longest, ListOf(affected.topics), affected.brokers),
          .advice = "Bring back a broker that was in sync. An unclean election loses records."}};
}

}  // namespace lagwatch
