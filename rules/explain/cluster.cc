#include "rules/explain/explain.h"
#include "rules/explain/words.h"

namespace lagwatch {

Explanation Explain(const TopicMemory& topic, const OpenTransaction& open) {
  const PartitionMemory& worst = *open.worst;
  return {.cause = NameOf(Cause::kOpenTransaction),
          .summary = Say("An open transaction holds back {} {}.", topic.name,
                         ListOf("partition", open.partitions)),
          .evidence = Say("The last stable offset has stood at {} for {}. read_committed consumers "
                          "cannot read the {} after it.",
                          *worst.held_at, worst.held_for,
                          CountOf(worst.ends.back().offset - *worst.held_at, "record")),
          .advice =
              "Find the producer with `kafka-transactions.sh find-hanging`, then restart it "
              "or abort the transaction. The consumers are not at fault.",
          .partitions = open.partitions};
}

Explanation Explain(const Cycle& cycle, const TopicMemory& topic, const DeadLetters& letters,
                    const DeadLettersCause& cause) {
  std::string evidence =
      Say("It got {} in the last {}", CountOf(letters.records, "record"), 2 * cycle.options.window);
  if (cause.source != nullptr) {
    evidence += Say(", while {} got {}", cause.source->name, cause.source_records);
    if (!cause.readers.empty())
      evidence += Say(". That topic is read by {}", ListOf(cause.readers));
  }
  const bool diverted = cause.cause == Cause::kDiverted;
  return {
      .cause = NameOf(cause.cause),
      .summary = diverted ? Say("A large share of {} ends up in the dead-letter topic {}.",
                                cause.source->name, topic.name)
                          : Say("The dead-letter topic {} keeps receiving records.", topic.name),
      .evidence = evidence + ".",
      .advice = Say("A consumer is giving up on records{}. Read a few, and their headers, to see "
                    "why.",
                    diverted ? ", so its lag looks low while its work is not done" : "")};
}

Explanation ExplainSilence(const TopicMemory& topic, const std::vector<Name>& readers) {
  return {.cause = NameOf(Cause::kNoInput),
          .summary = Say("{} has had no record for {}.", topic.name, topic.input.silent_for),
          .evidence = Say("In the {} before that, it {}. It is read by {}, where lag now says "
                          "nothing.",
                          topic.input.flowing_for,
                          topic.input.longest_pause > Duration{}
                              ? Say("never paused for more than {}", topic.input.longest_pause)
                              : "never paused",
                          ListOf(readers)),
          .advice = "Check that its producers are running, and can write."};
}

Explanation Explain(const SickReplicas& sick, const UnderReplicatedCause& cause) {
  return {
      .cause = NameOf(cause.cause),
      .summary = Say("Replicas on {} are out of sync for {}.", ListOf("broker", sick.brokers),
                     CountOf(sick.partitions, "partition")),
      .evidence = Say(
          "This has lasted {}, on {}.{}{}", sick.longest, ListOf(sick.topics),
          cause.down.empty() ? "" : Say(" Not in the cluster: {}.", ListOf("broker", cause.down)),
          sick.last_replica ? " A single copy is taking writes." : ""),
      .advice =
          "Bring the broker back, or check its disk and network. Do not restart another "
          "one until then."};
}

Explanation ExplainUnderMinIsr(const SickReplicas& sick) {
  return {
      .cause = NameOf(Cause::kReplicasOutOfSync),
      .summary = Say("acks=all writes fail on {}.", CountOf(sick.partitions, "partition")),
      .evidence = Say("Fewer than min.insync.replicas have been in sync for {}, on {}. Missing: "
                      "{}. Consumers see no new records there, so their lag looks low.",
                      sick.longest, ListOf(sick.topics), ListOf("broker", sick.brokers)),
      .advice = "Bring the missing brokers back."};
}

Explanation ExplainOffline(const SickReplicas& sick) {
  return {
      .cause = NameOf(Cause::kNoLeader),
      .summary = Say("There is no leader for {}.", CountOf(sick.partitions, "partition")),
      .evidence = Say("Nobody has been able to read or write them for {}, on {}. Their replicas "
                      "are on {}.",
                      sick.longest, ListOf(sick.topics), ListOf("broker", sick.brokers)),
      .advice = "Bring back a broker that was in sync. An unclean election loses records."};
}

Explanation Explain(const Cycle& cycle, const Blindness& blindness) {
  const BlindSpot* spot = blindness.spot;
  return {.cause = spot != nullptr ? spot->reason : NameOf(Cause::kUnknown),
          .summary = Say("lagwatch cannot see {}{}.", blindness.wholly ? "" : "a part of ",
                         cycle.options.cluster_name),
          .evidence = spot != nullptr ? spot->message : "No broker has answered.",
          .advice = "Until that is put right, trouble there neither fires nor resolves an alert."};
}

}  // namespace lagwatch
