#include "rules/explain/verdict.h"

#include "rules/explain/words.h"

namespace lagwatch {
namespace {

std::string ExplainPartition(const Assessment& assessment) {
  const PartitionFacts& partition = *assessment.partition;
  const std::string where =
      Say("{} partition {}", assessment.topic->name(), std::to_string(partition.id));
  switch (assessment.ground) {
    case Ground::kStanding:
      return Say("Records on {} have waited for {} with no progress.", where,
                 partition.waiting_for());
    case Ground::kOpenTransaction:
      return Say("An open transaction has held {} back for {}.", where, partition.log->held_for);
    case Ground::kPastEnd:
      return Say("Its commit on {} is past the end of the log.", where);
    case Ground::kNoCommit:
      return Say("It has never committed {}, which holds {}.", where,
                 CountOf(partition.uncommitted, "record"));
    default:
      return Say("{} on {} have had no commit for {}. That is fewer than it commits at once.",
                 CountOf(partition.backlog, "record"), where, partition.waiting_for());
  }
}

}  // namespace

std::string Explain(const GroupFacts& group, const Assessment& assessment) {
  const TopicFacts* topic = assessment.topic;
  switch (assessment.ground) {
    case Ground::kIgnored:
      return "It raises no alerts.";
    case Ground::kUnanswered:
      return group.kind().only_logged || group.group.protocol == GroupProtocol::kUnknown
                 ? "Its state has not been read yet, or its coordinator has not answered."
                 : "Its coordinator has not answered.";
    case Ground::kMissing:
      return "Kafka has no member and no commit for it. Is the name right?";
    case Ground::kNotReady:
      return std::string(kWhyNotReady);
    case Ground::kDormant:
      return "Never seen alive.";
    case Ground::kSuperseded:
      return "It was one pod's own group, and the next pod has its own.";
    case Ground::kEndsUnknown:
      return Say("Some end offsets of {} are not known.", topic->name());
    case Ground::kNeverCommitted:
      if (group.kind().only_logged)
        return "It has no progress on record yet, so its lag is not known.";
      return "It has never committed, so its lag is not known. It may keep its offsets elsewhere.";
    case Ground::kAwaited:
      return "It is not running, and records wait for its return.";
    case Ground::kAtRest:
      return "It is not running, and nothing waits.";
    case Ground::kUnassigned:
      return "Its members have been given no partition.";
    case Ground::kNoRhythm:
      return Say("Records wait, and it is not known yet how often it {}.",
                 group.kind().shares ? "acknowledges them" : "commits");
    case Ground::kLate:
      return Say("It has {} waiting on {}.{}", CountOf(topic->backlog, "record"), topic->name(),
                 SayAge(topic->age));
    case Ground::kUsualDelay:
      return Say("{}, and its delay of {} on {} is usual for it.",
                 group.kind().shares ? "It gets on" : "Its commits move", topic->delay,
                 topic->name());
    case Ground::kKeepsUp:
      return group.running() ? "It keeps up." : "It kept up until it left a moment ago.";
    default:
      return ExplainPartition(assessment);
  }
}

}  // namespace lagwatch
