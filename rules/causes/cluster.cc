#include "rules/causes/cluster.h"

#include "rules/signals/log.h"

namespace lagwatch {
namespace {

// The longest topic name that is left when parts are cut from either end: "emails" of
// "emails-dlt", "emails.billing.DLQ" or "dlq.emails".
const TopicMemory* SourceOf(const RuleState& state, std::string_view name) {
  const TopicMemory* source = nullptr;
  for (std::size_t at = name.find_first_of("-._"); at != std::string_view::npos;
       at = name.find_first_of("-._", at + 1)) {
    for (const std::string_view part : {name.substr(0, at), name.substr(at + 1)}) {
      const TopicMemory* topic = FindNamed(state.topics, part);
      if (topic != nullptr && (source == nullptr || part.size() > source->name.view().size())) {
        source = topic;
      }
    }
  }
  return source;
}

}  // namespace

DeadLettersCause CauseOf(const Cycle& cycle, const TopicMemory& topic, const DeadLetters& letters,
                         TopicReaders& readers) {
  DeadLettersCause cause = {.source = SourceOf(cycle.state, topic.name.view())};
  if (cause.source == nullptr) return cause;
  cause.source_records =
      WrittenIn(*cause.source, cycle.now() - (2 * cycle.options.window), cycle.now());
  cause.readers = readers.Of(cause.source->name);
  if (cause.source_records > 0 && static_cast<double>(letters.records) >=
                                      kDivertedShare * static_cast<double>(cause.source_records)) {
    cause.cause = Cause::kDiverted;
  }
  return cause;
}

const std::vector<Name>& TopicReaders::Of(const Name& topic) {
  if (!readers_) {
    readers_.emplace();
    for (const GroupMemory& group : state_.groups) {
      if (!group.life.alive || group.life.superseded) continue;
      for (const GroupTopicMemory& read : group.topics) {
        if (!read.abandoned) (*readers_)[read.name].push_back(group.name);
      }
    }
  }
  return (*readers_)[topic];
}

UnderReplicatedCause CauseOfUnderReplicated(const Cycle& cycle, const SickReplicas& sick) {
  UnderReplicatedCause cause;
  for (const BrokerId id : sick.brokers) {
    if (std::ranges::count(cycle.snapshot.brokers, id, &Broker::id) == 0) cause.down.push_back(id);
  }
  cause.cause = cause.down.empty() ? Cause::kSlowFollower : Cause::kBrokerDown;
  if (sick.last_replica) cause.cause = Cause::kLastReplica;
  return cause;
}

}  // namespace lagwatch
