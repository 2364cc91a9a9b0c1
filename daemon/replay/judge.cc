#include "daemon/replay/judge.h"

#include <set>

#include "rules/engine.h"

namespace lagwatch {

void Judge::Open(const Checkpoint& checkpoint) {
  const RecordedSettings& recorded = checkpoint.settings;
  RuleOptions& rules = config_.rules;
  rules.interval = recorded.interval;
  rules.shard = {.index = recorded.shard_index, .count = recorded.shard_count};
  rules.cluster_alerts = recorded.cluster_alerts && !config_.collector.scoped();
  if (std::ranges::count(config_.given, "window") == 0) rules.window = recorded.window;
  if (std::ranges::count(config_.given, "cluster_name") == 0)
    rules.cluster_name = recorded.cluster_name;
  if (!state_) state_ = checkpoint.state;
}

bool Judge::Lists(const Alert& alert) const {
  if (!alert.group) return !selection_.matches || ScopeOf(alert) == Scope::kMonitor;
  return (selection_.matches ? selection_ : config_.collector.groups).Passes(alert.group->view());
}

void Judge::Take(const Snapshot& snapshot, bool counts) {
  Report report = Evaluate(*state_, snapshot, config_.rules);
  for (Incident& incident : recorder_.Follow(snapshot, report, config_.rules)) {
    if (incident.ending != Ending::kOpen) ended_.push_back(std::move(incident));
  }
  for (const Alert& alert : report.alerts) {
    if (!counts || alert.phase == AlertPhase::kPending || !Lists(alert)) continue;
    const auto known = firing_.find(alert.labels);
    if (known == firing_.end()) {
      if (alert.phase != AlertPhase::kFiring) continue;
      firing_[alert.labels] = alerts_.size();
      alerts_.push_back(alert);
      continue;
    }
    Alert& listed = alerts_[known->second];
    listed.causes = alert.causes;
    listed.phase = alert.phase;
    listed.resolved_at = alert.resolved_at;
    if (alert.phase == AlertPhase::kResolved) firing_.erase(known);
  }
}

std::vector<Incident> Judge::Incidents() const {
  std::vector<Incident> incidents = ended_;
  recorder_.ForEachOpen([&](const Incident& incident) { incidents.push_back(incident); });
  std::set<std::string_view> listed;
  for (const Alert& alert : alerts_) listed.insert(alert.incident);
  std::erase_if(incidents, [&](const Incident& incident) { return !listed.contains(incident.id); });
  std::ranges::sort(incidents, {}, &Incident::id);
  return incidents;
}

}  // namespace lagwatch
