#include "rules/past/beginning.h"

#include <set>

#include "rules/by_name.h"
#include "rules/past/ends.h"
#include "rules/signals/view.h"

namespace lagwatch {
namespace {

using Kind = GroupRecord::Kind;

// A classic group's first rebalance gives it generation 1, and a KIP-848 group's epoch 1 or 2.
constexpr std::int32_t kFirstGeneration = 1;
constexpr std::int32_t kLatestFirstEpoch = 2;

template <typename Visit>
void ForEachPartition(const GroupPast& past, Visit visit) {
  for (const TopicPast& topic : past.topics) {
    for (const PartitionPast& partition : topic.partitions) visit(topic.name, partition);
  }
}

std::optional<Time> FirstCommitOf(const GroupPast& past) {
  std::optional<Time> first;
  ForEachPartition(past, [&](const Name&, const PartitionPast& partition) {
    const Time at = partition.commits.front().at;
    first = std::min(first.value_or(at), at);
  });
  return first;
}

// One commit alone may be a reset by hand.
bool MovedBefore(const GroupPast& past, Time time) {
  bool moved = false;
  ForEachPartition(past, [&](const Name&, const PartitionPast& partition) {
    moved = moved || (partition.commits.size() > 1 && partition.commits[1].at < time);
  });
  return moved;
}

// The partitions that it committed in its past or, if there are none, at any time.
std::vector<TopicPartitions> AllThatItRead(const Group& group, const GroupPast& past) {
  std::vector<TopicPartitions> all;
  for (const TopicCommits& topic : group.commits) {
    if (!past.topics.empty() && FindNamed(past.topics, topic.name.view()) == nullptr) continue;
    TopicPartitions& own = all.emplace_back(TopicPartitions{.name = topic.name});
    for (const Commit& commit : topic.partitions) own.partitions.push_back(commit.partition);
  }
  return all;
}

// A group's members mostly share their timeouts.
Member UnknownMember(const GroupPast& past, std::string id) {
  for (const GroupRecord& record : past.records) {
    for (const Member& member : record.members) {
      if (!member.poll_timeout) continue;
      return {.id = std::move(id),
              .poll_timeout = member.poll_timeout,
              .session_timeout = member.session_timeout};
    }
  }
  return {.id = std::move(id)};
}

// The partitions that stopped one poll interval before a rebalance, as an evicted member's do.
std::vector<TopicPartitions> StoppedByEviction(const Cycle& cycle, const GroupPast& past,
                                               const Member& member, Time at) {
  const Duration poll = member.poll_timeout.value_or(cycle.Of(kDefaultPollInterval));
  std::vector<TopicPartitions> stopped;
  ForEachPartition(past, [&](const Name& topic, const PartitionPast& partition) {
    const std::vector<Reading>& commits = partition.commits;
    // Some clients commit as they are evicted.
    const auto next = std::ranges::lower_bound(commits, at - cycle.Of(kMoment), {}, &Reading::at);
    if (next - commits.begin() < 2) return;
    const Duration gap = next[-1].at - next[-2].at;
    const Duration spread = Scaled(poll, kEvictionSpread) + cycle.Of(kMoment);
    const Duration silence = at - next[-1].at;
    if (silence >= poll - spread && silence <= poll + spread + gap && silence > 2 * gap) {
      FindOrAdd(stopped, topic).partitions.push_back(partition.partition);
    }
  });
  return stopped;
}

void AddLeaver(Member leaver, std::vector<Member>& members) {
  for (Member& member : members) {
    for (TopicPartitions& topic : member.assignment) {
      std::erase_if(topic.partitions, [&](PartitionId id) { return Owns(leaver, topic.name, id); });
    }
  }
  const auto at = std::ranges::lower_bound(members, leaver.id, {}, &Member::id);
  if (at == members.end() || at->id != leaver.id) members.insert(at, std::move(leaver));
}

std::vector<Member> BeforeGeneration(const Cycle& cycle, const Group& group,
                                     const GroupPast& past) {
  const GroupRecord& first = past.records.front();
  if (first.generation <= kFirstGeneration) return {};
  Member leaver = UnknownMember(past, "unknown");
  if (first.members.empty()) {
    leaver.assignment = AllThatItRead(group, past);
    return {leaver};
  }
  // Java's client commits again and again, even if nothing has moved. Any commits as it rebalances.
  const Time committed = FirstCommitOf(past).value_or(Time::max());
  const Duration gap = cycle.Of(kSteadyGap);
  const bool by_members =
      committed < first.at && (committed < past.from + gap || committed > first.at - gap);
  if (!by_members && !MovedBefore(past, first.at)) return {};
  std::vector<Member> members = first.members;
  leaver.assignment = StoppedByEviction(cycle, past, leaver, first.at);
  // If they all stood still and are all there afterwards, Kafka was away, and nobody was evicted.
  const bool all = members.size() > 1 && leaver.assignment == AllThatItRead(group, past);
  if (!leaver.assignment.empty() && !all) AddLeaver(std::move(leaver), members);
  return members;
}

// KIP-848 records each member by itself. One whose first record is no join was there before.
std::vector<Member> BeforeEpochs(const Cycle& cycle, const Group& group,
                                 const SharedArray<Member>& owners, const GroupPast& past) {
  std::set<std::string_view> heard;
  std::vector<Member> members;
  std::vector<const GroupRecord*> removals;
  for (const GroupRecord& record : past.records) {
    for (const Member& member : record.members) {
      if (!heard.insert(member.id).second) continue;
      if (record.kind == Kind::kMemberRemoved) removals.push_back(&record);
      if (record.kind != Kind::kMemberAssigned) continue;
      const auto* known = std::ranges::find(owners, member.id, &Member::id);
      members.push_back(known != owners.end() ? *known : UnknownMember(past, member.id));
      members.back().assignment = member.assignment;
    }
  }
  for (const Member& member : owners) {
    if (!heard.contains(member.id)) members.push_back(member);
  }
  std::ranges::sort(members, {}, &Member::id);
  const bool alone = members.empty() && removals.size() == 1;
  for (const GroupRecord* removal : removals) {
    Member leaver = UnknownMember(past, removal->members.front().id);
    leaver.assignment =
        alone ? AllThatItRead(group, past) : StoppedByEviction(cycle, past, leaver, removal->at);
    AddLeaver(std::move(leaver), members);
  }
  return members;
}

std::vector<Member> FirstMembers(const Cycle& cycle, const Group& group,
                                 const SharedArray<Member>& owners, const GroupPast& past) {
  std::vector<Member> members = owners.Copy();
  // Whoever joins in the present snapshot came after the past was read.
  for (const GroupRecord& record : group.records) {
    if (record.kind != Kind::kMemberUpdated) continue;
    std::erase_if(members, [&](const Member& one) {
      return std::ranges::count(record.members, one.id, &Member::id) > 0;
    });
  }
  if (!past.records.empty()) {
    const Kind first = past.records.front().kind;
    if (first == Kind::kDeleted) return {};
    members = first == Kind::kGeneration ? BeforeGeneration(cycle, group, past)
                                         : BeforeEpochs(cycle, group, SharedArray(members), past);
  }
  // With no assignment known, as in a rebalance, any of them may have owned any partition.
  if (std::ranges::all_of(members, [](const Member& one) { return one.assignment.empty(); })) {
    for (Member& member : members) member.unreadable = true;
  }
  return members;
}

bool BeginsWithBirth(const GroupPast& past) {
  const auto first = std::ranges::find_if(past.records, [](const GroupRecord& record) {
    return record.kind == Kind::kGeneration || record.kind == Kind::kEpoch;
  });
  return first != past.records.end() &&
         first->generation <= (first->kind == Kind::kEpoch ? kLatestFirstEpoch : kFirstGeneration);
}

// Whether each of its commits has got to where the log ended then.
bool HasPassed(const Cycle& cycle, const Group& group, Time time) {
  return !group.commits.empty() &&
         std::ranges::all_of(group.commits, [&](const TopicCommits& topic) {
           const LogPast* log = FindNamed(cycle.snapshot.look_back.logs, topic.name.view());
           return std::ranges::all_of(topic.partitions, [&](const Commit& commit) {
             const std::span<const PastEnd> ends = TrustedEndsOf(log, commit.partition, nullptr);
             const auto next = std::ranges::upper_bound(ends, time, {}, &PastEnd::at);
             return next != ends.begin() && commit.offset + kMostMarkers >= next[-1].offset;
           });
         });
}

}  // namespace

Beginning BeginningOf(const Cycle& cycle, const Group& group, const SharedArray<Member>& owners,
                      const GroupPast& past) {
  Beginning beginning = {.at = past.from, .members = FirstMembers(cycle, group, owners, past)};
  beginning.at_work = !beginning.members.empty();
  const std::optional<Time> first_commit = FirstCommitOf(past);
  if (past.steady_since) {
    beginning.at = first_commit.value_or(past.until - cycle.Of(kMoment));
    beginning.at_work = beginning.at_work || *past.steady_since < past.from + cycle.options.window;
  } else if (!beginning.at_work) {
    Time first = first_commit.value_or(past.until);
    if (!past.records.empty()) first = std::min(first, past.records.front().at);
    beginning.at = first - cycle.options.interval;
    if (BeginsWithBirth(past)) {
      beginning.born_at = past.records.front().at;
    } else {
      const bool unjoined = past.records.empty() && MovedBefore(past, past.until);
      beginning.at_work =
          first < past.whole_from || (unjoined && first < past.from + cycle.options.window);
      if (!beginning.at_work && !past.records.empty() && HasPassed(cycle, group, first)) {
        beginning.absence = first - past.whole_from;
      }
    }
  }
  return beginning;
}

void ApplyRecord(const GroupRecord& record, std::vector<Member>& members) {
  if (record.kind == Kind::kGeneration) {
    members = record.members;
    return;
  }
  if (record.members.empty()) return;
  const Member& member = record.members.front();
  const auto at = std::ranges::lower_bound(members, member.id, {}, &Member::id);
  const bool known = at != members.end() && at->id == member.id;
  if (record.kind == Kind::kMemberUpdated && !known) members.insert(at, member);
  if (record.kind == Kind::kMemberRemoved && known) members.erase(at);
  if (record.kind == Kind::kMemberAssigned && known) {
    at->assignment = member.assignment;
    at->unreadable = false;
  }
}

}  // namespace lagwatch
