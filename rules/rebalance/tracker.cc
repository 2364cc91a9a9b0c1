#include "rules/rebalance/rebalance.h"

namespace lagwatch {

void TrackMembership(MembershipState& state, const RebalanceContext& context) {
  for (const GroupRecord& record : context.group.records) {
    if (record.kind != GroupRecord::Kind::kGeneration) continue;
    state.history.rebalances += record.generation - state.history.generation.value_or(0) > 0;
    state.history.generation = record.generation;
  }
}

Finding DetectRebalanceLoop(const MembershipState&, const RebalanceContext&) { return {}; }

Finding DetectRebalanceStuck(const MembershipState&, const RebalanceContext&) { return {}; }

Storm DetectRebalanceStorm(std::span<const GroupMembership>, const Snapshot&, const RuleOptions&,
                           const Policy&) {
  return {};
}

}  // namespace lagwatch
