// The age of the oldest unread record: from the history of end offsets where that is sharp
// enough, else from a look-up, else as a lower bound.
#include "rules/progress.h"
#include "rules/topic_history.h"

namespace lagwatch {
namespace {

constexpr auto kOrder = [](const RecordAge& age) { return std::tie(age.topic, age.partition); };

const KnownAge* LearnAge(const Cycle& cycle, TopicProgress& topic,
                         const PartitionProgress& partition) {
  std::vector<KnownAge>& ages = topic.memory->ages;
  auto known = std::ranges::lower_bound(ages, partition.id, {}, &KnownAge::partition);
  if (known == ages.end() || known->partition != partition.id) return nullptr;
  // An entry is made when the question is asked, and has no time until it is answered.
  const auto answers = std::ranges::equal_range(cycle.snapshot.ages,
                                                std::tie(topic.name(), partition.id), {}, kOrder);
  for (const RecordAge& answer : answers) {
    if (answer.offset == known->offset) known->written_at = answer.written_at;
  }
  return known->written_at == Time{} ? nullptr : &*known;
}

struct Estimate {
  Age age;
  bool ask = false;
  WriteBracket bracket;
};

Estimate EstimateAge(const Cycle& cycle, TopicProgress& topic, const PartitionProgress& partition) {
  const Time now = cycle.now();
  const Duration interval = cycle.options.interval;
  const auto bracket = BracketOf(*partition.log, partition.oldest);
  if (partition.backlog == 0 || !bracket) return {};
  if (partition.backlog <= kMarkerLag && partition.log->input_rate == 0) return {};

  const Duration least = now - bracket->by;
  const Duration most = bracket->after ? now - *bracket->after : Duration::max();
  if (bracket->after && most - least <= std::max(Scaled(interval, 1.5), least / 16)) {
    return {.age = {.value = (least + most) / 2}};
  }
  const KnownAge* known = LearnAge(cycle, topic, partition);
  // Producers set the timestamps, so what lagwatch saw for itself overrules them.
  if (known != nullptr && known->offset == partition.oldest) {
    return {.age = {.value = std::clamp(now - known->written_at, least, most)}};
  }
  if (known != nullptr && known->offset < partition.oldest &&
      now - known->asked_at <= Scaled(interval, 3.5)) {
    return {.age = {.value = std::clamp(known->asked_at - known->written_at, least, most)},
            .ask = true,
            .bracket = *bracket};
  }
  return {.age = {.value = least, .lower_bound = true}, .ask = true, .bracket = *bracket};
}

void Ask(const Cycle& cycle, TopicProgress& topic, const PartitionProgress& partition,
         const WriteBracket& bracket, std::vector<AgeQuery>& queries) {
  std::vector<KnownAge>& ages = topic.memory->ages;
  auto known = std::ranges::lower_bound(ages, partition.id, {}, &KnownAge::partition);
  if (known == ages.end() || known->partition != partition.id)
    known = ages.insert(known, KnownAge{});
  const bool unanswered = known->asked_at != Time{} && known->written_at == Time{};
  if (!unanswered || cycle.now() - known->asked_at > 2 * cycle.options.interval) {
    *known = {.partition = partition.id, .offset = partition.oldest, .asked_at = cycle.now()};
  }
  queries.push_back({.topic = topic.name(),
                     .partition = partition.id,
                     .offset = known->offset,
                     .not_before = bracket.after,
                     .not_after = bracket.by});
}

}  // namespace

void MeasureAges(GroupProgress& progress, std::vector<AgeQuery>& queries, std::size_t most) {
  const Cycle& cycle = progress.cycle;
  for (TopicProgress& topic : progress.topics) {
    if (topic.memory->abandoned) continue;
    Duration exact{};
    Duration bound{};
    std::optional<Duration> doubt;  // The most that an age which is only a bound could be.
    for (PartitionProgress& partition : topic.partitions) {
      if (!partition.known || !partition.commit->committed) continue;
      const Estimate estimate = EstimateAge(cycle, topic, partition);
      partition.age = estimate.age;
      if (estimate.age.lower_bound) {
        const std::optional<Time>& after = estimate.bracket.after;
        doubt = std::max(doubt, std::optional(after ? cycle.now() - *after : Duration::max()));
        bound = std::max(bound, estimate.age.value);
      } else {
        exact = std::max(exact, estimate.age.value);
      }
      if (estimate.ask && queries.size() < most) {
        Ask(cycle, topic, partition, estimate.bracket, queries);
      }
    }
    if (std::ranges::any_of(topic.partitions,
                            [](const auto& one) { return one.age.has_value(); })) {
      topic.age = Age{.value = std::max(exact, bound), .lower_bound = doubt > exact};
    }
  }
}

}  // namespace lagwatch
