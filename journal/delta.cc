#include "journal/delta.h"

#include <array>

#include "journal/journal.h"

namespace lagwatch {
namespace {

enum Mark : std::int64_t { kAbsent, kSame, kNew };

constexpr std::array kReadings = {&PartitionOffsets::start, &PartitionOffsets::end,
                                  &PartitionOffsets::stable};

// Wraps around, so that damaged input is not undefined behaviour.
std::int64_t Plus(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

Topic ShapeOf(Topic topic) {
  topic.offsets = {};
  return topic;
}

Group ShapeOf(Group group) {
  group.described_at = group.commits_at = std::nullopt;
  group.commit_records = 0;
  group.commits = {};
  return group;
}

template <typename Item>
const Item& Before(const auto& items, const Name& name) {
  static const Item kNone;
  const Item* found = FindNamed(items, name.view());
  return found != nullptr ? *found : kNone;
}

bool SamePartitions(const TopicCommits& a, const TopicCommits& b) {
  return a.name == b.name && (a.partitions.SameAs(b.partitions) ||
                              std::ranges::equal(a.partitions, b.partitions, {}, &Commit::partition,
                                                 &Commit::partition));
}

// The commit of the same partition in `before`, if it is in the same place.
Commit BaseOf(const TopicCommits& before, std::size_t index, PartitionId partition) {
  const bool there =
      index < before.partitions.size() && before.partitions[index].partition == partition;
  return there ? before.partitions[index] : Commit{.partition = partition};
}

class Subtractor {
 public:
  explicit Subtractor(SnapshotDelta& delta) : delta_(delta) {}

  void Put(const Topic& topic, const Topic& before) {
    delta_.marks.push_back(std::ssize(topic.offsets));
    for (const auto field : kReadings) {
      for (std::size_t i = 0; i < topic.offsets.size(); ++i) {
        const std::optional<Reading>& now = topic.offsets[i].*field;
        const std::optional<Reading>& old = OffsetsOf(before, static_cast<PartitionId>(i)).*field;
        if (!PutMark(now, old)) continue;
        PutTime(now->at);
        delta_.offsets.push_back(now->offset - (old ? old->offset : 0));
      }
    }
  }

  void Put(const Group& group, const Group& before) {
    if (PutMark(group.described_at, before.described_at)) PutTime(*group.described_at);
    if (PutMark(group.commits_at, before.commits_at)) PutTime(*group.commits_at);
    delta_.marks.push_back(group.commit_records);
    for (const TopicCommits& topic : group.commits) {
      const auto& old = Before<TopicCommits>(before.commits, topic.name);
      delta_.marks.push_back(topic == old ? kSame : kNew);
      if (delta_.marks.back() == kSame) continue;
      for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
        const Commit& commit = topic.partitions[i];
        const Commit base = BaseOf(old, i, commit.partition);
        delta_.offsets.push_back(commit.offset - base.offset);
        if (PutMark(commit.committed_at, base.committed_at)) PutTime(*commit.committed_at);
      }
    }
  }

 private:
  // Whether the value has to follow.
  template <typename T>
  bool PutMark(const std::optional<T>& now, const std::optional<T>& before) {
    const Mark present = now == before ? kSame : kNew;
    return delta_.marks.emplace_back(now ? present : kAbsent) == kNew;
  }

  void PutTime(Time time) { delta_.times.push_back((time - std::exchange(last_, time)).count()); }

  SnapshotDelta& delta_;
  Time last_ = delta_.head.at;
};

class Adder {
 public:
  explicit Adder(const SnapshotDelta& delta) : delta_(delta) {}

  void Fill(Topic& topic, const Topic& before) {
    const auto count = static_cast<std::size_t>(Next(delta_.marks, mark_));
    if (count > delta_.marks.size() - mark_) throw JournalError("a record is cut short");
    std::vector<PartitionOffsets> offsets(count);
    for (const auto field : kReadings) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::optional<Reading>& old = OffsetsOf(before, static_cast<PartitionId>(i)).*field;
        offsets[i].*field = Take(old, [&] {
          const Time at = NextTime();
          return Reading{.offset = NextOffset(old ? old->offset : 0), .at = at};
        });
      }
    }
    topic.offsets = SharedArray<PartitionOffsets>(std::move(offsets));
  }

  void Fill(Group& group, const Group& before) {
    const auto time = [&] { return NextTime(); };
    group.described_at = Take(before.described_at, time);
    group.commits_at = Take(before.commits_at, time);
    group.commit_records = static_cast<std::uint32_t>(Next(delta_.marks, mark_));
    std::vector<TopicCommits> topics = group.commits.Copy();
    for (TopicCommits& topic : topics) {
      const auto& old = Before<TopicCommits>(before.commits, topic.name);
      if (Next(delta_.marks, mark_) == kSame) {
        topic.partitions = old.partitions;
        continue;
      }
      std::vector<Commit> commits = topic.partitions.Copy();
      for (std::size_t i = 0; i < commits.size(); ++i) {
        const Commit base = BaseOf(old, i, commits[i].partition);
        commits[i].offset = NextOffset(base.offset);
        commits[i].committed_at = Take(base.committed_at, time);
      }
      topic.partitions = SharedArray<Commit>(std::move(commits));
    }
    group.commits.Assign(std::move(topics));
  }

