// Every alert's text. It lets someone act without a dashboard or the manual, uses no term of ours,
// and starts its advice with the step that cannot lose data.
#pragma once

#include <vector>

#include "model/alert.h"
#include "rules/causes/cluster.h"
#include "rules/causes/decline.h"
#include "rules/causes/rebalances.h"
#include "rules/causes/standstill.h"
#include "rules/detectors/records.h"

namespace lagwatch {

// standstill.cc
Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const Standstill& standstill,
                    const StandstillCause& cause);
Explanation Explain(const GroupFacts& group, const Stop& stop);

// lag.cc
Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const Decline& decline,
                    const DeclineCause& cause);
Explanation Explain(const GroupFacts& group, const TopicFacts& topic,
                    const std::vector<const PartitionFacts*>& hot, const HotCause& cause);
Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const OverLimit& over);
// For an alert whose symptom is over, while the group has not recovered. It names no cause.
Explanation ExplainAftermath(const GroupFacts& group, const TopicFacts& topic);

// members.cc
Explanation Explain(const GroupFacts& group, const Loop& loop, Cause cause);
Explanation Explain(const GroupFacts& group, const EndlessRebalanceCause& cause);
Explanation Explain(const GroupFacts& group, const HungMembers& hung);
Explanation Explain(const GroupFacts& group, const IdleMembers& idle);
Explanation Explain(const Storm& storm, Cause cause);

// records.cc
Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const RetentionRisk& risk);
Explanation Explain(const GroupFacts& group, const Expiry& expiry);
Explanation ExplainLoss(const GroupFacts& group, const TopicFacts& topic,
                        const AffectedRecords& loss);
Explanation ExplainSkip(const GroupFacts& group, const TopicFacts& topic,
                        const AffectedRecords& skip);
Explanation ExplainRewind(const GroupFacts& group, const TopicFacts& topic,
                          const AffectedRecords& rewind);

// share.cc
Explanation Explain(const GroupFacts& group, const TopicFacts& topic, const Discards& discards,
                    Cause cause);

// cluster.cc
Explanation Explain(const TopicMemory& topic, const OpenTransaction& open);
Explanation Explain(const Cycle& cycle, const TopicMemory& topic, const DeadLetters& letters,
                    const DeadLettersCause& cause);
Explanation ExplainSilence(const TopicMemory& topic, const std::vector<Name>& readers);
Explanation Explain(const SickReplicas& sick, const UnderReplicatedCause& cause);
Explanation ExplainUnderMinIsr(const SickReplicas& sick);
Explanation ExplainOffline(const SickReplicas& sick);
Explanation Explain(const Cycle& cycle, const Blindness& blindness);

}  // namespace lagwatch
