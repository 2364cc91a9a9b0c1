#include "rules/verdict.h"

namespace lagwatch {
namespace {

// Whether the group has had the time to commit a partition, had it read anything there.
bool HadTimeToCommit(const GroupFacts& group, const TopicFacts& topic,
                     const PartitionFacts& partition) {
  if (!group.has_committed()) return partition.still_for() > group.cycle.Of(kLateMargin);
  const Duration usual =
      topic.commit_gap ? Scaled(*topic.commit_gap, kAllowedGaps) : group.cycle.options.window;
  const Duration waited =
      partition.commit->waiting_for > 0 ? partition.waiting_for() : partition.still_for();
  return waited > std::max(usual, group.cycle.Of(kLateMargin));
}

// No rhythm explains a wait for nobody. But a rebalance may leave a partition unowned for a moment.
bool HasNoOwner(const GroupFacts& group, const PartitionFacts& partition) {
  if (partition.owner != nullptr || group.owners_hidden) return false;
  if (!partition.owed || group.group.state != GroupState::kStable) return false;
  const Duration margin = group.cycle.Of(kLateMargin);
  const std::vector<Time>& rebalances = group.membership().rebalanced_at;
  const bool settled = rebalances.empty() || group.cycle.now() - rebalances.back() > margin;
  const Duration waited = partition.waiting_for();
  return waited > margin && (partition.standing || settled || waited > group.cycle.Of(kStuckAfter));
}

bool IsUnassigned(const GroupFacts& group) {
  return group.topics.empty() && !group.has_committed() && !group.owners_hidden &&
         std::ranges::all_of(group.memory.owners,
                             [](const Member& member) { return member.assignment.empty(); });
}

Assessment AssessPartition(const GroupFacts& group, const TopicFacts& topic,
                           const PartitionFacts& partition) {
  const Cycle& cycle = group.cycle;
  const auto because = [&](Verdict verdict, Ground ground) {
    return Assessment{
        .verdict = verdict, .ground = ground, .topic = &topic, .partition = &partition};
  };
  const PartitionProblem problem = ProblemOf(group, topic, partition);
  if (problem == PartitionProblem::kCommitPastEnd)
    return because(Verdict::kUnknown, Ground::kPastEnd);
  if (problem == PartitionProblem::kOpenTransaction) {
    return because(Verdict::kBehind, Ground::kOpenTransaction);
  }
  const Duration waited = partition.waiting_for();
  if ((partition.standing || problem == PartitionProblem::kNoOwner) &&
      HasStoodLong(group, partition)) {
    return because(Verdict::kBehind, Ground::kStanding);
  }
  if (problem == PartitionProblem::kNoCommit) return because(Verdict::kBehind, Ground::kNoCommit);
  if (partition.backlog == 0 || partition.at_open_transaction) return {};
  if (!topic.commit_gap && (!partition.commit->moved || waited > cycle.Of(kLateMargin))) {
    return because(Verdict::kLearning, Ground::kNoRhythm);
  }
  // Time that passed unseen raises no alert, and proves no health either.
  const Duration explained = topic.usual_delay + partition.patience / 2;
  if (partition.owed && group.expect != Expect::kIntermittent && partition.age &&
      partition.age->value > std::max(explained, waited) + 2 * cycle.Of(kLateMargin) &&
      partition.floor == 0) {
    return because(Verdict::kBehind, Ground::kLate);
  }
  if (!partition.owed && waited > std::max(partition.patience / 2, cycle.Of(kStuckAfter))) {
    return because(Verdict::kBehind, Ground::kShortOfAStep);
  }
  return {};
}

Assessment AssessTopic(const GroupFacts& group, const TopicFacts& topic) {
  Assessment worst;
  const Duration margin = group.cycle.Of(kLateMargin);
  if (topic.delay > margin) {
    // A level that was there at first sight may be an incident that began earlier.
    const bool proven = topic.memory->delay->lasted || topic.policy->retry;
    const bool late =
        topic.late ? topic.memory->delay->late_for >= margin || topic.delay > 3 * margin : !proven;
    if (late) worst = {.verdict = Verdict::kBehind, .ground = Ground::kLate, .topic = &topic};
    if (!late && !topic.late) worst = {.ground = Ground::kUsualDelay, .topic = &topic};
  }
  for (const PartitionFacts& partition : topic.partitions) {
    const CommitMemory& commit = *partition.commit;
    // Nearly every partition is like this.
    if (commit.waiting_for == 0 && commit.moved && !commit.past_end &&
        !partition.at_open_transaction) {
      continue;
    }
    const Assessment own = AssessPartition(group, topic, partition);
    if (own.verdict < worst.verdict ||
        (own.ground == Ground::kStanding && worst.ground == Ground::kLate)) {
      worst = own;
    }
  }
  return worst;
}

}  // namespace

Assessment Assess(const GroupFacts& group) {
  if (group.expect == Expect::kIgnore) return {Verdict::kIgnored, Ground::kIgnored};
  if (!group.group.described_at || !group.group.commits_at) {
    return {Verdict::kUnknown, Ground::kUnanswered};
  }
  if (group.group.members.empty() && !group.has_committed() && group.expect == Expect::kAlways &&
      !group.kind().only_logged) {
    return {Verdict::kUnknown, Ground::kMissing};
  }
  if (HidesMembers(group.group) && !group.has_committed())
    return {Verdict::kUnknown, Ground::kNeverCommitted};
  if (group.group.state == GroupState::kNotReady) return {Verdict::kUnknown, Ground::kNotReady};
  if (group.dormant()) return {Verdict::kDormant, Ground::kDormant};
  if (group.superseded()) return {Verdict::kResting, Ground::kSuperseded};
  Assessment worst;
  bool waiting = false;
  bool records = false;
  for (const TopicFacts& topic : group.topics) {
    if (!topic.judged()) continue;
    if (!topic.complete) return {Verdict::kUnknown, Ground::kEndsUnknown, &topic};
    waiting = waiting || topic.backlog > 0;
    records =
        records || (!group.has_committed() && std::ranges::any_of(topic.partitions, [](auto& one) {
          return one.uncommitted > 0;
        }));
    const Assessment own = AssessTopic(group, topic);
    if (own.verdict < worst.verdict || worst.ground == Ground::kKeepsUp) worst = own;
  }
  const Life& life = group.life();
  if (!group.running() && worst.ground != Ground::kPastEnd &&
      (life.idle_for >= group.cycle.Of(kRestingAfter) || !life.alive || !group.has_committed())) {
    return {Verdict::kResting, waiting ? Ground::kAwaited : Ground::kAtRest};
  }
  // Kafka takes some seconds to give a new group's members their partitions.
  if (IsUnassigned(group)) {
    const bool joining = life.ran_for < group.cycle.Of(kLateMargin);
    return {joining ? Verdict::kLearning : Verdict::kHealthy, Ground::kUnassigned};
  }
  if (records) {
    return {life.ran_for < group.patience ? Verdict::kLearning : Verdict::kUnknown,
            Ground::kNeverCommitted};
  }
  return worst;
}

bool IsWell(const GroupFacts& group, const Assessment& assessment) {
  if (group.observed == Duration{} && group.life().watched_for == Duration{}) return false;
  if (assessment.ground == Ground::kDormant) {
    return std::ranges::all_of(
        group.topics, [](const TopicFacts& topic) { return topic.complete && topic.backlog == 0; });
  }
  return assessment.verdict >= Verdict::kHealthy && assessment.ground != Ground::kAwaited;
}

bool IsKnown(const GroupFacts& group) {
  const Cycle& cycle = group.cycle;
  const Life& life = group.life();
  const MembershipState& membership = group.membership();
  if (cycle.snapshot.look_back.state == LookBackState::kReading || life.proof_left > Duration{}) {
    return false;
  }
  const bool quiet = membership.departures.empty() && membership.idle_generations.empty();
  return life.born_at ||
         life.watched_for >= cycle.Of(quiet ? kLoopShowsWithin : kShortestLoopHorizon);
}

PartitionProblem ProblemOf(const GroupFacts& group, const TopicFacts& topic,
                           const PartitionFacts& partition) {
  using enum PartitionProblem;
  const CommitMemory& commit = *partition.commit;
  if (topic.memory->abandoned) return kNone;
  if (commit.past_end) return kCommitPastEnd;
  const LossRecord& loss = *topic.memory->loss;
  if (!group.dormant() && loss.records > 0 &&
      std::ranges::binary_search(loss.partitions, partition.id)) {
    return kRecordsLost;
  }
  if (commit.committed && commit.lost_up_to > commit.offset + commit.markers)
    return kCommitBeforeStart;
  if (group.dormant()) return kNone;
  if (partition.leaderless) return kNoLeader;
  if (partition.at_open_transaction &&
      partition.log->held_for >= group.cycle.Of(kTransactionShownAfter)) {
    return kOpenTransaction;
  }
  if (HasNoOwner(group, partition)) return kNoOwner;
  if (!commit.committed && partition.uncommitted > 0 && HadTimeToCommit(group, topic, partition)) {
    return kNoCommit;
  }
  return partition.returning != nullptr ? kRedelivered : kNone;
}

}  // namespace lagwatch
