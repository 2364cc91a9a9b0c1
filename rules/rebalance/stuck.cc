#include "model/phrase.h"
#include "rules/rebalance/rebalance.h"

namespace lagwatch {

bool IsHalfDone(const GroupProgress& group) {
  if (group.group.state != GroupState::kStable || group.group.assignor != "cooperative-sticky")
    return false;
  return std::ranges::any_of(group.topics, [](const TopicProgress& topic) {
    return !topic.memory->abandoned &&
           std::ranges::any_of(topic.partitions, [](const PartitionProgress& partition) {
             return partition.owner == nullptr;
           });
  });
}

Finding DetectRebalanceStuck(const GroupProgress& group) {
  const MembershipState& state = group.memory.membership;
  const bool half_done = IsHalfDone(group);
  if (!IsRebalancing(group.group.state) && !half_done) return Finding::Clear();
  const Duration patience = group.cycle.WaitOf((*group.policy)[AlertKind::kRebalanceStuck], 2);
  if (state.rebalancing_for * 2 <= patience) return Finding::Unclear();

  std::vector<std::string> holding;
  for (const Member& member : group.group.members) {
    if (!member.target) continue;
    const bool keeps_too_much = std::ranges::any_of(member.assignment, [&](const auto& owned) {
      const TopicPartitions* wanted = FindNamed(*member.target, owned.name.view());
      return wanted == nullptr || !std::ranges::includes(wanted->partitions, owned.partitions);
    });
    if (keeps_too_much) holding.push_back(Describe(member));
  }
  std::optional<Duration> timeout;
  for (const TrackedMember& tracked : state.members) {
    timeout = std::max(timeout, tracked.member.poll_timeout);
  }
  const bool coordinator = CannotCommit(group.cycle.snapshot, group.group);
  std::string evidence = Say("It has been in {} with {}.", ToString(group.group.state),
                             CountOf(std::ssize(group.group.members), "member"));
  if (half_done)
    evidence += " Partitions that were to move have no owner, and the second round never comes.";
  if (!holding.empty()) evidence += Say(" It waits for {} to give up partitions.", ListOf(holding));
  if (timeout) evidence += Say(" Kafka waits for up to max.poll.interval.ms ({}).", *timeout);
  return {
      .condition = state.rebalancing_for >= patience ? Condition::kBad : Condition::kSuspect,
      .explanation = {
          .cause = coordinator ? "coordinator" : "busy_member",
          .summary =
              Say("{} has been in one rebalance for {}.", group.name(), state.rebalancing_for),
          .evidence = evidence,
          .advice = coordinator ? "Its partition of __consumer_offsets cannot be written. Look at "
                                  "the brokers."
                                : "Likely one member is busy or hung, and does not poll. Find it "
                                  "by a thread dump or its silent log, and restart it."}};
}

}  // namespace lagwatch
