#include "rules/signals/unseen_waits.h"

#include "rules/median.h"
#include "rules/signals/waits.h"

namespace lagwatch {
namespace {

// A member that is behind may take its partitions in turn.
bool IsReadingBacklog(const GroupFacts& group) {
  return std::ranges::any_of(group.topics, [&](const TopicFacts& topic) {
    return std::ranges::any_of(topic.partitions, [&](const PartitionFacts& partition) {
      return partition.commit->moved && !partition.standing &&
             partition.delay > topic.usual_delay + group.cycle.Of(kLateMargin);
    });
  });
}

bool HasHadItsChance(const GroupFacts& group) {
  const Duration least = group.cycle.Of(kUnseenWaitAfter);
  if (!group.running() || group.commit_gap) return group.life().watched_for >= least;
  return group.life().watched_for >= std::max(least, kLongestAutoCommitGap);
}

}  // namespace

void FollowUnseenWaits(const GroupFacts& group, GroupMemory& memory) {
  if (group.silent() || group.observed == Duration{} || !HasHadItsChance(group)) return;
  const bool resting = group.expect == Expect::kIntermittent && group.group.members.empty();
  std::optional<bool> reading;
  std::vector<Duration> waits;
  for (const TopicFacts& topic : group.topics) {
    std::vector<CommitMemory>& commits = FindNamed(memory.topics, topic.name().view())->commits;
    for (std::size_t i = 0; i < commits.size(); ++i) {
      CommitMemory& commit = commits[i];
      if (!commit.unseen_wait) continue;
      const PartitionFacts& partition = topic.partitions[i];
      commit.unseen_wait = !commit.moved && commit.committed && !commit.past_end;
      if (!commit.unseen_wait || !partition.owed || !partition.age || partition.age->lower_bound)
        continue;
      if (!reading) reading = IsReadingBacklog(group);
      if (*reading) continue;
      const float stalled_for = commit.stalled_for;
      BackdateWait(commit, partition.age->value);
      if (resting) commit.stalled_for = stalled_for;
      commit.unseen_wait = false;
      waits.push_back(partition.age->value);
    }
  }
  Life& life = memory.life;
  if (waits.empty() || life.active_at) return;
  // One partition may have stuck before the group stopped, and another been quiet until after.
  life.idle_for = std::max(life.idle_for, MedianOf(std::move(waits)));
  life.memberless_for = std::max(life.memberless_for, life.idle_for);
}

}  // namespace lagwatch
