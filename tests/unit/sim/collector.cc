#include "tests/unit/sim/collector.h"

#include <tuple>

namespace lagwatch {
namespace {

constexpr int kBoundsPeriod = 6;
constexpr double kFreshPeriods = 3.5;

template <typename Item>
Item& FindOrAdd(std::vector<Item>& items, const Name& name) {
  const auto at = std::ranges::lower_bound(items, name, {}, &Item::name);
  return at != items.end() && at->name == name ? *at : *items.insert(at, Item{.name = name});
}

SharedArray<PartitionLayout> LayoutOf(const SimTopic& topic, std::optional<BrokerId> leader) {
  const PartitionLayout each = {.leader = leader, .replicas = {1, 2, 3}, .isr = {1, 2, 3}};
  return SharedArray(std::vector(topic.partitions.size(), each));
}

void ReadCommits(const SimGroup& group, std::optional<Time> tail_since,
                 SharedArray<TopicCommits>& known) {
  std::vector<TopicCommits> all = known.Copy();
  for (std::size_t topic = 0; topic < group.topics.size(); ++topic) {
    std::vector<Commit> commits;
    commits.reserve(group.topics[topic]->partitions.size());
    for (const SimGroup::Cursor& cursor : group.cursors) {
      if (cursor.topic != topic || !cursor.committed) continue;
      const bool seen =
          tail_since && !KindOf(group.spec.protocol).shares && cursor.committed_at > tail_since;
      commits.push_back({.partition = cursor.partition,
                         .offset = *cursor.committed,
                         .committed_at = seen ? cursor.committed_at : std::nullopt});
    }
    // A share group has a state on each of its topics from the start.
    if (commits.empty() && !KindOf(group.spec.protocol).shares) continue;
    FindOrAdd(all, group.topics[topic]->name).partitions.Assign(std::move(commits));
  }
  known.Assign(std::move(all));
}

std::vector<RecordAge> Answer(const std::deque<SimTopic>& topics, const Report& last) {
  std::vector<RecordAge> ages;
  for (const AgeQuery& query : last.wanted.ages) {
    const SimPartition& log = std::ranges::find(topics, query.topic, &SimTopic::name)
                                  ->partitions.at(static_cast<std::size_t>(query.partition));
    const Offset offset = std::max(query.offset, log.start);
    if (offset >= log.end()) continue;
    ages.push_back({.topic = query.topic,
                    .partition = query.partition,
                    .offset = query.offset,
                    .asked_at = last.at,
                    .written_at = log.WrittenAt(offset)});
  }
  std::ranges::sort(ages, {},
                    [](const RecordAge& age) { return std::tie(age.topic, age.partition); });
  return ages;
}

}  // namespace

void SimCollector::ReadTopic(const SimTopic& topic, const Wanted& wanted, Time now) {
  Topic& known = FindOrAdd(snapshot_.topics, topic.name);
  if (known.layout.size() != topic.partitions.size() || !known.layout[0].leader ||
      known.id != topic.id) {
    known = {.name = topic.name, .id = topic.id, .layout = LayoutOf(topic, 1)};
  }
  known.config = {.min_insync_replicas = 2, .retention = topic.spec.retention};
  const bool bounds = cycles_ % kBoundsPeriod == 0 || known.offsets.empty();
  const TopicPartitions* urgent = FindNamed(wanted.log_starts, topic.name.view());
  std::vector<PartitionOffsets> all = known.offsets.Copy();
  all.resize(topic.partitions.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const SimPartition& log = topic.partitions[i];
    PartitionOffsets& offsets = all[i];
    if (bounds || (urgent != nullptr &&
                   std::ranges::binary_search(urgent->partitions, static_cast<PartitionId>(i)))) {
      offsets.start = {.offset = log.start, .at = now};
    }
    // A transaction that was open when it was last asked for is followed in every cycle.
    if (bounds ||
        (offsets.stable->at == offsets.end->at && offsets.stable->offset < offsets.end->offset)) {
      offsets.stable = {.offset = log.stable(), .at = now};
    }
    offsets.end = {.offset = log.end(), .at = now};
  }
  known.offsets = SharedArray(std::move(all));
}

void SimCollector::ReadGroup(SimGroup& group, const PollConditions& poll) {
  Group& known = FindOrAdd(snapshot_.groups, group.name);
  known.protocol = group.spec.protocol;
  known.coordinator = group.coordinator;
  known.described_at = poll.now;
  known.state = group.state();
  known.members = group.Describe();
  known.assignor = known.members.empty() ? std::string_view() : group.spec.assignor;
  if (!poll.late_commits || !known.commits_at) ReadCommits(group, tail_since_, known.commits);
  known.commits_at = poll.now;
  known.tailed = snapshot_.tail == TailState::kUp;
  known.records = group.TakeRecords();
  known.commit_records = group.TakeCommitCount();
  known.deliveries = group.TakeDeliveries();
  if (known.tailed) return;
  if (KindOf(known).only_logged && !poll.tailed) {
    known.state = GroupState::kUnknown;
    known.members = {};
  }
  known.records.clear();
  known.commit_records = 0;
}

void SimCollector::ReadNothing(const std::deque<SimTopic>& topics, const PollConditions& poll) {
  const bool fresh = read_at_ && poll.now - *read_at_ <= Scaled(poll.interval, kFreshPeriods);
  const bool starting = poll.kafka == KafkaState::kStarting;
  snapshot_.groups_complete = false;
  snapshot_.ages.clear();
  for (Group& group : snapshot_.groups) {
    group.tailed = false;
    group.records.clear();
    group.commit_records = 0;
    group.deliveries.clear();
    if (!fresh) group = {.name = group.name, .protocol = group.protocol};
  }
  if (fresh) return;
  snapshot_.topics.clear();
  snapshot_.blind_spots.clear();
  if (starting) {
    snapshot_.metadata_at = poll.now;
    snapshot_.brokers = {{.id = 1}, {.id = 2}, {.id = 3}};
    for (const SimTopic& topic : topics) {
      FindOrAdd(snapshot_.topics, topic.name) = {
          .name = topic.name, .id = topic.id, .layout = LayoutOf(topic, std::nullopt)};
    }
    return;
  }
  snapshot_.metadata_at.reset();
  snapshot_.brokers.clear();
  snapshot_.blind_spots.push_back({.reason = "unreachable",
                                   .feature = "metadata",
                                   .message = "No broker answers.",
                                   .blinding = true});
}

const Snapshot& SimCollector::Collect(const std::deque<SimTopic>& topics,
                                      std::deque<SimGroup>& groups, const Report& last,
                                      const PollConditions& poll) {
  snapshot_.at = poll.now;
  snapshot_.cluster_id = "sim";
  snapshot_.offsets_retention = 168h;
  snapshot_.group_session_timeout = 45s;
  // The tail starts at the end of the offsets topic, so it covers nothing in its first cycle.
  if (!poll.tailed || poll.kafka != KafkaState::kUp) tail_since_.reset();
  snapshot_.tail = tail_since_ ? TailState::kUp : TailState::kStarting;
  if (!poll.tailed) snapshot_.tail = TailState::kOff;
  if (poll.kafka != KafkaState::kUp) {
    ReadNothing(topics, poll);
    return snapshot_;
  }
  if (poll.tailed && !tail_since_) tail_since_ = poll.now;

  read_at_ = snapshot_.metadata_at = poll.now;
  if (snapshot_.brokers.empty()) snapshot_.brokers = {{.id = 1}, {.id = 2}, {.id = 3}};
  snapshot_.groups_complete = true;
  snapshot_.blind_spots.clear();
  for (const SimTopic& topic : topics) ReadTopic(topic, last.wanted, poll.now);
  for (SimGroup& group : groups) ReadGroup(group, poll);
  snapshot_.ages = Answer(topics, last);
  ++cycles_;
  return snapshot_;
}

}  // namespace lagwatch
