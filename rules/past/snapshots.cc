#include "rules/past/snapshots.h"

#include <ranges>
#include <set>

namespace lagwatch {
namespace {

std::set<Name> TopicsOf(const Group& group, const GroupPast& past) {
  std::set<Name> names;
  const auto add = [&](const auto& members) {
    for (const Member& member : members) {
      for (const TopicPartitions& topic : member.assignment) names.insert(topic.name);
    }
  };
  for (const TopicCommits& topic : group.commits) names.insert(topic.name);
  add(group.members);
  for (const GroupRecord& record : past.records) add(record.members);
  return names;
}

// The tail may tell, in the present snapshot, of the last records of the past.
bool IsToldAgain(GroupRecord record, const Group& present, const Cycle& cycle) {
  return std::ranges::any_of(present.records, [&](const GroupRecord& told) {
    if (abs(told.at - record.at) > cycle.Of(kLongestPollGap)) return false;
    const Time own = std::exchange(record.at, told.at);
    const bool same = record == told;
    record.at = own;
    return same;
  });
}

template <typename Items>
const auto* FindPartition(const Items& items, PartitionId id) {
  const auto at =
      std::ranges::partition_point(items, [&](auto& one) { return one.partition < id; });
  return at != items.end() && at->partition == id ? &*at : nullptr;
}

// By how little the commit has trailed the end where both are known for sure, up to just past what
// markers explain. An estimate that had it at the very end would make a marker look like a record.
Offset LeastLagOf(std::span<const PastEnd> asked, std::span<const Reading> commits, Offset present,
                  const Reading& end) {
  Offset least = kMostMarkers + 1;
  const auto note = [&](Offset lag) { least = lag >= 0 ? std::min(least, lag) : least; };
  note(end.offset - present);
  for (const PastEnd& then : asked) {
    const auto next = std::ranges::upper_bound(commits, then.at, {}, &Reading::at);
    if (commits.empty()) note(then.offset - present);
    if (next != commits.begin()) note(then.offset - next[-1].offset);
  }
  return least;
}

// No past tells whether a partition has transactions. One offset that came with the last commit, or
// soon after it, may be a marker.
bool MayRestAtMarker(const Cycle& cycle, const Reading& commit, const PastEnds& ends) {
  return ends.last() == commit.offset + 1 &&
         ends.WrittenAt(commit.offset) < commit.at + cycle.Of(kLateMargin);
}

}  // namespace

PastSnapshots::PastSnapshots(const Cycle& cycle, const Group& group, const GroupPast& past,
                             Beginning beginning, Duration step, Time until)
    : present_(group),
      step_(step),
      until_(until),
      next_(until - ((until - beginning.at + step - Duration(1)) / step * step)),
      members_(std::move(beginning.members)),
      snapshot_{.groups = {{.name = group.name,
                            .protocol = group.protocol,
                            .members = SharedArray<Member>(members_),
                            .tailed = true}},
                .offsets_retention = cycle.snapshot.offsets_retention,
                .group_session_timeout = cycle.snapshot.group_session_timeout,
                .tail = TailState::kUp} {
  for (const GroupRecord& record : past.records | std::views::reverse) {
    if (!IsToldAgain(record, group, cycle)) records_.push_back(record);
  }
  for (const Name& name : TopicsOf(group, past)) {
    const Topic* topic = FindNamed(cycle.snapshot.topics, name.view());
    if (topic == nullptr || !topic->watched) continue;
    partitions_.push_back(PartitionsOf(cycle, *topic, past, FindNamed(group.commits, name.view())));
    snapshot_.topics.push_back({.name = name, .config = topic->config});
  }
}

std::vector<PastSnapshots::Partition> PastSnapshots::PartitionsOf(
    const Cycle& cycle, const Topic& topic, const GroupPast& past,
    const TopicCommits* commits) const {
  const TopicMemory& log = *FindNamed(cycle.state.topics, topic.name.view());
  const LogPast* log_past = FindNamed(cycle.snapshot.look_back.logs, topic.name.view());
  const TopicPast* topic_past = FindNamed(past.topics, topic.name.view());
  std::vector<Partition> partitions(log.partitions.size());
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const auto id = static_cast<PartitionId>(i);
    Partition& partition = partitions[i];
    const Commit* commit = commits != nullptr ? FindPartition(commits->partitions, id) : nullptr;
    const PartitionPast* own = commit != nullptr && topic_past != nullptr
                                   ? FindPartition(topic_past->partitions, id)
                                   : nullptr;
    if (commit != nullptr) partition.present = commit->offset;
    if (own != nullptr) partition.commits = own->commits;
    partition.recorded = own != nullptr;
    partition.held_at = log.partitions[i].held_at;
    const std::vector<Reading>& seen = log.partitions[i].ends;
    if (seen.empty()) continue;
    const std::span<const PastEnd> asked = TrustedEndsOf(log_past, id, own);
    if (commit != nullptr) {
      partition.least_lag = LeastLagOf(asked, partition.commits, commit->offset, seen.back());
    }
    if (!asked.empty() && !past.steady_since) {
      partition.ends.emplace(asked, seen, step_);
    } else if (past.steady_since) {
      partition.ends = PastEnds::Following(partition.commits, seen.back());
    }
    if (own != nullptr && partition.ends &&
        MayRestAtMarker(cycle, own->commits.back(), *partition.ends)) {
      partition.least_lag = 1;
    }
  }
  return partitions;
}

