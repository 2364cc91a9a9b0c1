#include "rules/explain/explain.h"
#include "rules/explain/words.h"

namespace lagwatch {
namespace {

struct Reason {
  std::string evidence;
  std::string advice;
};

constexpr std::string_view kAdviceOnAbsence =
    "Check why its consumers are not running. If it stops on purpose, set `expect: intermittent` "
    "or `expect: ignore` for it.";

std::string_view WordsFor(RecordEvidence evidence) {
  if (evidence == RecordEvidence::kOtherGroups) return "another group stands at the same offset";
  if (evidence == RecordEvidence::kReturns) return "it is delivered again and again";
  if (evidence == RecordEvidence::kSuccessiveOwners) return "no owner has got past it";
  return "its reader gets on with other partitions";
}

Reason ReasonForOwner(const GroupFacts& group, const Standstill& standstill,
                      const StandstillCause& cause) {
  const PartitionFacts& worst = *standstill.worst;
  switch (cause.cause) {
    case Cause::kPoisonRecord:
      return {Say("Likely a record that cannot be processed: {}.", WordsFor(cause.record)),
              AdviseOnBadRecord(group, worst.owner)};
    case Cause::kSlowConsumers:
      return {"Its reader is behind on all of its partitions, and takes them in turn.",
              "Add consumers, or speed up the handler."};
    case Cause::kNoCommit:
      return {"The group commits elsewhere, so suspect this partition's first record.",
              AdviseOnBadRecord(group, worst.owner)};
    case Cause::kMemberStalled:
      if (group.kind().shares) {
        return {
            "Other partitions move, so likely the members that are given this one hang.",
            Say("Take a thread dump of {}, and then restart it.", OwnersOf(standstill.partitions))};
      }
      return {
          Say("Nothing moves for {}, while other members go on.", OwnersOf(standstill.partitions)),
          "Take a thread dump of that member, and check whether it is paused. Then restart it. "
          "If the next owner stops at the same offset, suspect the record."};
    default:
      return {Say("Nothing in the group moves, and partition {} stopped first. Likely the "
                  "handler hangs, or it fails and never acknowledges its records.",
                  std::to_string(worst.id)),
              "Take a thread dump, and check what the consumers call. Look for an error that is "
              "swallowed before the commit. Then restart them."};
  }
}

Reason ReasonFor(const GroupFacts& group, const TopicFacts& topic, const Standstill& standstill,
                 const StandstillCause& cause) {
  switch (cause.cause) {
    case Cause::kRewindLoop:
      return {SayRewinds(*cause.rewind), std::string(kAdviceOnRewinds)};
    case Cause::kNotReady:
      return {std::string(kWhyNotReady), std::string(kAdviceOnNotReady)};
    case Cause::kCoordinator:
      return {"Its partition of __consumer_offsets cannot be written, so every commit fails.",
              "Look at the brokers, not at the consumers."};
    case Cause::kPollTimeout:
      return {Say("Likely max.poll.interval.ms{}: {} was evicted{}.",
                  SayLimit(cause.evicted->member.poll_timeout), Describe(cause.evicted->member),
                  SaySilence(*cause.evicted)),
              "If that process still runs, take a thread dump and restart it. " +
                  AdviseOnSlowBatches(group, cause.evicted->member)};
    case Cause::kNoMembers:
      return {
          group.group.members.empty()
              ? SayAbsence(group) + "."
              : Say("It had no member for {}, and has only just come back.", group.life().absence),
          std::string(kAdviceOnAbsence)};
    case Cause::kMixedSubscriptions:
      return {Say("{} is in the group, and subscribes to {} instead.", Describe(*cause.stranger),
                  cause.stranger->subscription->empty() ? "nothing"
                                                        : ListOf(*cause.stranger->subscription)),
              "Likely two applications share a group id. Give each its own."};
    case Cause::kNoOwner:
      if (topic.members > 0) {
        return {"The group reads the topic, and no member owns this part of it.",
                "If partitions were added, restart a member so that they are assigned. Check that "
                "`auto.offset.reset` is earliest first, or their records will be skipped."};
      }
      return {"The group is running, and nobody in it reads this topic any more.",
              "Check why this topic's consumers are not running. If the group has left it for "
              "good, delete its offsets there."};
    default:
      return ReasonForOwner(group, standstill, cause);
  }
}

}  // namespace

Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const Standstill& standstill,
                    const StandstillCause& cause) {
  const PartitionFacts& worst = *standstill.worst;
  const CommitMemory& commit = *worst.commit;
  std::string where = Say("has not moved from offset {}", commit.offset);
  if (cause.rewind != nullptr) where = Say("has not got past offset {}", commit.highest);
  if (!commit.committed) where = "has never been committed, and has had new records";
  if (commit.past_end) {
    where =
        Say("has a commit of {}, which is past its end, and has had new records", commit.offset);
  }
  const bool shares = group.kind().shares;
  if (shares) where = "has had no record acknowledged";
  Reason reason = ReasonFor(group, topic, standstill, cause);
  if (standstill.maybe_aborted) {
    reason.evidence +=
        " Nothing new is arriving, so these could be the records of an aborted transaction, which "
        "a read_committed consumer never commits.";
    reason.advice =
        "Read from that offset with isolation.level=read_committed: if nothing comes, "
        "all is well. Otherwise read the consumer's log, and restart it.";
  }
  std::string_view state = standstill.maybe_aborted ? "may be stuck" : "is stuck";
  if (cause.cause == Cause::kSlowConsumers) state = "is falling behind";
  const std::vector<PartitionId> partitions = IdsOf(standstill.partitions);
  return {
      .cause = NameOf(cause.cause),
      .summary = Say("{} {} on {} {}.", group.name(), state, topic.name(),
                     ListOf("partition", partitions)),
      .evidence = Say("Partition {} {} for {}, with {} waiting{}.{}{} {}", std::to_string(worst.id),
                      where, worst.waiting_for(), CountOf(worst.backlog, "record"),
                      worst.owner != nullptr && !shares ? " for " + Describe(*worst.owner) : "",
                      topic.commit_gap ? Say(" The group usually {} within {}.",
                                             shares ? "acknowledges" : "commits", *topic.commit_gap)
                                       : "",
                      SayAge(worst.age), reason.evidence),
      .advice = reason.advice,
      .partitions = partitions};
}

Explanation Explain(const GroupFacts& group, const Stop& stop) {
  std::vector<Name> topics;
  std::optional<Age> age;
  for (const TopicFacts* topic : stop.topics) {
    topics.push_back(topic->name());
    if (topic->age && (!age || topic->age->value > age->value)) age = topic->age;
  }
  return {.cause = NameOf(Cause::kNoMembers),
          .summary = Say("{} has stopped, with {} waiting.", group.name(),
                         CountOf(stop.backlog, "record")),
          .evidence = Say("{}, while records wait on {}.{}", SayAbsence(group), ListOf(topics),
                          SayAge(age)),
          .advice = std::string(kAdviceOnAbsence)};
}

}  // namespace lagwatch
