// Learns whether a group is alive, commits without joining, or stops and returns as a habit.
#include "rules/progress.h"

namespace lagwatch {

void TrackLife(GroupProgress& progress) {
  const Group& group = progress.group;
  const Cycle& cycle = progress.cycle;
  Life& life = progress.memory.life;
  if (!group.described_at || !group.commits_at) return;
  const bool joined =
      !group.members.empty() || std::ranges::any_of(group.records, [](const GroupRecord& record) {
        return !record.members.empty();
      });
  life.watched_for += progress.observed;
  const Duration was_memberless = life.memberless_for;
  life.memberless_for = joined ? Duration{} : life.memberless_for + progress.observed;
  if (joined) life.self_assigned = false;
  if (!joined && !progress.moved) {
    life.idle_for += progress.observed;
    return;
  }

  // A last commit can come just after its member left, and one on its own is a reset by hand.
  const Duration moment = 2 * cycle.options.interval;
  if (!joined && was_memberless > moment &&
      (!life.alive || life.idle_for + moment < was_memberless)) {
    life.self_assigned = true;
  }
  if (group.protocol == GroupProtocol::kSimple) life.self_assigned = true;
  if (life.alive && joined && life.idle_for >= cycle.options.window) {
    ++life.comebacks;
    life.back_for = {};
  }
  const Duration ran = progress.observed + (life.self_assigned ? life.idle_for : Duration{});
  life.ran_for += ran;
  life.back_for += ran;
  // Two outages in a long life are no habit.
  if (life.back_for > progress.max_idle()) life.comebacks = 0;
  life.alive = true;
  life.idle_for = {};
  life.active_at = cycle.now();
}

}  // namespace lagwatch
