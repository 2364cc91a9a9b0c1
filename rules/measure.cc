// Turns the tracked commits into a rhythm, stall clocks and floors.
#include <cmath>
#include <limits>

#include "rules/lag_history.h"
#include "rules/progress.h"
#include "rules/topic_history.h"

namespace lagwatch {
namespace {

bool KnowsRhythm(const CommitMemory& commit) { return commit.gaps >= 3; }

std::optional<Duration> RhythmOf(const TopicProgress& topic) {
  std::vector<float> gaps;
  for (const PartitionProgress& partition : topic.partitions) {
    if (KnowsRhythm(*partition.commit)) gaps.push_back(partition.commit->gap);
  }
  if (gaps.empty()) return std::nullopt;
  const auto middle = gaps.begin() + static_cast<std::ptrdiff_t>(gaps.size() / 2);
  std::ranges::nth_element(gaps, middle);
  return FromSeconds(*middle);
}

// The owners that have lately moved a commit through a real backlog. Null stands for whoever
// reads a group that has no members.
std::vector<const Member*> BusyOwners(const GroupProgress& group) {
  std::vector<const Member*> busy;
  const double interval = Seconds(group.cycle.options.interval);
  for (const TopicProgress& topic : group.topics) {
    for (const PartitionProgress& partition : topic.partitions) {
      const CommitMemory& commit = *partition.commit;
      const double recent = 2 * std::max<double>(interval, commit.gap);
      if (commit.moved && commit.still_for <= recent && commit.floor > kMarkerLag &&
          static_cast<double>(commit.floor) > partition.log->input_rate * recent) {
        busy.push_back(partition.owner);
      }
    }
  }
  std::ranges::sort(busy);
  return busy;
}

// A group without members cannot say what it reads. It has left a topic on which nothing moves
// while it commits elsewhere.
void InferAbandonment(const GroupProgress& group, TopicProgress& topic) {
  if (!group.memory.life.self_assigned || !group.moved) return;
  const double patience =
      Seconds(group.cycle.options.window) + (1.5 * Seconds(topic.commit_gap.value_or(Duration{})));
  topic.memory->abandoned = std::ranges::all_of(topic.partitions, [&](const auto& partition) {
    return !partition.commit->moved || partition.commit->still_for > patience;
  });
}

void MeasurePartition(const GroupProgress& group, const TopicProgress& topic, bool excused,
                      std::int64_t smallest_step, PartitionProgress& partition) {
  const Cycle& cycle = group.cycle;
  CommitMemory& commit = *partition.commit;
  const Duration least = cycle.WaitOf((*topic.policy)[AlertKind::kPartitionStuck], 2);
  const Duration unknown = topic.policy->max_commit_gap.value_or(group.max_commit_gap());
  const Duration gap = std::max(topic.commit_gap.value_or(unknown), FromSeconds(commit.gap));
  // Whoever commits every so many records has no reason to, until that many have come.
  const bool due = topic.commit_gap && partition.backlog > smallest_step;
  partition.patience = std::max(least, due ? 3 * gap : unknown);
  if (topic.commit_gap) partition.patience = std::max(partition.patience, 3 * gap);

  const bool blameless = excused || partition.starved || partition.at_open_transaction ||
                         partition.leaderless || !partition.log->fresh;
  if (commit.waiting_for == 0 || !group.running() || topic.memory->abandoned) {
    commit.stalled_for = 0;
  } else if (!blameless) {
    commit.stalled_for += static_cast<float>(Seconds(group.observed));
  }
  // A new owner gets one whole gap, unless the partition is stuck already.
  if (group.disturbed && partition.stalled_for() < partition.patience) {
    const Duration most = std::max(Duration{}, partition.patience - Scaled(gap, 1.2));
    commit.stalled_for = std::min(commit.stalled_for, static_cast<float>(Seconds(most)));
  }

  partition.floor = std::min(commit.floor, partition.backlog);
  const Duration allowance = Scaled(gap, 1.5) + cycle.options.interval;
  const bool overdue = due && FromSeconds(commit.waiting_for) > allowance;
  if (overdue) {
    partition.floor = std::max(partition.floor,
                               EndAt(*partition.log, cycle.now() - allowance) - partition.oldest);
  }
  partition.starved = partition.starved && overdue;
  if (!partition.known || partition.stalling() || partition.at_open_transaction ||
      !commit.committed) {
    partition.floor = 0;
  }
  const auto kept =
      static_cast<float>(1 - (Seconds(group.observed) / Seconds(cycle.options.window)));
  commit.peak = std::max(static_cast<float>(partition.floor), commit.peak * std::max(kept, 0.0F));
}

void AddUp(const GroupProgress& group, TopicProgress& topic) {
  std::int64_t deepest = 0;
  for (const PartitionProgress& partition : topic.partitions) {
    topic.backlog += partition.commit->committed ? partition.backlog : 0;
    topic.floor += partition.floor;
    topic.input_rate += partition.log->input_rate;
    deepest = std::max(deepest, partition.floor);
  }
  const double longest = Seconds(group.cycle.Windows(288));
  for (const PartitionProgress& partition : topic.partitions) {
    if (deepest == 0 || partition.floor * 4 < deepest) continue;
    const double delay =
        static_cast<double>(partition.floor) / std::max(partition.log->input_rate, 1e-9);
    topic.delay = std::max(topic.delay, FromSeconds(std::min(delay, longest)));
  }
}

}  // namespace

void MeasureProgress(GroupProgress& group) {
  if (!group.memory.life.alive) {
    for (TopicProgress& topic : group.topics) AddUp(group, topic);
    return;
  }
  for (TopicProgress& topic : group.topics) {
    topic.commit_gap = RhythmOf(topic);
    group.commit_gap = std::max(group.commit_gap, topic.commit_gap);
  }
  const std::vector<const Member*> busy = BusyOwners(group);
  const bool excused = !group.group.described_at || IsRebalancing(group.group.state) ||
                       CannotCommit(group.cycle.snapshot, group.group);
  for (TopicProgress& topic : group.topics) {
    if (!topic.commit_gap) topic.commit_gap = group.commit_gap;
    InferAbandonment(group, topic);
    std::int64_t smallest_step = std::numeric_limits<std::int64_t>::max();
    for (const PartitionProgress& partition : topic.partitions) {
      if (KnowsRhythm(*partition.commit)) {
        smallest_step = std::min(smallest_step, partition.commit->step);
      }
    }
    if (smallest_step == std::numeric_limits<std::int64_t>::max()) smallest_step = 0;
    for (PartitionProgress& partition : topic.partitions) {
      partition.starved = std::ranges::binary_search(busy, partition.owner);
      MeasurePartition(group, topic, excused, smallest_step, partition);
    }
    AddUp(group, topic);

    GroupTopicMemory& memory = *topic.memory;
    const bool away = !group.running() && group.memory.life.idle_for > group.cycle.Windows(0.5);
    if (away || !topic.commit_gap || CannotCommit(group.cycle.snapshot, group.group)) {
      memory.trend_from.reset();
    } else if (!memory.trend_from) {
      memory.trend_from = group.cycle.now();
      memory.open_sample.reset();
    }
    RecordLag(group, topic);
  }
}

}  // namespace lagwatch
