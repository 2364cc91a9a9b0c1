#include "daemon/replay/incidents.h"

#include "daemon/api/api.h"
#include "model/phrase.h"
#include "rules/engine.h"

namespace lagwatch {
namespace {

std::string ListAsJson(const std::vector<Alert>& alerts) {
  std::string out = "[";
  for (const Alert& alert : alerts) out += (out.size() > 1 ? ",\n" : "\n") + AlertToJson(alert);
  return out + "]";
}

std::string CausesAsText(const Alert& alert) {
  std::string text;
  for (const std::string& cause : alert.causes) text += (text.empty() ? "" : " then ") + cause;
  return Printable(text.empty() ? alert.explanation.cause : text);
}

std::string ListAsText(const std::vector<Alert>& alerts, std::string_view mark) {
  std::string out;
  for (const Alert& alert : alerts) {
    out += Say("{}{} {} ({}, {}), {}\n    {}\n    {}\n", mark, FormatTime(*alert.fired_at),
               ToString(alert.kind), ToString(alert.severity), CausesAsText(alert),
               alert.resolved_at ? Say("resolved after {}", *alert.resolved_at - *alert.fired_at)
                                 : "still firing",
               Printable(alert.explanation.summary), Printable(DescriptionOf(alert)));
  }
  return out;
}

// Those of `alerts` that `others` did not also raise, at some of the same time.
std::vector<Alert> Without(std::vector<Alert> alerts, const std::vector<Alert>& others) {
  std::erase_if(alerts, [&](const Alert& a) {
    return std::ranges::any_of(others, [&](const Alert& b) {
      return std::tie(a.kind, a.severity, a.group, a.topic) ==
                 std::tie(b.kind, b.severity, b.group, b.topic) &&
             a.fired_at <= b.resolved_at.value_or(Time::max()) &&
             b.fired_at <= a.resolved_at.value_or(Time::max());
    });
  });
  return alerts;
}

}  // namespace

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
  const Report report = Evaluate(*state_, snapshot, config_.rules);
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

std::string PrintAlerts(const std::vector<Alert>& alerts, bool json) {
  if (json) return Say("{\"alerts\": {}}\n", ListAsJson(alerts));
  return ListAsText(alerts, "") + CountOf(std::ssize(alerts), "alert") + ".\n";
}

std::string PrintComparison(const std::vector<Alert>& before, const std::vector<Alert>& after,
                            bool json) {
  const std::vector<Alert> added = Without(after, before);
  const std::vector<Alert> removed = Without(before, after);
  const std::size_t kept = before.size() - removed.size();
  if (json) {
    return Say("{\"added\": {},\n\"removed\": {},\n\"kept\": {}}\n", ListAsJson(added),
               ListAsJson(removed), std::to_string(kept));
  }
  return ListAsText(added, "+ ") + ListAsText(removed, "- ") +
         Say("The other config adds {}, removes {} and keeps {}.\n",
             CountOf(std::ssize(added), "alert"), removed.size(), kept);
}

}  // namespace lagwatch
