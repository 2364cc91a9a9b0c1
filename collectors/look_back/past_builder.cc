#include "collectors/look_back/past_builder.h"

#include <algorithm>
#include <utility>

namespace lagwatch {
namespace {

constexpr Offset kDeleted = -1;
constexpr std::size_t kCommitsInMember = 24;

PartitionPast& FindOrAdd(GroupPast& past, std::string_view name, PartitionId partition) {
  auto topic = std::ranges::partition_point(
      past.topics, [&](const TopicPast& one) { return one.name.view() < name; });
  if (topic == past.topics.end() || topic->name.view() != name)
    topic = past.topics.insert(topic, {.name = Name(name)});
  auto at = std::ranges::lower_bound(topic->partitions, partition, {}, &PartitionPast::partition);
  if (at == topic->partitions.end() || at->partition != partition)
    at = topic->partitions.insert(at, {.partition = partition});
  return *at;
}

void Append(GroupPast&& newer, GroupPast& past) {
  std::ranges::move(newer.records, std::back_inserter(past.records));
  for (const TopicPast& topic : newer.topics) {
    for (const PartitionPast& partition : topic.partitions) {
      PartitionPast& own = FindOrAdd(past, topic.name.view(), partition.partition);
      const bool repeats =
          !own.commits.empty() && own.commits.back().offset == partition.commits.front().offset;
      own.commits.reserve(own.commits.size() + partition.commits.size());
      own.commits.insert(own.commits.end(), partition.commits.begin() + (repeats ? 1 : 0),
                         partition.commits.end());
      own.committed_at = partition.committed_at;
    }
  }
}

// Each coordinator has its own clock.
template <typename Items>
void PutInOrder(Items& items, Time until) {
  for (auto item = items.rbegin(); item != items.rend(); ++item) {
    until = item->at = std::min(item->at, until);
  }
}

}  // namespace

void PastBuilder::Add(PastRecord& record) {
  if (const auto* state = std::get_if<StateRecord>(&record.content)) {
    if (std::optional<GroupRecord> change = ChangeOf(*state)) record.content = std::move(*change);
  }
  if (auto* membership = std::get_if<GroupRecord>(&record.content)) {
    membership->at = record.at;
    size_ += kCommitsInMember * (1 + membership->members.size());
    slice_.records.push_back(std::move(*membership));
  }
  const auto* commit = std::get_if<CommitRecord>(&record.content);
  if (commit == nullptr) return;
  PartitionPast& partition = FindOrAdd(slice_, commit->topic, commit->partition);
  std::vector<Reading>& commits = partition.commits;
  const Reading reading = {.offset = commit->offset.value_or(kDeleted), .at = record.at};
  partition.committed_at = record.at;
  if (!commits.empty() && commits.back().offset == reading.offset) return;
  const auto step_of = [&](const Reading& one) { return one.at.time_since_epoch() / step_; };
  if (commits.size() > 1 && commits.back().offset != kDeleted &&
      step_of(commits.back()) == step_of(reading)) {
    commits.back() = reading;
    return;
  }
  commits.push_back(reading);
  ++size_;
}

void PastBuilder::EndSlice(Side side) {
  if (slice_.records.empty() && slice_.topics.empty()) return;
  GroupPast slice = std::exchange(slice_, {});
  if (side == Side::kOlder) {
    slice.name = past_.name;
    std::swap(slice, past_);
  }
  Append(std::move(slice), past_);
}

GroupPast PastBuilder::Finish(Time until) && {
  PutInOrder(past_.records, until);
  for (TopicPast& topic : past_.topics) {
    for (PartitionPast& partition : topic.partitions) {
      std::vector<Reading>& commits = partition.commits;
      const auto deleted =
          std::ranges::find(commits.rbegin(), commits.rend(), kDeleted, &Reading::offset);
      commits.erase(commits.begin(), deleted.base());
      PutInOrder(commits, until);
      partition.committed_at = std::min(partition.committed_at, until);
    }
    std::erase_if(topic.partitions, [](const PartitionPast& one) { return one.commits.empty(); });
  }
  std::erase_if(past_.topics, [](const TopicPast& topic) { return topic.partitions.empty(); });
  past_.until = until;
  return std::move(past_);
}

}  // namespace lagwatch
