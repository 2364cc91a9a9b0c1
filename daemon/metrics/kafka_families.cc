// kafka_exporter's families, with its names and labels.
#include "daemon/http/url.h"
#include "daemon/metrics/page.h"

namespace lagwatch::metrics {
namespace {

using enum Metric;
using Figure = std::optional<std::int64_t>;

void WriteTopics(TextWriter& out, const Snapshot& snapshot, Detail detail) {
  out.Family(kTopicPartitions);
  for (const Topic& topic : snapshot.topics) {
    if (!topic.watched || !topic.exported) continue;
    out.Select({topic.name.view()});
    out.Sample(std::int64_t{std::ssize(topic.layout)});
  }
  if (!detail.partitions) return;
  const auto write = [&](Metric metric, auto figure) {
    out.Family(metric);
    for (const Topic& topic : snapshot.topics) {
      if (!topic.watched || !topic.exported) continue;
      out.Select({topic.name.view()});
      for (PartitionId id = 0; id < std::ssize(topic.layout); ++id) {
        const Figure value =
            figure(topic.layout[static_cast<std::size_t>(id)], OffsetsOf(topic, id));
        if (value) out.Sample(id, *value);
      }
    }
  };
  const auto offset = [](const std::optional<Reading>& reading) {
    return reading ? Figure(reading->offset) : Figure();
  };
  write(kPartitionCurrentOffset, [&](auto&, auto& offsets) { return offset(offsets.end); });
  write(kPartitionOldestOffset, [&](auto&, auto& offsets) { return offset(offsets.start); });
  write(kPartitionLeader, [](auto& layout, auto&) { return layout.leader; });
  write(kPartitionReplicas, [](auto& layout, auto&) { return std::ssize(layout.replicas); });
  write(kPartitionInSyncReplicas, [](auto& layout, auto&) { return std::ssize(layout.isr); });
  write(kPartitionLeaderIsPreferred, [](auto& layout, auto&) {
    return !layout.replicas.empty() && layout.leader == layout.replicas.front();
  });
  write(kPartitionUnderReplicated,
        [](auto& layout, auto&) { return layout.isr.size() < layout.replicas.size(); });
}

bool IsOwned(const GroupReport& group, const Name& topic, PartitionId partition) {
  return std::ranges::any_of(group.owners, [&](const Member& member) {
    const TopicPartitions* owned = FindNamed(member.assignment, topic.view());
    return owned != nullptr && std::ranges::binary_search(owned->partitions, partition);
  });
}

// One family of offsets or lags, by partition or summed.
void WriteCommits(TextWriter& out, const Publication& publication, Detail detail, Metric metric) {
  const bool lag = metric == kGroupLag || metric == kGroupLagSum;
  const bool summed = metric == kGroupLagSum || metric == kGroupCurrentOffsetSum;
  if (!summed && !detail.partitions) return;
  out.Family(metric);
  for (std::size_t i = 0; i < publication.snapshot.groups.size(); ++i) {
    const Group& group = publication.snapshot.groups[i];
    const GroupReport& report = publication.report.groups[i];
    const bool shares = KindOf(group).shares;
    if (!detail.Shows(report) || (shares && !lag)) continue;
    for (const TopicCommits& commits : group.commits) {
      const Topic* topic = FindNamed(publication.snapshot.topics, commits.name.view());
      if (topic == nullptr) continue;
      out.Select({group.name.view(), commits.name.view()});
      const GroupTopicReport* figures = FindNamed(report.topics, commits.name.view());
      const auto ends_then = figures != nullptr ? figures->ends_then : std::span<const Offset>();
      Figure sum;
      for (const Commit& commit : commits.partitions) {
        const Figure value = lag ? LagOf(group, *topic, commit, ends_then) : commit.offset;
        if (!value || (detail.assigned_only && !shares && !group.members.empty() &&
                       !IsOwned(report, commits.name, commit.partition))) {
          continue;
        }
        if (summed) {
          sum = sum.value_or(0) + *value;
        } else {
          out.Sample(commit.partition, *value);
        }
      }
      out.Sample(sum);
    }
  }
}

}  // namespace

void WriteKafkaFamilies(TextWriter& out, const Publication& publication, Detail detail) {
  const Snapshot& snapshot = publication.snapshot;
  if (publication.shard.index == 0 && !snapshot.brokers.empty()) {
    out.Family(kBrokers);
    out.Sample(std::int64_t{std::ssize(snapshot.brokers)});
    out.Family(kBrokerInfo);
    for (const Broker& broker : snapshot.brokers) {
      out.Select({std::to_string(broker.id),
                  ToString(http::HostPort{.host = broker.host,
                                          .port = static_cast<std::uint16_t>(broker.port)})});
      out.Sample(1);
    }
  }
  WriteTopics(out, snapshot, detail);
  out.Family(kGroupMembers);
  for (std::size_t i = 0; i < snapshot.groups.size(); ++i) {
    const Group& group = snapshot.groups[i];
    if (!KnowsMembers(group) || !detail.Shows(publication.report.groups[i])) continue;
    out.Select({group.name.view()});
    out.Sample(std::int64_t{std::ssize(group.members)});
  }
  for (const Metric metric :
       {kGroupCurrentOffset, kGroupCurrentOffsetSum, kGroupLag, kGroupLagSum}) {
    WriteCommits(out, publication, detail, metric);
  }
}

}  // namespace lagwatch::metrics
