#include <map>

#include "model/phrase.h"
#include "rules/rebalance/rebalance.h"

namespace lagwatch {

StormWitness WitnessOf(const Group& group, const Finding& loop) {
  const std::string& cause = loop.explanation.cause;
  const bool looping = loop.condition >= Condition::kSuspect &&
                       (cause == "session_timeout" || cause == "coordinator" || cause == "unknown");
  return {.name = group.name,
          .coordinator = group.coordinator,
          .looping = looping,
          .confirmed = looping && loop.condition == Condition::kBad};
}

Storm DetectRebalanceStorm(std::span<const StormWitness> groups, const Policy& policy) {
  const RuleSettings& settings = policy[AlertKind::kRebalanceStorm];
  const std::int64_t needed = settings.min_count.value_or(5);
  if (!settings.enabled) return {};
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
  // On a large cluster, a handful of groups are always crashing for reasons of their own.
  const auto widespread = [&](const Tally& tally) {
    return tally.looping >= needed && tally.looping * 2 >= tally.groups;
  };

  Storm storm;
  std::vector<std::string> names;
  std::vector<BrokerId> brokers;
  std::int64_t confirmed = 0;
  for (const StormWitness& group : groups) {
    if (!group.looping || !(widespread(all) || widespread(by_broker[group.coordinator]))) continue;
    storm.groups.push_back(group.name);
    names.emplace_back(group.name.view());
    confirmed += group.confirmed ? 1 : 0;
    if (group.coordinator && std::ranges::count(brokers, *group.coordinator) == 0) {
      brokers.push_back(*group.coordinator);
    }
  }
  if (names.empty()) return storm;
  std::ranges::sort(brokers);
  storm.finding = {
      .condition = confirmed > 0 ? Condition::kBad : Condition::kSuspect,
      .wait = settings.wait.value_or(Duration{}),
      .explanation = {
          .cause = brokers.size() == 1 && by_broker.size() > 1 ? "coordinator" : "unknown",
          .summary =
              Say("{} of {} running groups keep rebalancing together.", names.size(), all.groups),
          .evidence =
              Say("Members of {} lose their sessions again and again.{}", ListOf(names),
                  brokers.empty() ? ""
                                  : Say(" They are coordinated by {}.", ListOf("broker", brokers))),
          .advice =
              "Look at the brokers and the network, or at the hosts that the consumers share."}};
  return storm;
}

}  // namespace lagwatch
