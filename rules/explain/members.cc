#include <utility>

#include "rules/explain/explain.h"
#include "rules/explain/words.h"
#include "rules/signals/commits.h"

namespace lagwatch {
namespace {

// The evidence, and the advice.
std::pair<std::string, std::string> ReasonFor(const GroupFacts& group, const Loop& loop,
                                              Cause cause) {
  const auto count = std::ssize(loop.times);
  if (cause == Cause::kCoordinator) {
    const std::optional<BrokerId> broker = group.membership().coordinator;
    return {Say("Likely its coordinator{}: the rebalances came as it moved, fell silent or lost "
                "replicas.",
                broker ? " (now broker " + std::to_string(*broker) + ")" : ""),
            "Look at that broker and at __consumer_offsets, not at the consumers."};
  }
  if (cause == Cause::kRewindLoop) {
    return {SayRewinds(*RewindLoopOf(*loop.topic->memory, loop.partition->id)),
            std::string(kAdviceOnRewinds)};
  }
  if (cause == Cause::kSameMembers) {
    return {
        Say("{} were among the same members, and changed nothing.", CountOf(count, "rebalance")),
        "Look for code that calls subscribe() or enforceRebalance() again and again, and for "
        "members whose subscriptions differ."};
  }
  const Departure& gone = *loop.failures.back();
  const std::string who = Describe(gone.member);
  const std::string silence = SaySilence(gone);
  switch (cause) {
    case Cause::kPollTimeout:
      return {Say("Likely max.poll.interval.ms{}: {} left{}, {}.",
                  SayLimit(gone.member.poll_timeout), who, silence,
                  count > 1 ? Say("in the last of {}", CountOf(count, "eviction"))
                            : "and its partitions were taken up again to no effect"),
              AdviseOnSlowBatches(group, gone.member)};
    case Cause::kSessionTimeout:
      return {Say("Likely crashes or lost heartbeats: {} ran into session.timeout.ms{} {}, last{}.",
                  who, SayLimit(gone.member.session_timeout), CountOf(count, "time"),
                  silence.empty() ? " just now" : silence),
              "Check it for OOM kills, long GC pauses and network loss."};
    case Cause::kDuplicateInstanceId:
      return {Say("Likely two processes share the group.instance.id of {}: it was taken over {} "
                  "with no pause in its commits.",
                  who, CountOf(count, "time")),
              "Give each process its own id. If it has one, it is restarting: check its log."};
    case Cause::kPoisonRecord:
      return {Say("Likely a record that brings its reader down: {} failed at one offset, the last "
                  "being {}, while they got on with other partitions.",
                  CountOf(count, "owner"), who),
              AdviseOnBadRecord(group, &gone.member)};
    default:
      if (gone.member.process && gone.same_process) {
        return {Say("Likely a stream thread keeps dying, or its process keeps restarting: {} left "
                    "soon after it joined, {} in a row.",
                    who, CountOf(count, "time")),
                "Read that process's log for the exception that ends the thread. A handler that "
                "replaces the thread hides it from the probes."};
      }
      return {Say("Likely restarts: {} left soon after it joined, {} in a row.", who,
                  CountOf(count, "time")),
              "Check why it keeps exiting: its log, its liveness probe and its restart count."};
  }
}

}  // namespace

Explanation Explain(const GroupFacts& group, const Loop& loop, Cause cause) {
  auto [evidence, advice] = ReasonFor(group, loop, cause);
  // A look back has read the group's records before the tail has met any.
  const Snapshot& snapshot = group.cycle.snapshot;
  const bool looked_back = snapshot.look_back.state == LookBackState::kDone &&
                           group.group.offsets_partition && snapshot.tail <= TailState::kUp;
  if (!group.group.tailed && !looked_back) {
    evidence += " The evidence is thinner than usual: it comes from polling alone.";
  }
  if (const PartitionFacts* partition = loop.partition) {
    evidence += Say(
        " {} partition {} has {} for {}.{}", loop.topic->name(), std::to_string(partition->id),
        partition->commit->committed ? Say("not moved from offset {}", partition->commit->offset)
                                     : "had no commit",
        partition->waiting_for(), SayAge(partition->age));
  }
  // A standstill that was taken up again in vain began before its first eviction.
  const Time since =
      loop.times.size() == 1 && loop.partition != nullptr
          ? std::min(loop.times.front(), group.cycle.now() - loop.partition->waiting_for())
          : loop.times.front();
  const auto rebalances = std::max<std::int64_t>(
      std::ranges::count_if(group.membership().rebalanced_at, [&](Time at) { return at >= since; }),
      std::ssize(loop.times));
  const bool capped = std::cmp_greater_equal(rebalances, kMostMoments);
  return {
      .cause = NameOf(cause),
      .summary = Say("{} keeps rebalancing: {}{} in {}.", group.name(), capped ? "at least " : "",
                     CountOf(rebalances, "time"), group.cycle.now() - since),
      .evidence = evidence,
      .advice = advice};
}

Explanation Explain(const GroupFacts& group, const EndlessRebalanceCause& cause) {
  const MembershipState& state = group.membership();
  if (cause.cause == Cause::kNotReady) {
    return {.cause = NameOf(cause.cause),
            .summary = Say("{} has been unable to start work for {}.", group.name(),
                           state.rebalancing_for),
            .evidence = std::string(kWhyNotReady),
            .advice = std::string(kAdviceOnNotReady)};
  }
  std::string evidence = Say("It has been in {} with {}.", ToString(group.group.state),
                             CountOf(std::ssize(group.group.members), "member"));
  if (!IsRebalancing(group.group.state)) {
    evidence += " Partitions that were to move have no owner, and the second round never comes.";
  }
  std::vector<std::string> holding;
  holding.reserve(cause.holding.size());
  for (const Member* member : cause.holding) holding.push_back(Describe(*member));
  if (!holding.empty()) evidence += Say(" It waits for {} to give up partitions.", ListOf(holding));
  std::optional<Duration> timeout;
  for (const TrackedMember& tracked : state.members) {
    timeout = std::max(timeout, tracked.member.poll_timeout);
  }
  if (timeout) evidence += Say(" Kafka waits for up to max.poll.interval.ms ({}).", *timeout);
  return {
      .cause = NameOf(cause.cause),
      .summary = Say("{} has been in one rebalance for {}.", group.name(), state.rebalancing_for),
      .evidence = evidence,
      .advice = cause.cause == Cause::kCoordinator
                    ? "Its partition of __consumer_offsets cannot be written. Look at the brokers."
                    : "Likely one member is busy or hung, and does not poll. Find it by a "
                      "thread dump or its silent log, and restart it."};
}

Explanation Explain(const GroupFacts& group, const HungMembers& hung) {
  const Departure& gone = *hung.members.front();
  return {
      .cause = NameOf(Cause::kPollTimeout),
      .summary = Say("{} has lost {}, likely to a handler that hangs.", group.name(),
                     CountOf(std::ssize(hung.members), "member")),
      .evidence = Say("{} was evicted {} ago, after committing nothing for {}, which fits "
                      "max.poll.interval.ms{}. It has not returned, and the group is down to {}.",
                      Describe(gone.member), group.cycle.now() - gone.at, *gone.silence,
                      SayLimit(gone.member.poll_timeout),
                      CountOf(std::ssize(group.group.members), "member")),
      .advice =
          "Its process is probably still running, and passes its probes. Take a thread "
          "dump, then restart it."};
}

Explanation Explain(const GroupFacts& group, const IdleMembers& idle) {
  const auto members = std::ssize(group.group.members);
  return {
      .cause = NameOf(Cause::kTooFewPartitions),
      .summary = Say("{} has {} with no partition.", group.name(), CountOf(*idle.count, "member")),
      .evidence = Say("Only {} of its {} members own a partition.", members - *idle.count, members),
      .advice = "Unless they are spares, scale down or add partitions."};
}

Explanation Explain(const Storm& storm, Cause cause) {
  return {
      .cause = NameOf(cause),
      .summary = Say("{} of {} running groups keep rebalancing together.", storm.groups.size(),
                     storm.running),
      .evidence = Say("Members of {} lose their sessions again and again.{}", ListOf(storm.groups),
                      storm.brokers.empty()
                          ? ""
                          : Say(" They are coordinated by {}.", ListOf("broker", storm.brokers))),
      .advice = "Look at the brokers and the network, or at the hosts that the consumers share."};
}

}  // namespace lagwatch
