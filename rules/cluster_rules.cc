#include "rules/cluster_rules.h"

#include "rules/explain/explain.h"
#include "rules/incidents/finding_sink.h"
#include "rules/signals/brokers.h"

namespace lagwatch {
namespace {

using enum AlertKind;

void ExamineBrokers(const Cycle& cycle, FindingSink& out) {
  const SickReplicas lagging = DetectUnderReplicated(cycle, out.settings(kUnderReplicated));
  out.Add(kUnderReplicated, lagging.condition, {},
          [&] { return Explain(lagging, CauseOfUnderReplicated(cycle, lagging)); });
  const SickReplicas too_few = DetectUnderMinIsr(cycle, out.settings(kUnderMinIsr));
  out.Add(kUnderMinIsr, too_few.condition, {}, [&] { return ExplainUnderMinIsr(too_few); });
  const SickReplicas offline = DetectOffline(cycle, out.settings(kPartitionOffline));
  out.Add(kPartitionOffline, offline.condition, {}, [&] { return ExplainOffline(offline); });
}

void ExamineDeadLetters(const Cycle& cycle, const TopicMemory& topic, TopicReaders& readers,
                        FindingSink& out, ClusterFindings& result) {
  const DeadLetters letters = DetectDeadLetters(cycle, topic, out.settings(kDeadLettersGrowing));
  DeadLettersCause cause;
  Finding* finding = out.Add(kDeadLettersGrowing, letters, [&] {
    cause = CauseOf(cycle, topic, letters, readers);
    return Explain(cycle, topic, letters, cause);
  });
  if (cause.cause != Cause::kDiverted) return;
  finding->severity = Severity::kWarning;
  if (cause.readers.size() == 1) {
    result.diversions.push_back({.topic = topic.name, .group = cause.readers.front()});
  }
}

void ExamineTopic(const Cycle& cycle, const TopicMemory& topic, TopicReaders& readers,
                  ClusterFindings& result) {
  const std::shared_ptr<const Policy> policy = cycle.PolicyOf(std::nullopt, topic.name.view());
  FindingSink out(result.findings, topic.name, policy);
  if (FindNamed(cycle.snapshot.topics, topic.name.view()) == nullptr) {
    for (const AlertKind kind : {kTransactionHanging, kDeadLettersGrowing, kTopicSilent}) {
      out.Add(kind, Condition::kUnknown, {}, [] { return Explanation{}; });
    }
    return;
  }
  const OpenTransaction open =
      DetectOpenTransaction(cycle, topic, out.settings(kTransactionHanging));
  out.Add(kTransactionHanging, open.condition, {}, [&] { return Explain(topic, open); });
  // Silence is good news on a topic of failures.
  if (policy->dead_letter) {
    ExamineDeadLetters(cycle, topic, readers, out, result);
  } else if (!policy->retry &&
             DetectSilence(cycle, topic, out.settings(kTopicSilent)) == Condition::kBad &&
             !readers.Of(topic.name).empty()) {
    out.Add(kTopicSilent, Condition::kBad, {},
            [&] { return ExplainSilence(topic, readers.Of(topic.name)); });
  }
}

}  // namespace

ClusterFindings ExamineCluster(const Cycle& cycle, const Storm& storm) {
  ClusterFindings result = {
      .findings = {.observed = cycle.observed,
                   .known = cycle.state.watched_for >= cycle.Of(kClusterKnownAfter)}};
  const std::shared_ptr<const Policy> policy = cycle.PolicyOf(std::nullopt, std::nullopt);
  FindingSink out(result.findings, std::nullopt, policy);
  const Blindness blindness = DetectBlindness(cycle, out.settings(kBlind));
  out.Add(kBlind, blindness, [&] { return Explain(cycle, blindness); });
  out.Add(kRebalanceStorm, storm, [&] { return Explain(storm, CauseOf(storm)); });
  if (WatchesBrokers(cycle.options)) ExamineBrokers(cycle, out);
  if (!cycle.options.cluster_alerts) return result;
  TopicReaders readers(cycle.state);
  for (const TopicMemory& memory : cycle.state.topics) {
    const Topic* topic = FindNamed(cycle.snapshot.topics, memory.name.view());
    if (topic == nullptr || (topic->watched && topic->exported)) {
      ExamineTopic(cycle, memory, readers, result);
    }
  }
  return result;
}

}  // namespace lagwatch
