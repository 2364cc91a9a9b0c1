#include "journal/migration.h"

namespace lagwatch {
namespace {

// Format 1 kept only an alert's latest cause.
void FillCauses(std::vector<AlertMemory>& alerts) {
  for (AlertMemory& memory : alerts) {
    Alert& alert = memory.alert;
    if (alert.fired_at && alert.causes.empty()) alert.causes = {alert.explanation.cause};
  }
}

}  // namespace

void MigrateFromFormat1(RuleState& state) {
  FillCauses(state.alerts);
  for (GroupMemory& group : state.groups) FillCauses(group.alerts);
}

}  // namespace lagwatch
