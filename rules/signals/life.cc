#include "rules/signals/life.h"

namespace lagwatch {
namespace {

template <typename Holds>
bool AnyCommit(const GroupView& view, Holds holds) {
  return std::ranges::any_of(view.topics, [&](const TopicView& topic) {
    return !topic.memory->abandoned && std::ranges::any_of(topic.partitions, holds);
  });
}

// A comeback is a habit only if the group catches up while it is back. One that leaves again with
// a partition untouched is failing, whatever it did before.
void FollowComeback(const GroupView& view, bool present, Life& life) {
  if (!life.catching_up) return;
  const Duration since = life.back_for + life.memberless_for + view.cycle.Of(kMoment);
  const bool untouched = AnyCommit(view, [&](const PartitionView& partition) {
    return FromSeconds(partition.memory->waiting_for) > since;
  });
  const double margin = Seconds(view.cycle.Of(kLateMargin));
  const bool behind = AnyCommit(view, [&](const PartitionView& partition) {
    const auto floor = static_cast<double>(partition.memory->floor);
    return floor > kMostMarkers && floor > partition.log->input_rate * margin;
  });
  if (!untouched && !behind) {
    ++life.comebacks;
    life.catching_up = false;
  } else if (!present && life.memberless_for > view.cycle.Of(kMoment)) {
    if (untouched) life.comebacks = 0;
    life.catching_up = false;
  }
}

// A group that has only now come has not been standing at its backlog.
void ForgetUnseenWaits(const GroupView& view) {
  for (const TopicView& topic : view.topics) {
    for (const PartitionView& partition : topic.partitions) partition.memory->unseen_wait = false;
  }
}

}  // namespace

void FollowLife(const GroupView& view, const Moves& moves) {
  const Group& group = view.group;
  const Cycle& cycle = view.cycle;
  Life& life = view.memory.life;
  if (!group.described_at || !group.commits_at) return;
  const bool joined =
      !group.members.empty() || std::ranges::any_of(group.records, [](const GroupRecord& record) {
        return !record.members.empty();
      });
  // These kinds never read without joining, so they only seem to while their members are hidden.
  if (KindOf(group).only_logged) life.self_assigned = life.alive && HidesMembers(group);
  if (!life.alive && life.watched_for == Duration{} && cycle.state.knows_all_groups &&
      cycle.snapshot.look_back.state != LookBackState::kReading) {
    life.born_at = life.born_at.value_or(cycle.now());
  }
  if (joined && !life.joined_at && life.memberless_for > Duration{}) ForgetUnseenWaits(view);
  life.watched_for += view.observed;
  life.proof_left = std::max(Duration{}, life.proof_left - view.observed);
  const Duration was_memberless = life.memberless_for;
  life.memberless_for = joined ? Duration{} : life.memberless_for + view.observed;
  if (joined) {
    if (life.alive && was_memberless > Duration{}) {
      // An absence that was partly unseen is only a bound.
      const bool seen = !life.joined_at ||
                        cycle.now() - *life.joined_at <= was_memberless + cycle.Of(kLongestPollGap);
      life.absence = seen ? was_memberless : std::max(life.absence, was_memberless);
      life.back_for = {};
      life.catching_up = life.catching_up || life.idle_for >= cycle.Of(kAbsentAfter);
    }
    life.self_assigned = false;
    life.joined_at = cycle.now();
  }
  FollowComeback(view, joined, life);
  if (!joined && !moves.changed) {
    life.idle_for += view.observed;
    return;
  }

  // A last commit can come just after its member left, and one on its own is a reset by hand.
  const Duration moment = cycle.Of(kMoment);
  if (!joined && was_memberless > moment &&
      (!life.alive || life.idle_for + moment < was_memberless)) {
    life.self_assigned = true;
  }
  if (ShowsOnlyCommits(group)) life.self_assigned = true;
  const Duration ran = view.observed + (life.self_assigned ? life.idle_for : Duration{});
  life.ran_for += ran;
  life.back_for += ran;
  // Two outages in a long life are no habit.
  if (life.back_for > MaxIdleOf(cycle, *view.policy)) life.comebacks = 0;
  life.alive = true;
  life.superseded = false;
  life.idle_for = {};
  life.active_at = cycle.now();
}

}  // namespace lagwatch
