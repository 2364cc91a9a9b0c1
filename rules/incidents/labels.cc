#include "rules/incidents/labels.h"

#include "model/text.h"

namespace lagwatch {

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

}  // namespace lagwatch
