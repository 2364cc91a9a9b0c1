#include "rules/alert_book.h"

#include "model/text.h"

namespace lagwatch {
namespace {

bool IsActive(const Case& entry) { return entry.finding.condition >= Condition::kSuspect; }
int Specificity(AlertKind kind) { return SpecOf(kind).specificity; }

Severity SeverityOf(const Case& entry) {
  return (*entry.policy)[entry.kind].severity.value_or(
      entry.finding.severity.value_or(SpecOf(entry.kind).severity));
}

// Whether two explanations could be of one incident.
bool Overlap(const Alert& alert, const Case& entry) {
  if (alert.kind == entry.kind) return alert.topic == entry.topic;
  if (Specificity(alert.kind) == 0 || Specificity(entry.kind) == 0) return false;
  if (!alert.topic || !entry.topic) return true;
  if (alert.topic != entry.topic) return false;
  const std::vector<PartitionId>& ours = alert.explanation.partitions;
  const std::vector<PartitionId>& theirs = entry.finding.explanation.partitions;
  return ours.empty() || theirs.empty() || std::ranges::find_first_of(ours, theirs) != ours.end();
}

Labels LabelsOf(const Alert& alert, const Policy& policy, const RuleOptions& options) {
  Labels labels = policy.labels;
  labels["alertname"] = ToString(alert.kind);
  labels["severity"] = ToString(alert.severity);
  labels["scope"] = ToString(ScopeOf(alert));
  labels["kafka_cluster"] = options.cluster_name;
  if (alert.group) labels["consumergroup"] = alert.group->view();
  if (alert.topic) labels["topic"] = alert.topic->view();
  // Only these two can be raised by several shards at once.
  if (options.shard.count > 1 &&
      (alert.kind == AlertKind::kBlind || alert.kind == AlertKind::kRebalanceStorm)) {
    labels["shard"] = std::to_string(options.shard.index);
  }
  for (auto& [name, value] : labels) value = RepairUtf8(value);
  return labels;
}

const Case* CaseOf(const Docket& docket, const Alert& alert) {
  const auto found = std::ranges::find_if(docket.cases, [&](const Case& entry) {
    return entry.kind == alert.kind && entry.topic == alert.topic;
  });
  return found == docket.cases.end() ? nullptr : &*found;
}

// Keeps a firing alert's text current. Returns false once the incident is over.
bool UpdateFiring(Alert& alert, const Docket& docket) {
  const Case* own = CaseOf(docket, alert);
  const Case* best = nullptr;
  bool continues = own != nullptr;
  for (const Case& entry : docket.cases) {
    if (!IsActive(entry) || !Overlap(alert, entry)) continue;
    // A critical alert does not live on as a lesser trouble, which then pages for itself.
    continues = continues || SeverityOf(entry) >= alert.severity;
    if (entry.finding.condition == Condition::kBad &&
        (best == nullptr || Specificity(entry.kind) > Specificity(best->kind))) {
      best = &entry;
    }
  }
  if (continues && best != nullptr) alert.explanation = best->finding.explanation;
  return continues;
}

// Runs a pending alert's clocks. Returns false if there is nothing to wait for any more.
bool UpdatePending(AlertMemory& memory, const Docket& docket, const Cycle& cycle) {
  const Case* own = CaseOf(docket, memory.alert);
  if (own == nullptr) return false;
  if (!IsActive(*own)) {
    memory.unclear_for += docket.observed;
    return memory.unclear_for <= cycle.options.window;
  }
  memory.unclear_for = {};
  if (own->finding.condition == Condition::kBad) memory.bad_for += docket.observed;
  memory.alert.explanation = own->finding.explanation;
  memory.alert.severity = SeverityOf(*own);
  return true;
}

bool IsCovered(const std::vector<AlertMemory>& book, const Case& entry) {
  return std::ranges::any_of(book, [&](const AlertMemory& other) {
    return other.alert.phase == AlertPhase::kFiring && other.alert.severity >= SeverityOf(entry) &&
           Overlap(other.alert, entry);
  });
}

bool AwaitsBetterExplanation(const Alert& alert, const Docket& docket) {
  return std::ranges::any_of(docket.cases, [&](const Case& other) {
    // The user's own limit is a promise, so it waits only for what is about to fire.
    const bool ripe =
        other.finding.condition == Condition::kBad && other.finding.wait == Duration{};
    return IsActive(other) && (alert.kind != AlertKind::kLagHigh || ripe) &&
           Specificity(other.kind) > Specificity(alert.kind) && Overlap(alert, other) &&
           SeverityOf(other) > Severity::kInfo;
  });
}

}  // namespace

void Docket::Add(AlertKind kind, const std::optional<Name>& topic, const Policy& policy,
                 Finding finding) {
  if (finding.condition == Condition::kClear || !policy[kind].enabled) return;
  cases.push_back({.kind = kind, .topic = topic, .policy = &policy, .finding = std::move(finding)});
}

void Settle(std::vector<AlertMemory>& book, Docket docket, const Cycle& cycle,
            std::vector<Alert>& out) {
  std::vector<AlertMemory> kept;
  for (AlertMemory& memory : book) {
    const bool firing = memory.alert.phase == AlertPhase::kFiring;
    if (firing ? UpdateFiring(memory.alert, docket) : UpdatePending(memory, docket, cycle)) {
      kept.push_back(std::move(memory));
    } else if (firing) {
      memory.alert.phase = AlertPhase::kResolved;
      memory.alert.resolved_at = cycle.now();
      out.push_back(std::move(memory.alert));
    }
  }
  book = std::move(kept);

  std::ranges::stable_sort(docket.cases, std::greater(),
                           [](const Case& entry) { return Specificity(entry.kind); });
  for (const Case& entry : docket.cases) {
    if (!IsActive(entry)) continue;
    auto pending = std::ranges::find_if(book, [&](const AlertMemory& memory) {
      return memory.alert.phase == AlertPhase::kPending && CaseOf(docket, memory.alert) == &entry;
    });
    if (IsCovered(book, entry)) {
      if (pending != book.end()) book.erase(pending);
      continue;
    }
    if (pending == book.end()) {
      pending = book.insert(pending, {.alert = {.kind = entry.kind,
                                                .severity = SeverityOf(entry),
                                                .group = docket.group,
                                                .topic = entry.topic,
                                                .explanation = entry.finding.explanation,
                                                .pending_since = cycle.now()}});
    }
    Alert& alert = pending->alert;
    alert.labels = LabelsOf(alert, *entry.policy, cycle.options);
    if (entry.finding.condition == Condition::kBad && pending->bad_for >= entry.finding.wait &&
        !AwaitsBetterExplanation(alert, docket)) {
      alert.phase = AlertPhase::kFiring;
      alert.fired_at = cycle.now();
    }
  }
  Hold(book, out);
}

void Hold(const std::vector<AlertMemory>& book, std::vector<Alert>& out) {
  for (const AlertMemory& memory : book) out.push_back(memory.alert);
}

}  // namespace lagwatch
