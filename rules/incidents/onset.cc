#include "rules/incidents/onset.h"

#include <ranges>

#include "rules/signals/departures.h"

namespace lagwatch {
namespace {

Time OnsetOn(const Cycle& cycle, const TopicFacts& topic) {
  Time onset = cycle.now();
  for (const PartitionFacts& partition : topic.partitions) {
    if (partition.standing) onset = std::min(onset, cycle.now() - partition.waiting_for());
  }
  if (!topic.late) return onset;
  for (const LagSample& sample : std::views::reverse(topic.memory->history)) {
    onset = std::min(onset, sample.at);
    if (sample.delay <= topic.usual_delay + cycle.Of(kMoment)) break;
  }
  return onset;
}

}  // namespace

std::optional<Time> OnsetOf(const GroupFacts& group, const Finding& finding) {
  if (SpecOf(finding.kind).severity == Severity::kInfo) return finding.since;
  Time onset = finding.since.value_or(group.cycle.now());
  for (const TopicFacts& topic : group.topics) {
    if (topic.judged() && (!finding.topic || finding.topic == topic.name())) {
      onset = std::min(onset, OnsetOn(group.cycle, topic));
    }
  }
  return onset;
}

std::optional<Rollout> LastRolloutOf(const GroupFacts& group) {
  const Cycle& cycle = group.cycle;
  const Duration step = cycle.Of(kRolloutStep);
  std::vector<Time> joins;
  for (const TrackedMember& tracked : group.membership().members) {
    if (tracked.joined_at == Time{}) return std::nullopt;
    joins.push_back(tracked.joined_at);
  }
  std::ranges::sort(joins);
  const auto apart = [&](Time a, Time b) { return b - a > step; };
  if (joins.empty() || std::ranges::adjacent_find(joins, apart) != joins.end()) return std::nullopt;

  // A loop replaces members too. In a rollout, all that gave way had lasted, and none was evicted.
  bool gave_way = false;
  for (const Departure& gone : group.membership().departures) {
    if (gone.at < joins.front() - step || gone.at > joins.back() + step) continue;
    if (gone.same_id || gone.stay.value_or(Duration::max()) <= step ||
        ExitOf(gone, cycle) == Exit::kEvicted) {
      return std::nullopt;
    }
    gave_way = true;
  }
  if (!gave_way) return std::nullopt;
  return Rollout{.from = joins.front(),
                 .to = joins.back(),
                 .members = static_cast<std::int32_t>(joins.size())};
}

}  // namespace lagwatch