 private:
  static std::int64_t Next(const std::vector<std::int64_t>& column, std::size_t& at) {
    if (at == column.size()) throw JournalError("a record is cut short");
    return column[at++];
  }

  template <typename T, typename ReadNew>
  std::optional<T> Take(const std::optional<T>& before, ReadNew read) {
    const std::int64_t mark = Next(delta_.marks, mark_);
    if (mark == kNew) return read();
    return mark == kSame ? before : std::nullopt;
  }

  Time NextTime() { return Time(Duration(last_ = Plus(last_, Next(delta_.times, time_)))); }
  Offset NextOffset(Offset base) { return Plus(base, Next(delta_.offsets, offset_)); }

  const SnapshotDelta& delta_;
  std::int64_t last_ = delta_.head.at.time_since_epoch().count();
  std::size_t mark_ = 0;
  std::size_t time_ = 0;
  std::size_t offset_ = 0;
};

template <typename Item>
std::vector<Name> GoneFrom(const std::vector<Item>& before, const std::vector<Item>& now) {
  std::vector<Name> gone;
  for (const Item& item : before) {
    if (FindNamed(now, item.name.view()) == nullptr) gone.push_back(item.name);
  }
  return gone;
}

template <typename Item>
std::vector<Item> Merge(const std::vector<Item>& changed, const std::vector<Item>& before,
                        const std::vector<Name>& gone) {
  const auto ordered = [](const Item& a, const Item& b) { return a.name < b.name; };
  std::vector<Item> items;
  items.reserve(std::max(changed.size(), before.size()));
  std::ranges::set_union(changed, before, std::back_inserter(items), ordered);
  std::erase_if(items,
                [&](const Item& item) { return std::ranges::binary_search(gone, item.name); });
  return items;
}

// The group's shape, with the partitions that it has commits on.
Group OutlineOf(const Group& group) {
  std::vector<TopicCommits> topics;
  for (const TopicCommits& topic : group.commits) {
    std::vector<Commit> commits;
    for (const Commit& commit : topic.partitions)
      commits.push_back({.partition = commit.partition});
    topics.push_back({.name = topic.name, .partitions = SharedArray<Commit>(std::move(commits))});
  }
  Group outline = ShapeOf(group);
  outline.commits = SharedArray<TopicCommits>(std::move(topics));
  return outline;
}

}  // namespace

SnapshotDelta Subtract(const Snapshot& now, const Snapshot& before) {
  SnapshotDelta delta = {.head = now,
                         .gone_topics = GoneFrom(before.topics, now.topics),
                         .gone_groups = GoneFrom(before.groups, now.groups)};
  delta.head.topics.clear();
  delta.head.groups.clear();
  delta.same_unwatched = !now.unwatched.empty() && now.unwatched == before.unwatched;
  if (delta.same_unwatched) delta.head.unwatched.clear();
  Subtractor subtractor(delta);
  for (const Topic& topic : now.topics) {
    const auto& old = Before<Topic>(before.topics, topic.name);
    if (FindNamed(before.topics, topic.name.view()) == nullptr || ShapeOf(topic) != ShapeOf(old)) {
      delta.head.topics.push_back(ShapeOf(topic));
    }
    subtractor.Put(topic, old);
  }
  for (const Group& group : now.groups) {
    const auto& old = Before<Group>(before.groups, group.name);
    if (FindNamed(before.groups, group.name.view()) == nullptr || ShapeOf(group) != ShapeOf(old) ||
        !std::ranges::equal(group.commits, old.commits, SamePartitions)) {
      delta.head.groups.push_back(OutlineOf(group));
    }
    subtractor.Put(group, old);
  }
  return delta;
}

Snapshot Add(const Snapshot& before, SnapshotDelta delta) {
  Adder adder(delta);
  Snapshot now = std::move(delta.head);
  if (delta.same_unwatched) now.unwatched = before.unwatched;
  now.topics = Merge(now.topics, before.topics, delta.gone_topics);
  now.groups = Merge(now.groups, before.groups, delta.gone_groups);
  for (Topic& topic : now.topics) adder.Fill(topic, Before<Topic>(before.topics, topic.name));
  for (Group& group : now.groups) adder.Fill(group, Before<Group>(before.groups, group.name));
  return now;
}

}  // namespace lagwatch
