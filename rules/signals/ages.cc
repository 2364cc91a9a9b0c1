#include "rules/signals/ages.h"

#include "rules/signals/log.h"

namespace lagwatch {

void TakeAges(const Cycle& cycle, const TopicView& topic) {
  // An entry is made when the question is asked, and has no time until it is answered.
  std::vector<KnownAge>& ages = topic.memory->ages;
  if (ages.empty()) return;
  for (const RecordAge& answer :
       std::ranges::equal_range(cycle.snapshot.ages, topic.topic->name, {}, &RecordAge::topic)) {
    const auto known = std::ranges::lower_bound(ages, answer.partition, {}, &KnownAge::partition);
    if (known != ages.end() && known->partition == answer.partition &&
        known->offset == answer.offset) {
      known->written_at = answer.written_at;
    }
  }
}

AgeEstimate EstimateAge(const Cycle& cycle, const GroupTopicMemory& memory, PartitionId partition,
                        const PartitionMemory& log, Offset oldest) {
  const std::optional<WriteBracket> bracket = BracketOf(log, oldest);
  if (!bracket) return {};
  const Time now = cycle.now();
  const Duration least = now - bracket->by;
  const Duration most = bracket->after ? now - *bracket->after : Duration::max();
  const auto exact = [&](Duration age, bool ask) {
    // Producers set the timestamps, so what lagwatch saw for itself overrules them.
    const Duration value = std::clamp(age, least, most);
    return AgeEstimate{.age = {.value = value}, .likely = value, .ask = ask};
  };
  const auto before = static_cast<double>(bracket->end - oldest);
  if (bracket->after &&
      (most - least <= cycle.Of(kExactAge) || most - least <= Scaled(least, kExactAgeShare))) {
    // A record's place in its bracket shows a rise of less than a poll.
    AgeEstimate estimate = exact((least + most) / 2, false);
    if (bracket->rate > 0) {
      estimate.likely = std::min(most, least + FromSeconds((before - 0.5) / bracket->rate));
    }
    return estimate;
  }
  const auto known = std::ranges::lower_bound(memory.ages, partition, {}, &KnownAge::partition);
  if (known != memory.ages.end() && known->partition == partition && known->written_at != Time{}) {
    if (known->offset == oldest) return exact(now - known->written_at, false);
    if (known->offset < oldest && now - known->asked_at <= cycle.Of(kLongestPollGap)) {
      return exact(known->asked_at - known->written_at, true);
    }
  }
  const double rate = bracket->after ? bracket->rate : log.input_rate;
  const double earlier = rate > 0 ? std::min(before / rate, Seconds(cycle.Of(kDay))) : 0;
  return {.age = {.value = least, .lower_bound = true},
          .likely = least + FromSeconds(earlier),
          .ask = true};
}

void AskAges(const Cycle& cycle, const TopicFacts& topic, GroupTopicMemory& memory,
             std::vector<AgeQuery>& queries, std::size_t most) {
  for (const PartitionFacts& partition : topic.partitions) {
    if (!partition.wants_age) continue;
    if (queries.size() >= most) return;
    std::vector<KnownAge>& ages = memory.ages;
    auto known = std::ranges::lower_bound(ages, partition.id, {}, &KnownAge::partition);
    if (known == ages.end() || known->partition != partition.id)
      known = ages.insert(known, KnownAge{});
    const bool unanswered = known->asked_at != Time{} && known->written_at == Time{};
    if (!unanswered || cycle.now() - known->asked_at > cycle.Of(kMoment)) {
      *known = {.partition = partition.id, .offset = partition.oldest, .asked_at = cycle.now()};
    }
    const WriteBracket bracket = *BracketOf(*partition.log, partition.oldest);
    queries.push_back({.topic = topic.name(),
                       .partition = partition.id,
                       .offset = known->offset,
                       .not_before = bracket.after,
                       .not_after = bracket.by});
  }
}

}  // namespace lagwatch
