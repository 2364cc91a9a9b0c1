// What the rules found: the figures of groups and topics.
#include "daemon/metrics/page.h"
#include "model/text.h"

namespace lagwatch::metrics {
namespace {

using enum Metric;

void WriteProblems(TextWriter& out, const Report& report) {
  out.Family(kPartitionProblem);
  for (const GroupReport& group : report.groups) {
    for (const GroupTopicReport& topic : group.topics) {
      for (const PartitionReport& partition : topic.partitions) {
        if (partition.problem == PartitionProblem::kNone) continue;
        out.Select({group.name.view(), topic.name.view(), std::to_string(partition.partition),
                    ToString(partition.problem)});
        out.Sample(1);
      }
    }
  }
}

// Counters of a group that has never been alive would all be zero, on a great many series.
bool HasLife(const GroupReport& report) { return report.verdict != Verdict::kDormant; }

void WriteGroups(TextWriter& out, const Publication& publication, Detail detail) {
  const auto each = [&](Metric metric, auto write) {
    out.Family(metric);
    for (std::size_t i = 0; i < publication.report.groups.size(); ++i) {
      const GroupReport& report = publication.report.groups[i];
      if (detail.Shows(report)) write(publication.snapshot.groups[i], report);
    }
  };
  each(kGroupState, [&](const Group& group, const GroupReport&) {
    if (!KnowsMembers(group)) return;
    out.Select({group.name.view(), ToString(group.state)});
    out.Sample(1);
  });
  each(kGroupInfo, [&](const Group& group, const GroupReport& report) {
    out.Select({group.name.view(), ToString(group.protocol), group.assignor,
                group.coordinator ? std::to_string(*group.coordinator) : "",
                ToString(report.expect), ToString(report.verdict)});
    out.Sample(1);
  });
  each(kGroupLabels, [&](const Group& group, const GroupReport& report) {
    if (report.labels) {
      Labels labels = *report.labels;
      labels.insert({{"consumergroup", std::string(group.name.view())},
                     {"kafka_cluster", publication.cluster_name}});
      for (auto& [name, value] : labels) value = RepairUtf8(value);
      out.Select(labels);
    } else {
      out.Select({group.name.view(), publication.cluster_name});
    }
    out.Sample(1);
  });
  each(kGroupAllClear, [&](const Group& group, const GroupReport& report) {
    out.Select({group.name.view(), publication.cluster_name});
    out.Sample(report.all_clear ? 1 : 0);
  });
  const auto write = [&](Metric metric, auto figure) {
    each(metric, [&](const Group& group, const GroupReport& report) {
      if (!HasLife(report)) return;
      out.Select({group.name.view()});
      out.Sample(figure(report));
    });
  };
  // A share group never rebalances, and the membership of a group that hides it is not zero.
  const auto count = [&](Metric metric, auto MembershipHistory::* total, bool of_rebalances) {
    each(metric, [&](const Group& group, const GroupReport& report) {
      if (!HasLife(report) || HidesMembers(group) || (of_rebalances && KindOf(group).shares))
        return;
      out.Select({group.name.view()});
      out.Sample(report.membership.*total);
    });
  };
  count(kStateTransitions, &MembershipHistory::state_transitions, false);
  count(kRebalances, &MembershipHistory::rebalances, true);
  count(kRebalancingSeconds, &MembershipHistory::rebalancing, true);
  count(kMemberDepartures, &MembershipHistory::departures, false);
  write(kIdleMembers, [](auto& group) { return group.idle_members; });
  write(kCommits, [](auto& group) { return group.commits; });
  write(kOffsetsExpiry, [&](auto& group) {
    const std::optional<Time>& at = group.offsets_expire_at;
    return at ? std::optional(UnixSeconds(*at + publication.wall_offset)) : std::nullopt;
  });
}

void WriteGroupTopics(TextWriter& out, const Report& report, Detail detail) {
  const auto write = [&](Metric metric, auto figure) {
    out.Family(metric);
    for (const GroupReport& group : report.groups) {
      if (!detail.Shows(group) || (metric != kLagSeconds && !HasLife(group))) continue;
      for (const GroupTopicReport& topic : group.topics) {
        const auto value = std::optional(figure(topic));
        if (!value) continue;
        out.Select({group.name.view(), topic.name.view()});
        out.Sample(value);
      }
    }
  };
  write(kLagSeconds, [](auto& topic) {
    return topic.age && !topic.age->lower_bound ? std::optional(topic.age->value) : std::nullopt;
  });
  write(kDelaySeconds, [](auto& topic) {
    return topic.lateness ? std::optional(topic.lateness->delay) : std::nullopt;
  });
  write(kScalableDelaySeconds, [](auto& topic) {
    return topic.lateness ? std::optional(topic.lateness->scalable) : std::nullopt;
  });
  write(kCatchUpSeconds, [](auto& topic) { return topic.catch_up; });
  write(kMembersNeeded, [](auto& topic) { return topic.members_needed; });
  write(kCommitAgeSeconds, [](auto& topic) { return topic.commit_age; });
  write(kStuckSeconds, [](auto& topic) { return topic.stuck_for; });
  write(kRetentionHeadroomSeconds, [](auto& topic) { return topic.retention_headroom; });
  write(kLostRecords, [](auto& topic) { return topic.lost_records; });
  write(kSkippedRecords, [](auto& topic) { return topic.skipped_records; });
  write(kRewoundRecords, [](auto& topic) { return topic.rewound_records; });
  write(kRedeliveries, [](auto& topic) { return topic.redeliveries; });
  write(kDiscardedRecords, [](auto& topic) { return topic.discarded_records; });
}

void WriteTopics(TextWriter& out, const Publication& publication, Detail detail) {
  using Figure = std::optional<std::int64_t>;
  const auto write = [&](Metric metric, auto figure) {
    out.Family(metric);
    for (std::size_t i = 0; i < publication.report.topics.size(); ++i) {
      const Topic& topic = publication.snapshot.topics[i];
      if (!topic.watched || !topic.exported) continue;
      out.Select({topic.name.view()});
      out.Sample(Figure(figure(topic, publication.report.topics[i])));
    }
  };
  write(kMinInsyncReplicas, [](auto& topic, auto&) {
    return topic.config ? topic.config->min_insync_replicas : std::nullopt;
  });
  write(kIsrShrinks, [](auto&, auto& report) { return report.isr_shrinks; });
  if (detail.partitions) return;
  write(kTopicRecords, [](const Topic& topic, auto&) {
    std::int64_t sum = 0;
    for (const PartitionOffsets& offsets : topic.offsets) {
      if (!offsets.end) return Figure();
      sum += offsets.end->offset;
    }
    return Figure(sum);
  });
  write(kTopicUnderReplicated, [](const Topic& topic, auto&) {
    return std::ranges::count_if(
        topic.layout, [](auto& layout) { return layout.isr.size() < layout.replicas.size(); });
  });
}

}  // namespace

void WriteVerdictFamilies(TextWriter& out, const Publication& publication, Detail detail) {
  WriteAlertFamilies(out, publication);
  WriteProblems(out, publication.report);
  WriteGroups(out, publication, detail);
  WriteGroupTopics(out, publication.report, detail);
  WriteTopics(out, publication, detail);
}

}  // namespace lagwatch::metrics
