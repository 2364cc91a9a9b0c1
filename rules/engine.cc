#include "rules/engine.h"

namespace lagwatch {

Report Evaluate(RuleState& state, const Snapshot& snapshot, const RuleOptions& /*options*/) {
  Report report{.at = snapshot.at, .watched_for = state.watched_for};
  for (const Group& group : snapshot.groups) report.groups.push_back({.name = group.name});
  for (const Topic& topic : snapshot.topics) report.topics.push_back({.name = topic.name});
  return report;
}

}  // namespace lagwatch
