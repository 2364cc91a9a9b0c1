#include "rules/group_rules.h"

#include "rules/explain/explain.h"
#include "rules/incidents/finding_sink.h"
#include "rules/incidents/onset.h"
#include "rules/signals/membership.h"
#include "rules/signals/successors.h"
#include "rules/verdict.h"

namespace lagwatch {
namespace {

using enum AlertKind;

void ExamineStandstill(const GroupFacts& group, const TopicFacts& topic, FindingSink& out) {
  const Standstill standstill = DetectStandstill(group, topic, out.settings(kPartitionStuck));
  const StandstillCause cause =
      standstill.worst != nullptr ? CauseOf(group, topic, standstill) : StandstillCause{};
  // A group that is away is one incident, whatever its topics, and has an alert of its own.
  const bool stopped = cause.absent && (*group.policy)[kGroupStopped].enabled;
  const bool slow = cause.cause == Cause::kSlowConsumers && out.settings(kLagGrowing).enabled;
  Finding* finding = out.Add(slow ? kLagGrowing : kPartitionStuck,
                             stopped ? Condition::kLingering : standstill.condition, {},
                             [&] { return Explain(group, topic, standstill, cause); });
  if (finding == nullptr) return;
  if (standstill.maybe_aborted) finding->severity = Severity::kWarning;
  // A partition that waits its turn shows that the group is slow. Why is the decline's question.
  if (slow && finding->explanation) {
    finding->explanation->cause = ToString(CauseOf(group, topic, Decline{}).cause);
  }
}

void ExamineDecline(const GroupFacts& group, const TopicFacts& topic, FindingSink& out) {
  const std::vector<const PartitionFacts*> hot = HotPartitionsOf(topic);
  const AlertKind kind =
      !hot.empty() && out.settings(kHotPartition).enabled ? kHotPartition : kLagGrowing;
  const Decline decline = DetectDecline(group, topic, out.settings(kind));
  const auto explain = [&] {
    return hot.empty() || decline.level
               ? Explain(group, topic, decline, CauseOf(group, topic, decline))
               : Explain(group, topic, hot, CauseOfHot(group, topic, hot));
  };
  Finding* finding = out.Add(kind, decline.condition, decline.wait, explain);
  if (finding == nullptr) return;
  finding->easing = decline.easing;
  if (decline.level) finding->explanation = explain();
}

void ExamineRecords(const GroupFacts& group, const TopicFacts& topic, FindingSink& out) {
  const RetentionRisk risk = DetectRetentionRisk(group, topic, out.settings(kRetentionRisk));
  out.Add(kRetentionRisk, risk, [&] { return Explain(group, topic, risk); });
  const AffectedRecords loss = DetectLoss(topic, out.settings(kRecordsLost));
  out.Add(kRecordsLost, loss, [&] { return ExplainLoss(group, topic, loss); });
  const AffectedRecords skip = DetectSkip(topic, out.settings(kOffsetsSkipped));
  out.Add(kOffsetsSkipped, skip, [&] { return ExplainSkip(group, topic, skip); });
  const AffectedRecords rewind = DetectRewind(topic, out.settings(kOffsetsRewound));
  out.Add(kOffsetsRewound, rewind, [&] { return ExplainRewind(group, topic, rewind); });
}

// A large share is worth a warning, and a single record at the delivery limit is worth knowing of.
void ExamineDiscards(const GroupFacts& group, const TopicFacts& topic, FindingSink& out) {
  const RuleSettings& settings = out.settings(kRecordsDiscarded);
  for (const Discards& discards :
       {DetectDiscards(group, topic, settings), DetectExhaustion(group, topic, settings)}) {
    Finding* finding = out.Add(kRecordsDiscarded, discards,
                               [&] { return Explain(group, topic, discards, CauseOf(discards)); });
    if (finding == nullptr || discards.many) continue;
    finding->severity = Severity::kInfo;
    finding->milder = true;
  }
}

// A group that waits at a transaction has an alert of its own, beside the topic's: its records are
// late, and its owners may never hear of alerts about topics.
void ExamineTransactions(const GroupFacts& group, const TopicFacts& topic, FindingSink& out) {
  if (std::ranges::none_of(topic.partitions, &PartitionFacts::at_open_transaction)) return;
  const TopicMemory& log = *FindNamed(group.cycle.state.topics, topic.name().view());
  const OpenTransaction open =
      DetectOpenTransaction(group.cycle, log, out.settings(kTransactionHanging));
  out.Add(kTransactionHanging, open.condition, {}, [&] { return Explain(log, open); });
}

void NoteAftermath(const GroupFacts& group, const TopicFacts& topic, Findings& findings) {
  findings.topics.emplace_back(topic.name(), topic.policy);
  const bool late = topic.late || topic.standing;
  if (topic.complete && !late && topic.longest_wait <= group.cycle.Of(kHarmAfter)) return;
  findings.aftermath.push_back({.topic = topic.name(),
                                .late = late || !topic.complete,
                                .longest_wait = topic.longest_wait,
                                .explanation = topic.complete
                                                   ? std::optional(ExplainAftermath(group, topic))
                                                   : std::nullopt});
}

void ExamineTopic(const GroupFacts& group, const TopicFacts& topic, Findings& findings) {
  FindingSink out(findings, topic.name(), topic.policy);
  ExamineStandstill(group, topic, out);
  ExamineDecline(group, topic, out);
  const OverLimit over = DetectOverLimit(group, topic, out.settings(kLagHigh));
  out.Add(kLagHigh, over, [&] { return Explain(group, topic, over); });
  ExamineRecords(group, topic, out);
  ExamineTransactions(group, topic, out);
  if (group.kind().shares) ExamineDiscards(group, topic, out);
  if (!group.memory.alerts.empty()) NoteAftermath(group, topic, findings);
}

std::optional<StormWitness> ExamineLoop(const GroupFacts& group, FindingSink& out) {
  Loop loop = DetectLoop(group, out.settings(kRebalanceLoop));
  if (loop.condition == Condition::kClear && MayHideLoop(group.cycle, group.membership())) {
    loop.condition = Condition::kUnknown;
  }
  const Cause cause = loop.times.empty() ? Cause::kUnknown : CauseOf(group, loop);
  if (Finding* finding =
          out.Add(kRebalanceLoop, loop, [&] { return Explain(group, loop, cause); })) {
    finding->severity = loop.harmful ? Severity::kCritical : Severity::kWarning;
    finding->worsening = loop.worsening;
    if (!loop.times.empty()) finding->since = loop.times.front();
  }
  const bool looping = cause == Cause::kSessionTimeout || cause == Cause::kCoordinator;
  if (!looping && group.group.members.empty()) return std::nullopt;
  return StormWitness{.name = group.name(),
                      .coordinator = group.group.coordinator,
                      .looping = looping,
                      .confirmed = looping && loop.condition == Condition::kBad};
}

void ExamineGroup(const GroupFacts& group, FindingSink& out) {
  const Stop stop = DetectStop(group, out.settings(kGroupStopped));
  if (Finding* finding =
          out.Add(kGroupStopped, stop.condition, {}, [&] { return Explain(group, stop); })) {
    finding->severity = stop.established ? Severity::kCritical : Severity::kWarning;
  }
  if (Finding* finding =
          out.Add(kRebalanceStuck, DetectEndlessRebalance(group, out.settings(kRebalanceStuck)), {},
                  [&] { return Explain(group, CauseOfEndlessRebalance(group)); })) {
    finding->since = group.cycle.now() - group.membership().rebalancing_for;
  }
  const HungMembers hung = DetectHungMembers(group, out.settings(kMemberHung));
  Finding* evicted = out.Add(kMemberHung, hung, [&] { return Explain(group, hung); });
  if (evicted != nullptr && !hung.members.empty()) {
    evicted->since = hung.members.front()->at - hung.members.front()->silence.value_or(Duration{});
  }
  const IdleMembers idle = DetectIdleMembers(group, out.settings(kIdleMembers));
  out.Add(kIdleMembers, idle, [&] { return Explain(group, idle); });
  const Expiry expiry = DetectExpiry(group, out.settings(kOffsetsExpiring));
  out.Add(kOffsetsExpiring, expiry, [&] { return Explain(group, expiry); });
}

// Another group's past may yet show that this one is part of a storm, or has a successor.
bool AwaitsOtherPasts(const GroupFacts& group, const std::optional<StormWitness>& witness) {
  if (group.cycle.snapshot.look_back.state != LookBackState::kReading) return false;
  const std::string_view name = group.name().view();
  return (witness && witness->looping) || (group.expect != Expect::kAlways &&
                                           StemOf(name) != name && MayHaveSuccessor(group.memory));
}

void NoteWhatIsSure(const GroupFacts& group, Findings& findings) {
  if (std::ranges::none_of(group.memory.alerts, [](auto& one) { return !!one.adopted_until; }))
    return;
  findings.well = IsWell(group, Assess(group));
  findings.known = IsKnown(group);
  for (const TrackedMember& tracked : group.membership().members) {
    findings.joined_at = std::max(findings.joined_at, {tracked.joined_at});
  }
}

}  // namespace

GroupFindings Examine(const GroupFacts& group) {
  if (!group.silent() && !group.visible()) return {};
  GroupFindings result = {.findings = Findings{.group = group.name(), .observed = group.observed}};
  if (group.silent()) return result;
  Findings& findings = *result.findings;
  findings.policy = group.policy;
  FindingSink out(findings, std::nullopt, group.policy);
  result.witness = ExamineLoop(group, out);
  ExamineGroup(group, out);
  findings.unproven =
      group.life().proof_left > Duration{} || AwaitsOtherPasts(group, result.witness);
  NoteWhatIsSure(group, findings);
  for (const TopicFacts& topic : group.topics) {
    if (topic.judged()) ExamineTopic(group, topic, findings);
  }
  for (Finding& finding : findings.findings) {
    if (finding.condition == Condition::kBad) finding.since = OnsetOf(group, finding);
  }
  return result;
}

void YieldToStorm(Findings& findings, std::vector<AlertMemory>& alerts) {
  std::erase_if(alerts, [](const AlertMemory& memory) {
    return memory.recalled && memory.alert.kind == kRebalanceLoop;
  });
  for (Finding& finding : findings.findings) {
    if (finding.kind == kRebalanceLoop) finding.condition = Condition::kLingering;
  }
}

}  // namespace lagwatch
