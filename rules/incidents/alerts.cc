#include "rules/incidents/alerts.h"

#include <deque>
#include <span>

#include "rules/incidents/adoption.h"
#include "rules/incidents/by_topic.h"
#include "rules/incidents/labels.h"
#include "rules/incidents/precedence.h"

namespace lagwatch {
namespace {

Severity SeverityOf(const Finding& finding) {
  return (*finding.policy)[finding.kind].severity.value_or(
      finding.severity.value_or(SpecOf(finding.kind).severity));
}

auto WeightOf(const Finding& finding) {
  return std::pair(SeverityOf(finding), RankOf(finding.kind));
}

bool IsActive(const Finding& finding) { return finding.condition >= Condition::kSuspect; }

bool Holds(const Finding& finding, Severity severity) {
  return !finding.milder || SeverityOf(finding) >= severity;
}

// Whether this cycle read all that the alerts about a topic's log rest on.
bool IsLogSeen(const Cycle& cycle, const Name& name) {
  const Topic* topic = FindNamed(cycle.snapshot.topics, name.view());
  if (topic == nullptr) return false;
  const TopicMemory& log = *FindNamed(cycle.state.topics, name.view());
  bool any = false;
  for (std::size_t i = 0; i < log.partitions.size(); ++i) {
    if (i < topic->layout.size() && !topic->layout[i].leader) continue;
    const PartitionOffsets& offsets = OffsetsOf(*topic, static_cast<PartitionId>(i));
    if (!offsets.end || (log.partitions[i].held_at && !offsets.stable)) return false;
    any = true;
  }
  return any;
}

class Update {
 public:
  Update(const Findings& findings, const Cycle& cycle) : findings_(findings), cycle_(cycle) {
    for (const Finding& finding : findings.findings) by_topic_.Add(finding.topic, &finding);
  }

  // Keeps a firing alert's text current. Returns false once the incident is over.
  bool Continue(AlertMemory& memory) const {
    Alert& alert = memory.alert;
    memory.firing_for += findings_.observed;
    if (!HasRule(alert)) return false;
    const Finding* own = Own(alert.kind, alert.topic, alert.severity);
    const Finding* best = own != nullptr && own->condition == Condition::kBad ? own : nullptr;
    bool continues = own != nullptr;
    for (const Finding* other : by_topic_.Touching(alert.topic)) {
      // The user's own limit says that a group is late, and nothing of why.
      if (other == own || other->kind == AlertKind::kLagHigh || !SameIncident(alert, *other) ||
          !Holds(*other, alert.severity))
        continue;
      continues = continues || (IsActive(*other) && SeverityOf(*other) >= alert.severity);
      const bool explains = (other->condition == Condition::kBad && !other->easing) ||
                            (other->condition == Condition::kLingering && other->explanation);
      if (explains && (best == nullptr || std::pair(other->condition, WeightOf(*other)) >
                                              std::pair(best->condition, WeightOf(*best)))) {
        best = other;
      }
    }
    if (best == nullptr && own != nullptr && own->explanation) best = own;
    const Aftermath* aftermath = AwaitsRecovery(alert.kind) ? Unrecovered(memory) : nullptr;
    // The first reading after a hole has nothing to be compared with, so it shows no recovery.
    const bool unseen = AwaitsRecovery(alert.kind) && findings_.observed == Duration{};
    if (!continues && aftermath == nullptr && !unseen && !MayHoldUnseen(cycle_, findings_, memory))
      return false;
    const bool shows = best != nullptr || (aftermath != nullptr && aftermath->explanation) ||
                       (own != nullptr && own->condition != Condition::kUnknown);
    if (alert.unconfirmed && (shows || IsStillUnwell(findings_, memory))) Confirm(memory, own);
    if (memory.recalled && shows && !findings_.unproven && findings_.observed > Duration{}) {
      memory.recalled = false;
      alert.fired_at = cycle_.now();
      // It is notified now, with the cause that fits now.
      if (best != nullptr) alert.explanation = *best->explanation;
      alert.causes = {alert.explanation.cause};
    }
    if (best != nullptr) {
      Explain(memory, *best->explanation);
    } else if (aftermath != nullptr && aftermath->explanation) {
      Explanation explanation = *aftermath->explanation;
      explanation.cause = alert.explanation.cause;
      Explain(memory, explanation);
    }
    return true;
  }

