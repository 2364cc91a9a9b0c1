#include "collectors/snapshot_builder.h"

#include "model/phrase.h"

namespace lagwatch {
namespace {

struct Freshness {
  Time now;
  Duration period;

  bool operator()(std::optional<Time> at, int periods = 1) const {
    return at && now - *at <= (3 * periods * period) + (period / 2);
  }
};

Topic TopicOf(const KnownTopic& known, Freshness fresh, std::int64_t& unread) {
  Topic topic = known.topic;
  if (!fresh(known.config_at, kSweepPeriod)) topic.config.reset();
  if (!known.needed) return topic;
  std::vector<PartitionOffsets> offsets = known.offsets;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const auto expire = [&](std::optional<Reading>& reading, int periods) {
      if (reading && !fresh(reading->at, periods)) reading.reset();
    };
    expire(offsets[i].end, 1);
    expire(offsets[i].start, kBoundsPeriod);
    expire(offsets[i].stable, kBoundsPeriod);
    unread += !offsets[i].end && topic.layout[i].leader ? 1 : 0;
  }
  topic.offsets = SharedArray<PartitionOffsets>(std::move(offsets));
  return topic;
}

Group GroupOf(KnownGroup& known, Freshness fresh) {
  std::vector<GroupRecord> records = std::exchange(known.group.records, {});
  Group group = known.group;
  group.records = std::move(records);
  known.group.commit_records = 0;
  known.group.tailed = false;
  if (!fresh(group.described_at)) {
    group.described_at.reset();
    group.state = GroupState::kUnknown;
    group.members = {};
  }
  if (!fresh(group.commits_at)) {
    group.commits_at.reset();
    group.commits = {};
  }
  return group;
}

// Returns whether every broker answers.
bool NoteSilentBrokers(Cluster& cluster, Freshness fresh) {
  bool all = true;
  for (const Broker& broker : cluster.brokers) {
    const auto listed = cluster.listed_at.find(broker.id);
    if (listed != cluster.listed_at.end() && fresh(listed->second)) continue;
    all = false;
    // In an outage of the whole cluster, only an address that has never worked is worth naming.
    if (listed != cluster.listed_at.end() && !fresh(cluster.metadata_at)) continue;
    // A broker that is new to lagwatch gets as long to answer as any other.
    const auto asked = cluster.first_asked_at.find(broker.id);
    if (asked == cluster.first_asked_at.end() || fresh(asked->second)) continue;
    cluster.problems.Note(
        {.reason = "unreachable",
         .feature = "broker",
         .subject = Say("broker {}", std::to_string(broker.id)),
         .message =
             Say("Broker {} does not answer at {}:{}, the address that it advertises. If it is "
                 "up, check advertised.listeners and the network in between.",
                 std::to_string(broker.id), Printable(broker.host), std::to_string(broker.port)),
         .blinding = true},
        fresh.now);
  }
  return all;
}

}  // namespace

Snapshot BuildSnapshot(Cluster& cluster, Duration period) {
  const Freshness fresh = {.now = cluster.options.clock(), .period = period};
  Snapshot snapshot = {.at = fresh.now,
                       .cluster_id = cluster.id,
                       .groups_complete = cluster.groups_complete,
                       .unwatched = cluster.unwatched,
                       .offsets_retention = cluster.offsets_retention,
                       .group_session_timeout = cluster.group_session_timeout};
  std::int64_t unread = 0;
  const bool seen = fresh(cluster.metadata_at);
  if (seen) snapshot.brokers = cluster.brokers;
  if (seen && cluster.topics_complete) {
    snapshot.metadata_at = cluster.metadata_at;
    snapshot.topics.reserve(cluster.topics.size());
    for (const auto& [name, known] : cluster.topics) {
      if (!known.topic.layout.empty()) snapshot.topics.push_back(TopicOf(known, fresh, unread));
    }
  }

  std::int64_t denied = 0;
  std::int64_t unknown = 0;
  snapshot.groups.reserve(cluster.groups.size());
  for (auto& [name, known] : cluster.groups) {
    Group group = GroupOf(known, fresh);
    if (known.denied && !group.commits_at) {
      ++denied;
      continue;
    }
    // A group whose offsets partition is down has an alert that says so.
    const bool missing = !group.commits_at || !group.described_at;
    unknown += missing && !known.denied && !CannotCommit(snapshot, group) ? 1 : 0;
    snapshot.groups.push_back(std::move(group));
  }
  snapshot.unwatched.push_back({.reason = "denied", .count = denied});

  if (NoteSilentBrokers(cluster, fresh) && seen) {
    const auto note = [&](const char* feature, std::int64_t count, std::string_view what) {
      if (count == 0) return;
      cluster.problems.Note(
          {.reason = "failing",
           .feature = feature,
           .message = Say("Brokers answer, but not about {}.", CountOf(count, what)),
           .blinding = true},
          fresh.now);
    };
    note("offsets", unread, "partition");
    note("groups", unknown, "group");
  }
  snapshot.blind_spots = cluster.problems.Review(fresh.now, cluster.options.log);
  return snapshot;
}

}  // namespace lagwatch
