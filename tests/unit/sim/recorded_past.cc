#include "tests/unit/sim/recorded_past.h"

#include <ranges>
#include <set>

namespace lagwatch {

namespace {

// No tail has seen the birth of a group that is at work in its first snapshot.
std::vector<GroupRecord> BirthOf(const Group& group) {
  using enum GroupRecord::Kind;
  const Time at = *group.described_at - std::chrono::seconds(5);
  if (!KindOf(group).has_epochs) {
    return {{.kind = kGeneration, .at = at, .generation = 1, .members = group.members.Copy()}};
  }
  std::vector<GroupRecord> records = {{.kind = kEpoch, .at = at, .generation = 1}};
  for (const Member& member : group.members) {
    for (const auto kind : {kMemberUpdated, kMemberAssigned})
      records.push_back({.kind = kind, .at = at, .members = {member}});
  }
  return records;
}

}  // namespace

RecordedPast::RecordedPast(std::span<const Snapshot> snapshots, Time ancient) {
  std::map<Name, const Group*> last;
  for (const Snapshot& snapshot : snapshots) {
    for (const Group& group : snapshot.groups) {
      Add(group, last[group.name]);
      if (group.commits_at) last[group.name] = &group;
    }
    for (const Topic& topic : snapshot.topics) {
      for (PartitionId id = 0; id < std::ssize(topic.offsets); ++id) {
        const std::optional<Reading>& end = OffsetsOf(topic, id).end;
        std::vector<Reading>& ends = ends_[{topic.name, id}];
        if (end &&
            (ends.empty() || (end->at > ends.back().at && end->offset >= ends.back().offset)))
          ends.push_back(*end);
      }
    }
  }
  std::ranges::stable_sort(entries_, {}, &Entry::at);
  for (Entry& entry : entries_) {
    entry.offset = size_++;
    if (entry.at < ancient) entry.at -= std::chrono::weeks(1);
  }
}

void RecordedPast::Add(const Group& group, const Group* before) {
  const bool unborn = before == nullptr && !group.members.empty() && group.records.empty();
  for (const GroupRecord& record : unborn ? BirthOf(group) : group.records) {
    entries_.push_back({.at = record.at, .group = group.name, .content = record});
  }
  for (const TopicCommits& topic : group.commits) {
    const TopicCommits* old =
        before != nullptr ? FindNamed(before->commits, topic.name.view()) : nullptr;
    for (const Commit& commit : topic.partitions) {
      if (old != nullptr && std::ranges::count(old->partitions, commit) > 0) continue;
      entries_.push_back(
          {.at = commit.committed_at.value_or(*group.commits_at),
           .group = group.name,
           .topic = topic.name,
           .content = CommitRecord{topic.name.view(), commit.partition, commit.offset}});
    }
  }
}

void RecordedPast::CompactBefore(Time time) {
  std::set<std::tuple<Name, Name, PartitionId>> keys;
  std::vector<Entry> kept;
  for (Entry& entry : entries_ | std::views::reverse) {
    const auto* commit = std::get_if<CommitRecord>(&entry.content);
    const bool keyed = commit != nullptr ||
                       std::get<GroupRecord>(entry.content).kind == GroupRecord::Kind::kGeneration;
    if (entry.at >= time || !keyed ||
        keys.emplace(entry.group, entry.topic, commit != nullptr ? commit->partition : 0).second) {
      kept.push_back(std::move(entry));
    }
  }
  entries_.assign(kept.rbegin(), kept.rend());
}

Offset RecordedPast::OffsetAt(Time time) const {
  const auto next = std::ranges::lower_bound(entries_, time, {}, &Entry::at);
  return next == entries_.end() ? size_ : next->offset;
}

Topic RecordedPast::OffsetsTopic() const {
  return {.name = Name(kOffsetsTopic),
          .watched = false,
          .layout = {PartitionLayout{.leader = 1}},
          .offsets = {PartitionOffsets{.end = Reading{.offset = OffsetAt(now_), .at = now_}}}};
}

std::optional<Time> RecordedPast::WrittenAt(const Name& topic, PartitionId partition,
                                            Offset offset) const {
  const std::vector<Reading>& ends = ends_.at({topic, partition});
  const auto next = std::ranges::upper_bound(ends, offset, {}, &Reading::offset);
  if (next == ends.end()) return std::nullopt;
  if (next == ends.begin()) return next->at;
  const Reading& before = next[-1];
  const double share = (static_cast<double>(offset - before.offset) + 0.5) /
                       static_cast<double>(next->offset - before.offset);
  return before.at + Scaled(next->at - before.at, share);
}

std::vector<std::optional<PastEnd>> RecordedPast::EndsAt(std::span<const EndQuestion> questions) {
  std::vector<std::optional<PastEnd>> answers;
  for (const auto& [topic, partition, at] : questions) {
    PastEnd& end = answers.emplace_back().emplace(PastEnd{.partition = partition, .at = at});
    if (topic->name.view() == kOffsetsTopic) {
      end.offset = OffsetAt(finds_by_time ? at - clock_error : now_);
      if (end.offset < OffsetAt(now_)) end.next_at = at;
      continue;
    }
    const Offset present = OffsetsOf(*topic, partition).end->offset;
    const auto offsets = std::views::iota(Offset{0}, present);
    const auto first = std::ranges::partition_point(
        offsets, [&](Offset offset) { return WrittenAt(topic->name, partition, offset) < at; });
    end.offset = first == offsets.end() ? present : *first;
    if (end.offset < present) end.next_at = WrittenAt(topic->name, partition, end.offset);
  }
  return answers;
}

Offset RecordedPast::Read(PartitionId /*partition*/, Offset from, std::optional<Offset> to,
                          const Visitor& visitor) {
  if (denied) throw ReadDenied();
  const Offset end = to.value_or(OffsetAt(now_));
  for (auto entry = std::ranges::lower_bound(entries_, from, {}, &Entry::offset);
       entry != entries_.end() && entry->offset < end; ++entry) {
    PastRecord record = {
        .offset = entry->offset, .at = entry->at + clock_error, .bytes = record_bytes};
    if (visitor.wants(entry->group.view())) {
      record.group = entry->group.view();
      record.content = entry->content;
    }
    visitor.take(record);
  }
  return end;
}

}  // namespace lagwatch
