#include <map>
#include <set>

#include "rules/detectors/members.h"

namespace lagwatch {

Storm DetectStorm(std::span<const StormWitness> groups, const RuleSettings& settings) {
  struct Tally {
    std::int64_t groups = 0;
    std::int64_t looping = 0;
  };
  std::map<std::optional<BrokerId>, Tally> by_broker;
  Tally all;
  for (const StormWitness& group : groups) {
    for (Tally* tally : {&all, &by_broker[group.coordinator]}) {
      ++tally->groups;
      tally->looping += group.looping ? 1 : 0;
    }
  }
  const auto widespread = [&](const Tally& tally) {
    return tally.looping >= settings.min_count.value_or(kStormCount) &&
           static_cast<double>(tally.looping) >= kStormShare * static_cast<double>(tally.groups);
  };

  Storm storm = {.wait = settings.wait.value_or(Duration{}),
                 .running = groups.size(),
                 .coordinators = by_broker.size()};
  std::set<BrokerId> brokers;
  for (const StormWitness& group : groups) {
    const bool shared = group.coordinator && widespread(by_broker[group.coordinator]);
    if (!group.looping || !(widespread(all) || shared)) continue;
    storm.groups.push_back(group.name);
    storm.condition =
        std::max(storm.condition, group.confirmed ? Condition::kBad : Condition::kSuspect);
    if (group.coordinator) brokers.insert(*group.coordinator);
  }
  storm.brokers.assign(brokers.begin(), brokers.end());
  return storm;
}

}  // namespace lagwatch
