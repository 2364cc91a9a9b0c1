#include "rules/incidents/reported.h"

#include <map>

namespace lagwatch {

void RememberResolved(const Cycle& cycle, std::span<const Alert> alerts,
                      std::vector<Alert>& resolved) {
  std::erase_if(resolved, [&](const Alert& alert) {
    return cycle.now() - *alert.resolved_at > cycle.Of(kResolvedKeptFor);
  });
  std::map<Labels, Alert> by_labels;
  for (const Alert& alert : resolved) by_labels[alert.labels] = alert;
  for (const Alert& alert : alerts) {
    if (alert.phase != AlertPhase::kResolved || alert.released) continue;
    (by_labels[alert.labels] = alert).explanation = {};
  }
  for (const Alert& alert : alerts) {
    if (alert.phase == AlertPhase::kFiring) by_labels.erase(alert.labels);
  }
  resolved.clear();
  for (auto& [labels, alert] : by_labels) resolved.push_back(std::move(alert));
}

void MarkOutranked(std::vector<Alert>& alerts) {
  std::multimap<std::optional<Name>, const Alert*> firing;
  for (const Alert& alert : alerts) {
    if (alert.phase == AlertPhase::kFiring && !alert.unconfirmed)
      firing.emplace(alert.group, &alert);
  }
  for (Alert& alert : alerts) {
    const auto [first, last] = firing.equal_range(alert.group);
    alert.outranked = std::any_of(first, last, [&](const auto& entry) {
      const Alert& other = *entry.second;
      return other.severity > alert.severity &&
             ((other.kind == alert.kind && other.topic == alert.topic) ||
              other.explanation.summary == alert.explanation.summary);
    });
  }
}

}  // namespace lagwatch