  // Runs a pending alert's clock. Returns false if there is nothing to wait for any more.
  bool Wait(AlertMemory& memory) const {
    const Finding* own = Own(memory.alert.kind, memory.alert.topic);
    if (own == nullptr) return false;
    if (own->condition == Condition::kBad || own->condition == Condition::kLingering) {
      memory.bad_for += findings_.observed;
    }
    memory.unclear_for = IsActive(*own) ? Duration{} : memory.unclear_for + findings_.observed;
    return memory.unclear_for <= cycle_.Of(kPendingExpiresAfter) &&
           (IsActive(*own) || memory.bad_for > findings_.observed ||
            own->condition == Condition::kUnknown);
  }

  bool IsRipe(const AlertMemory& memory, const Finding& finding) const {
    if (finding.condition != Condition::kBad || memory.bad_for < finding.wait) return false;
    if (findings_.unproven) return false;
    // The user's own limit is a promise, so it waits for nothing.
    if (memory.bad_for >= finding.wait + cycle_.Of(kMostDeferral) || RankOf(finding.kind) <= 1) {
      return true;
    }
    return !finding.worsening &&
           std::ranges::none_of(by_topic_.Touching(finding.topic), [&](const Finding* other) {
             return IsActive(*other) && Covers(other->kind, finding.kind) &&
                    WeightOf(*other) > WeightOf(finding);
           });
  }

  // The finding that runs the clock of that kind of alert: the furthest advanced on its track.
  const Finding* Own(AlertKind kind, const std::optional<Name>& topic,
                     Severity severity = Severity::kInfo) const {
    const Finding* own = nullptr;
    for (const Finding* finding : by_topic_.At(topic)) {
      if (TrackOf(finding->kind) != TrackOf(kind) || !Holds(*finding, severity)) continue;
      if (own == nullptr || finding->condition > own->condition) own = finding;
    }
    return own;
  }

 private:
  // A symptom may show from memory alone, so it takes two readings of its subject in a row. Any
  // start is blind for a moment, so blindness must last as long as it first had to.
  void Confirm(AlertMemory& memory, const Finding* own) const {
    Alert& alert = memory.alert;
    if (findings_.observed == Duration{}) return;
    memory.bad_for += findings_.observed;
    if (alert.kind == AlertKind::kBlind) {
      alert.unconfirmed = own == nullptr || memory.bad_for < own->wait;
      return;
    }
    const bool of_log =
        alert.topic && (!alert.group || alert.kind == AlertKind::kTransactionHanging);
    alert.unconfirmed = (!alert.group && cycle_.metadata_observed == Duration{}) ||
                        (of_log && !IsLogSeen(cycle_, *alert.topic));
  }

  // Whether the alert's rule is still on, for a group and topic that are still judged.
  bool HasRule(const Alert& alert) const {
    if (!findings_.group) return true;
    const Policy* policy = findings_.policy.get();
    if (alert.topic) {
      const auto topic = std::ranges::lower_bound(findings_.topics, *alert.topic, {},
                                                  [](const auto& entry) { return entry.first; });
      const bool judged = topic != findings_.topics.end() && topic->first == *alert.topic;
      policy = judged ? topic->second.get() : nullptr;
    }
    return policy != nullptr && (*policy)[alert.kind].enabled;
  }

  // A topic of the alert's on which the group is late, or records have waited since before it
  // fired.
  const Aftermath* Unrecovered(const AlertMemory& memory) const {
    std::span<const Aftermath> topics = findings_.aftermath;
    if (memory.alert.topic) {
      topics = std::ranges::equal_range(topics, *memory.alert.topic, {}, &Aftermath::topic);
    }
    // An adopted one fired before the watch began, so a wait as long as the watch is older.
    const Duration harm = cycle_.Of(kHarmAfter);
    const Duration before = memory.adopted_until
                                ? std::max(harm, memory.firing_for - cycle_.Of(kLongestPollGap))
                                : memory.firing_for + harm;
    const auto found = std::ranges::find_if(
        topics, [&](const Aftermath& topic) { return topic.late || topic.longest_wait > before; });
    return found == topics.end() ? nullptr : &*found;
  }

  // A cause that fits for only a moment, as between two restarts, changes nothing.
  void Explain(AlertMemory& memory, const Explanation& explanation) const {
    Alert& alert = memory.alert;
    if (explanation.cause != alert.explanation.cause) {
      memory.other_cause_for += findings_.observed;
      if (memory.other_cause_for < cycle_.Of(kCauseSettlesAfter)) return;
      // The first cause stays: it is the one that was notified.
      if (alert.causes.size() >= kMostCauses) alert.causes.erase(alert.causes.begin() + 1);
      alert.causes.push_back(explanation.cause);
    }
    memory.other_cause_for = {};
    alert.explanation = explanation;
  }

