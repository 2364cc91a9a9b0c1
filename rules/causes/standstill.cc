#include "rules/causes/standstill.h"

#include "rules/signals/departures.h"
#include "rules/signals/membership.h"
#include "rules/signals/readers.h"

namespace lagwatch {
namespace {

// Whether progress that long ago came well after this partition stopped.
bool IsSince(Duration ago, const PartitionFacts& stopped) {
  return ago < stopped.waiting_for() / 2;
}

// Groups that hang at one moment stop at one offset too. So others count only if they stand there
// while they move elsewhere, and no more groups have got past it than that. It is worked out from
// each group's memory, which for later names is a poll old.
bool OthersStandThere(const GroupFacts& group, const TopicFacts& topic,
                      const PartitionFacts& stopped) {
  int standing = 0;
  int passed = 0;
  const float half = stopped.commit->waiting_for / 2;
  for (const GroupMemory& other : group.cycle.state.groups) {
    const GroupTopicMemory* theirs = FindNamed(other.topics, topic.name().view());
    if (&other == &group.memory || theirs == nullptr || !other.life.alive) continue;
    const auto at =
        std::ranges::lower_bound(theirs->commits, stopped.id, {}, &CommitMemory::partition);
    if (at == theirs->commits.end() || at->partition != stopped.id) continue;
    if (at->offset > stopped.commit->offset) ++passed;
    if (at->offset != stopped.commit->offset || at->stalled_for < half) continue;
    for (const Member& owner : other.owners) {
      if (!Owns(owner, topic.name(), stopped.id)) continue;
      bool moves = false;
      for (const CommitMemory& commit : theirs->commits) {
        if (!commit.moved || commit.still_for >= half) continue;
        // Its owner passes other records, so for that group it is this record.
        if (Owns(owner, topic.name(), commit.partition)) return true;
        moves = true;
      }
      standing += moves ? 1 : 0;
    }
  }
  return standing > 0 && standing >= passed;
}

// The member that joined as the standstill began, if it asks for other topics than the rest.
const Member* StrangerOf(const GroupFacts& group, const TopicFacts& topic,
                         const PartitionFacts& stopped) {
  const MembershipState& state = group.membership();
  const Time began = group.cycle.now() - stopped.waiting_for();
  const auto wants = [&](const TrackedMember& one) {
    return Subscribes(state, one.member.id, topic.name());
  };
  if (std::ranges::none_of(state.members, [&](const auto& one) { return wants(one) == true; })) {
    return nullptr;
  }
  for (const TrackedMember& tracked : state.members) {
    const bool owns = stopped.owner != nullptr && stopped.owner->id == tracked.member.id;
    const bool came_then = abs(tracked.joined_at - began) <= group.cycle.Of(kRestingAfter);
    if (wants(tracked) == false && (owns || came_then)) return &tracked.member;
  }
  return nullptr;
}

StandstillCause CauseWithoutMembers(const GroupFacts& group, const PartitionFacts& worst) {
  if (group.evicted != nullptr) return {.cause = Cause::kPollTimeout, .evicted = group.evicted};
  const Duration idle_for = group.life().idle_for;
  const bool absent = idle_for >= group.absent_after(group.cycle.Of(kAbsentAfter));
  if (absent || !group.life().self_assigned || 2 * idle_for > worst.waiting_for()) {
    return {.cause = Cause::kNoMembers, .absent = absent};
  }
  return {};
}

// The wait is from while the group had no members, and it has not had its chance since.
bool IsJustBack(const GroupFacts& group, const PartitionFacts& worst) {
  const Life& life = group.life();
  const Duration absent = group.cycle.Of(kAbsentAfter);
  return life.absence >= absent && worst.stalled_for() >= life.back_for + absent &&
         life.back_for < std::max(group.cycle.Of(kStuckAfter), worst.patience);
}

// A group that evictions emptied had not stopped, so no other alert has spoken for that time.
const Departure* EvictionSince(const GroupFacts& group, Time since) {
  const std::vector<Departure>& departures = group.membership().departures;
  const auto evicted = std::ranges::find_if(departures, [&](const Departure& gone) {
    return gone.at >= since && ExitOf(gone, group.cycle) == Exit::kEvicted;
  });
  return evicted == departures.end() ? nullptr : &*evicted;
}

// A group that commits without joining, or whose assignments are unreadable, shows no owners, so
// only the pattern can tell.
StandstillCause CauseWithoutOwners(const GroupFacts& group, const TopicFacts& topic,
                                   const Standstill& standstill) {
  const bool topic_moves = std::ranges::any_of(topic.partitions, [&](const PartitionFacts& other) {
    return other.commit->moved && IsSince(other.still_for(), *standstill.worst);
  });
  if (!topic_moves) return {.cause = group.owners_hidden ? Cause::kHungHandler : Cause::kNoOwner};
  if (standstill.partitions.size() > 1 || group.kind().shares)
    return {.cause = Cause::kMemberStalled};
  return {.cause = Cause::kPoisonRecord, .record = RecordEvidence::kOwnerAdvances};
}

RecordEvidence RecordEvidenceOf(const GroupFacts& group, const TopicFacts& topic,
                                const PartitionFacts& worst) {
  // A share group passes over a record that fails, so only its deliveries single one out.
  if (group.kind().shares)
    return worst.returning != nullptr ? RecordEvidence::kReturns : RecordEvidence::kNone;
  if (IsSince(group.owners[IndexOf(worst.owner, group.memory.owners)].advanced_ago, worst)) {
    return RecordEvidence::kOwnerAdvances;
  }
  const auto since = OwnedSince(group.membership().history, *worst.owner, topic.name(), worst.id);
  const Duration held = since ? group.cycle.now() - *since : worst.waiting_for();
  if (held + group.cycle.Of(kHarmAfter) < worst.waiting_for() &&
      held > group.cycle.Of(kLateMargin)) {
    return RecordEvidence::kSuccessiveOwners;
  }
  return OthersStandThere(group, topic, worst) ? RecordEvidence::kOtherGroups
                                               : RecordEvidence::kNone;
}

}  // namespace

// A member that is behind may take its partitions in turn. Its waits are then spread evenly up to
// the longest, where a bad record's stands out from the rest. A turn takes at least a commit gap.
bool WaitsItsTurn(const GroupFacts& group, const TopicFacts& topic, const PartitionFacts& worst) {
  if (!worst.commit->moved || (worst.owner == nullptr && !group.has_unseen_readers())) return false;
  const OwnerFacts& owner = group.owners[IndexOf(worst.owner, group.memory.owners)];
  return owner.least_late_wait < worst.waiting_for() / 2 &&
         worst.waiting_for() <=
             kTurnSpread * std::max(owner.median_wait, topic.commit_gap.value_or(Duration{}));
}

StandstillCause CauseOf(const GroupFacts& group, const TopicFacts& topic,
                        const Standstill& standstill) {
  const Cycle& cycle = group.cycle;
  const PartitionFacts& worst = *standstill.worst;
  for (const PartitionFacts* partition : standstill.partitions) {
    if (const Rewind* rewind = RewindLoopOf(*topic.memory, partition->id)) {
      return {.cause = Cause::kRewindLoop, .rewind = rewind};
    }
  }
  if (CannotCommit(cycle.snapshot, group.group)) return {.cause = Cause::kCoordinator};
  if (group.group.state == GroupState::kNotReady) return {.cause = Cause::kNotReady};
  if (WaitsItsTurn(group, topic, worst)) return {.cause = Cause::kSlowConsumers};
  if (group.group.members.empty()) {
    if (group.life().self_assigned && standstill.maybe_aborted) return {.cause = Cause::kNoMembers};
    const StandstillCause cause = CauseWithoutMembers(group, worst);
    return cause.cause != Cause::kUnknown ? cause : CauseWithoutOwners(group, topic, standstill);
  }
  for (const Departure* gone : FailuresAt(group, topic, worst)) {
    if (ExitOf(*gone, cycle) == Exit::kEvicted)
      return {.cause = Cause::kPollTimeout, .evicted = gone};
  }
  if (IsJustBack(group, worst)) {
    const Departure* evicted = EvictionSince(group, cycle.now() - worst.waiting_for());
    if (evicted != nullptr) return {.cause = Cause::kPollTimeout, .evicted = evicted};
    return {.cause = Cause::kNoMembers, .absent = true};
  }
  if (const Member* stranger = StrangerOf(group, topic, worst)) {
    return {.cause = Cause::kMixedSubscriptions, .stranger = stranger};
  }
  if (worst.owner == nullptr) {
    return group.owners_hidden ? CauseWithoutOwners(group, topic, standstill)
                               : StandstillCause{.cause = Cause::kNoOwner};
  }
  if (!worst.commit->committed && !group.kind().shares) return {.cause = Cause::kNoCommit};
  if (!IsSince(std::ranges::min(group.owners, {}, &OwnerFacts::advanced_ago).advanced_ago, worst)) {
    return {.cause = Cause::kHungHandler};
  }
  const RecordEvidence record = RecordEvidenceOf(group, topic, worst);
  return {.cause = record == RecordEvidence::kNone ? Cause::kMemberStalled : Cause::kPoisonRecord,
          .record = record};
}

}  // namespace lagwatch
