#include "rules/signals/commits.h"

#include "rules/signals/delay.h"
#include "rules/signals/log.h"
#include "rules/signals/losses.h"
#include "rules/signals/markers.h"
#include "rules/signals/rhythm.h"
#include "rules/signals/waits.h"

namespace lagwatch {
namespace {

// Returns whether an advance below the highest commit is progress.
bool FollowRewind(const GroupView& view, CommitMemory& commit, Offset to,
                  GroupTopicMemory& memory) {
  const bool back = to < commit.offset - kMostMarkers;
  auto rewind = std::ranges::lower_bound(memory.rewinds, commit.partition, {}, &Rewind::partition);
  if (rewind == memory.rewinds.end() || rewind->partition != commit.partition) {
    if (!back) return false;
    rewind = memory.rewinds.insert(
        rewind, {.partition = commit.partition, .below_for = FromSeconds(commit.still_for)});
  }
  rewind->quiet_for += view.observed;
  rewind->below_for = to > commit.highest ? Duration{} : rewind->below_for + view.observed;
  if (back) {
    rewind->from = commit.offset;
    rewind->to = to;
    rewind->confirmed = false;
    return false;
  }
  const Duration span = view.cycle.Of(kRewindLoopSpan);
  if (!rewind->confirmed && to < rewind->from) {
    memory.rewound_records += rewind->from - rewind->to;
    rewind->count = rewind->quiet_for <= span ? rewind->count + 1 : 1;
    rewind->quiet_for = {};
    if (rewind->count > 1) BackdateWait(commit, rewind->below_for);
  }
  rewind->confirmed = true;
  if (rewind->quiet_for > span) rewind->count = std::min(rewind->count, 1);
  const bool single = rewind->count == 1;
  if (to >= commit.highest && (rewind->count == 0 || rewind->quiet_for > span)) {
    memory.rewinds.erase(rewind);
  }
  return single;
}

Move MoveOf(const GroupView& view, const PartitionView& partition, GroupTopicMemory& memory) {
  CommitMemory& commit = *partition.memory;
  if (partition.commit == nullptr) return {.to = commit.offset};
  const Offset to = partition.commit->offset;
  Move move = {.to = to, .first = !commit.committed};
  move.changed = move.first || to != commit.offset;
  if (move.first || commit.past_end) {
    // Nothing was read up to the old value, so nothing is read again.
    move.progress = move.changed;
    return move;
  }
  const bool after_reset =
      (to < commit.offset || !memory.rewinds.empty()) && FollowRewind(view, commit, to, memory);
  move.progress = to > commit.highest || (after_reset && to > commit.offset);
  return move;
}

void Take(const GroupView& view, const Move& move, const PartitionView& partition,
          GroupTopicMemory& memory) {
  CommitMemory& commit = *partition.memory;
  const Offset end = partition.offsets->end->offset;
  memory.produced += std::max<Offset>(0, end - commit.end);
  if (move.changed) {
    commit.step = commit.past_end ? 0 : std::max<Offset>(0, move.to - commit.offset);
    // A consumer that keeps up has by now read all that was there a poll ago. After a hole in the
    // readings, that is all that was there before the hole, or a whole gap ago.
    Offset due = commit.end;
    if (view.observed == Duration{}) {
      const Time moved_by = view.cycle.now() - view.cycle.Of(kMoment) - FromSeconds(commit.gap);
      due = std::max(due, EndAt(*partition.log, moved_by));
    }
    commit.floor = std::max<Offset>(0, due - move.to);
    const bool afresh = move.first || commit.past_end;
    commit.highest = afresh ? move.to : std::max(commit.highest, move.to);
    commit.offset = move.to;
    commit.committed = true;
    commit.moved = commit.moved || move.progress;
  } else if (!commit.committed && partition.owner == nullptr) {
    commit.highest = end;
  }
  // One reading past the end proves nothing: a new leader can answer with an old end.
  const bool past_end =
      commit.committed && commit.offset > end && !move.changed &&
      (commit.past_end || (view.observed > Duration{} &&
                           partition.offsets->end->at > *view.group.commits_at - view.observed));
  if (past_end != commit.past_end) commit.highest = past_end ? end : commit.offset;
  commit.past_end = past_end;
  FollowMarkers(commit, move.changed, end, *partition.log);
  commit.end = end;
}

}  // namespace

Moves FollowCommits(const GroupView& view) {
  view.memory.commits += view.group.commit_records;
  Moves moves;
  RhythmLearner rhythm(view);
  for (const TopicView& topic : view.topics) {
    GroupTopicMemory& memory = *topic.memory;
    FadeLosses(view, memory);
    for (const PartitionView& partition : topic.partitions) {
      if (partition.commit != nullptr) {
        memory.committed_at = std::max(memory.committed_at, partition.commit->committed_at);
      }
      if (view.new_commits && !partition.offsets->end) {
        // Whether records wait is unknown, but the commit is seen.
        partition.memory->still_for += static_cast<float>(Seconds(view.observed));
        TakeUnseenAdvance(view, topic, partition);
      }
      // An end that is known late is a lower bound, which is enough to show that records wait.
      if (!view.new_commits || !partition.offsets->end) continue;
      const Move move = MoveOf(view, partition, memory);
      CountConsumption(view, topic, partition, move);
      if (move.progress) LearnLeastDelay(view, topic, partition, move.to);
      rhythm.Learn(partition, move);
      FollowWait(view, partition, move);
      Take(view, move, partition, memory);
      FollowLogStart(view, topic, partition);
      if (!move.changed) continue;
      moves.changed = true;
      moves.progress = moves.progress || move.progress;
      view.memory.commits += view.group.tailed ? 0 : 1;
      memory.committed_at = std::max(memory.committed_at, view.group.commits_at);
    }
    rhythm.FinishTopic(memory);
  }
  rhythm.Finish();
  return moves;
}

const Rewind* RewindLoopOf(const GroupTopicMemory& memory, PartitionId partition) {
  const auto rewind = std::ranges::lower_bound(memory.rewinds, partition, {}, &Rewind::partition);
  const bool found = rewind != memory.rewinds.end() && rewind->partition == partition;
  return found && rewind->count > 1 ? &*rewind : nullptr;
}

}  // namespace lagwatch
