#include "rules/explain/explain.h"
#include "rules/explain/words.h"

namespace lagwatch {

Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const RetentionRisk& risk) {
  const auto retention = topic.topic->config ? topic.topic->config->retention : std::nullopt;
  return {
      .cause = NameOf(Cause::kRetention),
      .summary = Say("{} will lose unread records of {} {}.", group.name(), topic.name(),
                     risk.left == Duration{} ? "at any moment" : Say("in about {}", *risk.left)),
      .evidence = Say("Retention is closest on partition {}{}. The group has {} waiting.{}",
                      std::to_string(risk.partition),
                      retention ? Say(" (retention.ms is {})", *retention) : "",
                      CountOf(topic.backlog, "record"), SayAge(topic.age)),
      .advice = "Raise the topic's retention now, which buys time. Then get the group to catch up.",
      .partitions = {risk.partition}};
}

Explanation Explain(const GroupFacts& group, const Expiry& expiry) {
  const Duration retention = *group.cycle.snapshot.offsets_retention;
  const Duration left = std::max(Duration{}, *expiry.at - group.cycle.now());
  return {.cause = NameOf(Cause::kOffsetsRetention),
          .summary = Say("{} will lose its commits in about {}.", group.name(), left),
          .evidence = Say("It has been away for {}, and offsets.retention.minutes is {}.",
                          retention - left, retention),
          .advice =
              "Run the group before then. Otherwise it starts again wherever "
              "`auto.offset.reset` says."};
}

Explanation ExplainLoss(const GroupFacts& group, const TopicFacts& topic,
                        const AffectedRecords& loss) {
  return {.cause = NameOf(Cause::kRetention),
          .summary = Say("{} lost {} of {}.", group.name(), CountOf(loss.records, "unread record"),
                         topic.name()),
          .evidence =
              Say("The log start passed its commit on {}.", ListOf("partition", loss.partitions)),
          .advice =
              "Raise the topic's retention to stop the loss, get the group running, and "
              "recover the records from their source.",
          .partitions = loss.partitions};
}

Explanation ExplainSkip(const GroupFacts& group, const TopicFacts& topic,
                        const AffectedRecords& skip) {
  return {.cause = NameOf(Cause::kReset),
          .summary = Say("{} likely skipped {} of {}.", group.name(),
                         CountOf(skip.records, "record"), topic.name()),
          .evidence = Say("Its commit on {} jumped a backlog that nobody was seen to read.",
                          ListOf("partition", skip.partitions)),
          .advice =
              "If nobody reset it on purpose, check `auto.offset.reset`. Rewind it while the "
              "records are still there.",
          .partitions = skip.partitions};
}

Explanation ExplainRewind(const GroupFacts& group, const TopicFacts& topic,
                          const AffectedRecords& rewind) {
  return {
      .cause = NameOf(Cause::kReset),
      .summary = Say("{} went back {} on {}.", group.name(), CountOf(rewind.records, "record"),
                     topic.name()),
      .evidence = Say("Its commit on {} went below where it once was, so those records are read "
                      "again.",
                      ListOf("partition", rewind.partitions)),
      .advice =
          "If nobody reset it on purpose, check `auto.offset.reset`, and expect "
          "duplicates downstream.",
      .partitions = rewind.partitions};
}

}  // namespace lagwatch
