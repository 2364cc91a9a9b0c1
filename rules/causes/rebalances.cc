#include "rules/causes/rebalances.h"

#include <map>

#include "rules/signals/commits.h"

namespace lagwatch {
namespace {

bool IsNearTrouble(const GroupFacts& group, Time at, Windows within) {
  return std::ranges::any_of(group.membership().coordinator_troubles, [&](Time trouble) {
    return abs(at - trouble) <= group.cycle.Of(within);
  });
}

bool FollowsCoordinatorTrouble(const GroupFacts& group, const Loop& loop) {
  const auto explained = std::ranges::count_if(
      loop.times, [&](Time at) { return IsNearTrouble(group, at, kTroubleExplainsWithin); });
  return group.membership().coordinator_troubles.size() > 1 &&
         static_cast<double>(explained) >=
             kTroubleExplainsShare * static_cast<double>(loop.times.size());
}

// The failing members get on with their other partitions, and never with this one.
bool FailsAtOneRecord(const GroupFacts& group, const Loop& loop) {
  if (loop.partition == nullptr || !loop.partition->commit->committed) return false;
  const Member& last = loop.failures.back()->member;
  return std::ranges::any_of(group.topics, [&](const TopicFacts& topic) {
    return std::ranges::any_of(topic.partitions, [&](const PartitionFacts& other) {
      return other.commit->moved && 2 * other.still_for() < loop.partition->waiting_for() &&
             Owns(last, topic.name(), other.id) &&
             (other.owner == nullptr || other.owner == loop.partition->owner);
    });
  });
}

// While a coordinator does not answer, nobody sees its members fall silent. Once it is back, a
// process that gave up on it joins anew, and its old member is dropped a session after that.
bool TroubleHidesSilence(const GroupFacts& group, const Departure& gone) {
  const std::optional<Duration> session = SessionOf(gone, group.cycle);
  return IsNearTrouble(group, gone.at, kTroubleHidesWithin) ||
         (gone.overlapped && session &&
          IsNearTrouble(group, gone.at - *session, kTroubleHidesWithin));
}

Exit UsualExitOf(const GroupFacts& group, const Loop& loop) {
  std::map<Exit, int> votes;
  for (const Departure* gone : loop.failures) {
    const Exit exit = ExitOf(*gone, group.cycle);
    const bool unseen = exit == Exit::kLeft && TroubleHidesSilence(group, *gone);
    ++votes[unseen ? Exit::kLost : exit];
  }
  // A tie goes to the later value, which took more evidence.
  return std::ranges::max_element(
             votes, {}, [](const auto& vote) { return std::pair(vote.second, vote.first); })
      ->first;
}

}  // namespace

Cause CauseOf(const GroupFacts& group, const Loop& loop) {
  if (loop.failures.empty()) {
    // Some clients can seek only by ending their session and joining again.
    const bool rewinds = loop.partition != nullptr &&
                         RewindLoopOf(*loop.topic->memory, loop.partition->id) != nullptr;
    return rewinds ? Cause::kRewindLoop : Cause::kSameMembers;
  }
  const Exit exit = UsualExitOf(group, loop);
  if (exit == Exit::kEvicted) return Cause::kPollTimeout;
  if (exit == Exit::kFenced) return Cause::kDuplicateInstanceId;
  // A sick coordinator loses heartbeats. It does not make members leave, or stop polling.
  if (exit == Exit::kLost && FollowsCoordinatorTrouble(group, loop)) return Cause::kCoordinator;
  if (FailsAtOneRecord(group, loop)) return Cause::kPoisonRecord;
  // Kafka Streams never says goodbye, so each of its restarts ends with a lost session.
  const bool lost = exit == Exit::kLost && group.membership().assignor != "stream";
  return lost ? Cause::kSessionTimeout : Cause::kMemberRestarts;
}

EndlessRebalanceCause CauseOfEndlessRebalance(const GroupFacts& group) {
  EndlessRebalanceCause cause = {.cause = CannotCommit(group.cycle.snapshot, group.group)
                                              ? Cause::kCoordinator
                                              : Cause::kBusyMember};
  if (group.group.state == GroupState::kNotReady) return {.cause = Cause::kNotReady};
  for (const Member& member : group.group.members) {
    if (!member.target) continue;
    const bool keeps_too_much = std::ranges::any_of(member.assignment, [&](const auto& owned) {
      const TopicPartitions* wanted = FindNamed(*member.target, owned.name.view());
      return wanted == nullptr || !std::ranges::includes(wanted->partitions, owned.partitions);
    });
    if (keeps_too_much) cause.holding.push_back(&member);
  }
  return cause;
}

Cause CauseOf(const Storm& storm) {
  return storm.brokers.size() == 1 && storm.coordinators > 1 ? Cause::kCoordinator
                                                             : Cause::kUnknown;
}

}  // namespace lagwatch
