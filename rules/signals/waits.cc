#include "rules/signals/waits.h"

#include "rules/signals/life.h"
#include "rules/signals/steps.h"

namespace lagwatch {
namespace {

bool IsWaiting(const PartitionView& partition) {
  const CommitMemory& commit = *partition.memory;
  return commit.end > OldestUnread(commit);
}

}  // namespace

void FollowWait(const GroupView& view, const PartitionView& partition, const Move& move) {
  CommitMemory& commit = *partition.memory;
  const auto passed = static_cast<float>(Seconds(view.observed));
  commit.still_for += passed;
  commit.silence_age += passed;
  if (commit.silence > 0 && FromSeconds(commit.silence_age) > view.cycle.Of(kLongestPollGap)) {
    commit.silence = 0;
  }
  if (move.progress) {
    const float silence = std::min(commit.still_for, (2 * commit.stalled_for) + passed);
    if (commit.waiting_for > 0 && silence >= commit.silence) {
      commit.silence = silence;
      commit.silence_age = 0;
    }
    commit.still_for = commit.waiting_for = commit.stalled_for = 0;
  } else if (!IsWaiting(partition)) {
    // By the previous reading: a wait starts with the poll after the one that first saw a record.
    commit.waiting_for = commit.stalled_for = 0;
  } else if (!IsAtOpenTransaction(commit, *partition.log)) {
    commit.waiting_for += passed;
  }
}

void BackdateWait(CommitMemory& commit, Duration time) {
  const auto seconds = static_cast<float>(Seconds(time));
  for (float* clock : {&commit.still_for, &commit.waiting_for, &commit.stalled_for}) {
    *clock = std::max(*clock, seconds);
  }
}

std::vector<bool> DrainingOwners(const GroupView& view) {
  const SharedArray<Member>& owners = view.memory.owners;
  std::vector<bool> draining(owners.size() + 1);
  const auto interval = static_cast<float>(Seconds(view.cycle.options.interval));
  bool any = false;
  for (const TopicView& topic : view.topics) {
    for (const PartitionView& partition : topic.partitions) {
      const CommitMemory& commit = *partition.memory;
      if (commit.floor <= kMostMarkers) continue;
      const float recent = 2 * std::max(interval, commit.gap);
      if (commit.still_for <= recent &&
          static_cast<double>(commit.floor) > partition.log->input_rate * recent) {
        any = draining[IndexOf(partition.owner, owners)] = true;
      }
    }
  }
  if (!any) return draining;
  std::vector<double> gain(draining.size());
  for (const TopicView& topic : view.topics) {
    if (topic.memory->abandoned) continue;
    for (const PartitionView& partition : topic.partitions) {
      gain[IndexOf(partition.owner, owners)] +=
          partition.memory->read_rate - (kDrainingGain * partition.log->input_rate);
    }
  }
  for (std::size_t i = 0; i < gain.size(); ++i) draining[i] = draining[i] && gain[i] > 0;
  return draining;
}

void FollowStalls(const GroupView& view, const std::vector<bool>& draining) {
  const Life& life = view.memory.life;
  const bool resting =
      ExpectOf(*view.policy, life) == Expect::kIntermittent && view.group.members.empty();
  // While the offsets topic refuses commits, one alert about the cluster speaks for every group.
  const bool refused =
      view.cycle.options.cluster_alerts && CannotCommit(view.cycle.snapshot, view.group);
  if (resting || refused) return;
  ShortSteps steps(view);
  const auto passed = static_cast<float>(Seconds(view.observed));
  for (const TopicView& topic : view.topics) {
    for (const PartitionView& partition : topic.partitions) {
      CommitMemory& commit = *partition.memory;
      if (commit.waiting_for == 0 || !partition.offsets->end) continue;
      if (topic.memory->abandoned) {
        commit.stalled_for = 0;
      } else if (!draining[IndexOf(partition.owner, view.memory.owners)] &&
                 !(commit.waiting_for > kAllowedGaps * commit.gap && steps.IsShort(partition))) {
        commit.stalled_for = std::min(commit.stalled_for + passed, commit.waiting_for);
      }
    }
  }
}

}  // namespace lagwatch