  const Findings& findings_;
  const Cycle& cycle_;
  ByTopic<const Finding*> by_topic_;
};

bool IsCovered(const ByTopic<const AlertMemory*>& firing, const Finding& finding) {
  return std::ranges::any_of(firing.Touching(finding.topic), [&](const AlertMemory* other) {
    return other->alert.severity >= SeverityOf(finding) && SameIncident(other->alert, finding);
  });
}

}  // namespace

void UpdateAlerts(std::vector<AlertMemory>& alerts, const Findings& findings, const Cycle& cycle,
                  std::vector<Alert>& out) {
  if (alerts.empty() && findings.findings.empty()) return;
  NoteFoundAgain(findings, alerts);
  const Update update(findings, cycle);
  std::deque<AlertMemory> kept;
  ByTopic<const AlertMemory*> firing;
  std::map<std::pair<AlertKind, std::optional<Name>>, AlertMemory*> pending;
  for (AlertMemory& memory : alerts) {
    Alert& alert = memory.alert;
    if (alert.phase != AlertPhase::kFiring) {
      if (!update.Wait(memory)) continue;
      AlertMemory& own = kept.emplace_back(std::move(memory));
      pending[{TrackOf(own.alert.kind), own.alert.topic}] = &own;
    } else if (update.Continue(memory)) {
      const AlertMemory& own = kept.emplace_back(std::move(memory));
      firing.Add(own.alert.topic, &own);
    } else if (!memory.recalled) {
      alert.phase = AlertPhase::kResolved;
      alert.resolved_at = cycle.now();
      out.push_back(std::move(alert));
    }
  }

  std::vector<const Finding*> active;
  for (const Finding& finding : findings.findings) {
    if (IsActive(finding) && update.Own(finding.kind, finding.topic) == &finding) {
      active.push_back(&finding);
    }
  }
  std::ranges::stable_sort(active, std::greater(), [](const auto* one) { return WeightOf(*one); });
  for (const Finding* finding : active) {
    AlertMemory*& memory = pending[{TrackOf(finding->kind), finding->topic}];
    if (memory == nullptr) {
      memory = &kept.emplace_back(AlertMemory{.alert = {.group = findings.group,
                                                        .topic = finding->topic,
                                                        .pending_since = cycle.now()}});
    }
    Alert& alert = memory->alert;
    alert.kind = finding->kind;
    alert.severity = SeverityOf(*finding);
    // A covered alert keeps its clock, so that it takes over with no gap if its cover ends.
    memory->covered = IsCovered(firing, *finding);
    if (memory->covered) continue;
    alert.explanation = *finding->explanation;
    alert.labels = LabelsOf(alert, *finding->policy, cycle.options);
    if (!update.IsRipe(*memory, *finding)) continue;
    alert.phase = AlertPhase::kFiring;
    alert.fired_at = cycle.now();
    alert.onset = std::min(finding->since.value_or(cycle.now()), alert.pending_since);
    alert.causes = {alert.explanation.cause};
    firing.Add(alert.topic, memory);
  }
  // A pending alert whose symptom has faded keeps its old text, which a firing one supersedes.
  for (auto& [track, memory] : pending) {
    const Finding& own = *update.Own(track.first, track.second);
    if (!IsActive(own) && IsCovered(firing, own)) memory->covered = true;
  }
  alerts.assign(std::move_iterator(kept.begin()), std::move_iterator(kept.end()));
  HoldAlerts(alerts, out);
}

void ResolveAlerts(std::vector<AlertMemory> alerts, Time now, std::vector<Alert>& out) {
  for (AlertMemory& memory : alerts) {
    if (memory.alert.phase != AlertPhase::kFiring || memory.recalled) continue;
    memory.alert.phase = AlertPhase::kResolved;
    memory.alert.resolved_at = now;
    out.push_back(std::move(memory.alert));
  }
}

void DoubtAlerts(std::vector<AlertMemory>& alerts) {
  for (AlertMemory& memory : alerts) {
    if (memory.alert.phase != AlertPhase::kFiring) continue;
    memory.alert.unconfirmed = true;
    memory.bad_for = {};
  }
}

void HoldAlerts(const std::vector<AlertMemory>& alerts, std::vector<Alert>& out) {
  for (const AlertMemory& memory : alerts) {
    if (memory.covered) continue;
    Alert& alert = out.emplace_back(memory.alert);
    if (!memory.recalled) continue;
    alert.phase = AlertPhase::kPending;
    alert.fired_at.reset();
    alert.causes.clear();
  }
}

}  // namespace lagwatch