void PastSnapshots::FillTopics() {
  const Time now = snapshot_.at;
  std::vector<TopicCommits> all;
  for (std::size_t t = 0; t < partitions_.size(); ++t) {
    std::vector<PartitionOffsets> offsets(partitions_[t].size());
    std::vector<Commit> commits;
    commits.reserve(offsets.size());
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      Partition& partition = partitions_[t][i];
      while (!partition.commits.empty() && partition.commits.front().at <= now) {
        partition.commit = partition.commits.front();
        partition.commits = partition.commits.subspan(1);
      }
      const Offset commit =
          partition.commit ? partition.commit->offset : partition.present.value_or(0);
      if (partition.present) {
        commits.push_back({.partition = static_cast<PartitionId>(i),
                           .offset = commit,
                           .committed_at = partition.commit ? std::optional(partition.commit->at)
                                                            : std::nullopt});
      }
      if (!partition.ends || (partition.recorded && !partition.commit)) continue;
      // A commit is never older than the record before it.
      const Offset last = partition.ends->last();
      Reading end = partition.ends->At(now);
      if (!partition.recorded && end.offset < std::min(commit, last)) continue;
      // With no commit, the first end stands for where the group began. One that is only a lower
      // bound would make a burst from before the group look like records that it has not read.
      if (!partition.present && partition.end.at == Time{} && end.at < now) continue;
      const Offset least = std::min(commit + partition.least_lag, last);
      if (least > std::max(end.offset, partition.end.offset)) end = {.offset = least, .at = now};
      partition.end = {.offset = std::max(end.offset, partition.end.offset),
                       .at = std::max(end.at, partition.end.at)};
      offsets[i].end = partition.end;
      // A transaction that is open now has been since its first record.
      if (partition.held_at) {
        offsets[i].stable = {.offset = std::min(partition.end.offset, *partition.held_at),
                             .at = now};
      }
    }
    snapshot_.topics[t].offsets = SharedArray(std::move(offsets));
    if (commits.empty()) continue;
    all.push_back(
        {.name = snapshot_.topics[t].name, .partitions = SharedArray(std::move(commits))});
  }
  snapshot_.groups.front().commits = SharedArray(std::move(all));
}

void PastSnapshots::FillMembers() {
  Group& group = snapshot_.groups.front();
  group.records.clear();
  while (!records_.empty() && (records_.back().at <= snapshot_.at || snapshot_.at == until_)) {
    ApplyRecord(records_.back(), members_);
    group.records.push_back(std::move(records_.back()));
    records_.pop_back();
  }
  if (!group.records.empty()) group.members.Assign(members_);
  group.state = members_.empty() ? GroupState::kEmpty : GroupState::kStable;
  if (HidesMembers(present_)) group.state = GroupState::kUnknown;
  if (rebalancing_from_ && snapshot_.at >= *rebalancing_from_) group.state = present_.state;
  group.assignor = members_.empty() ? "" : present_.assignor;
}

void PastSnapshots::Answer(std::span<const AgeQuery> queries) {
  snapshot_.ages.clear();
  for (const AgeQuery& query : queries) {
    const auto topic = FindNamed(snapshot_.topics, query.topic.view()) - snapshot_.topics.data();
    const std::optional<PastEnds>& ends =
        partitions_[static_cast<std::size_t>(topic)][static_cast<std::size_t>(query.partition)]
            .ends;
    if (const std::optional<Time> written = ends->WrittenAt(query.offset)) {
      snapshot_.ages.push_back({.topic = query.topic,
                                .partition = query.partition,
                                .offset = query.offset,
                                .asked_at = snapshot_.at,
                                .written_at = *written});
    }
  }
}

const Snapshot* PastSnapshots::Next(std::span<const AgeQuery> queries) {
  if (next_ > until_) return nullptr;
  Answer(queries);
  Group& group = snapshot_.groups.front();
  snapshot_.metadata_at = group.described_at = group.commits_at = snapshot_.at = next_;
  next_ += step_;
  FillTopics();
  FillMembers();
  return &snapshot_;
}

}  // namespace lagwatch
