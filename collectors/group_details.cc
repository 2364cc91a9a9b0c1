// Each group's members and commits, from its coordinator or from the tail.
#include <span>

#include "collectors/cluster.h"
#include "collectors/group_enums.h"

namespace lagwatch {
namespace {

// librdkafka's merging of one call's replies is quadratic in its groups.
constexpr std::size_t kGroupsPerCall = 16;

std::string TextOf(const char* text) { return text != nullptr ? text : ""; }

std::span<const rd_kafka_topic_partition_t> ItemsOf(const rd_kafka_topic_partition_list_t* list) {
  if (list == nullptr) return {};
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

std::vector<TopicPartitions> AssignmentOf(Cluster& cluster,
                                          const rd_kafka_MemberAssignment_t* assignment) {
  std::map<std::string_view, std::vector<PartitionId>> topics;
  if (assignment == nullptr) return {};
  for (const auto& item : ItemsOf(rd_kafka_MemberAssignment_partitions(assignment))) {
    if (item.topic != nullptr && item.partition >= 0) topics[item.topic].push_back(item.partition);
  }
  std::vector<TopicPartitions> out;
  for (auto& [name, partitions] : topics) {
    std::ranges::sort(partitions);
    out.push_back({.name = cluster.names.Intern(name), .partitions = std::move(partitions)});
  }
  return out;
}

Member MemberOf(Cluster& cluster, const rd_kafka_MemberDescription_t* description) {
  Member member = {
      .id = TextOf(rd_kafka_MemberDescription_consumer_id(description)),
      .client_id = TextOf(rd_kafka_MemberDescription_client_id(description)),
      .host = TextOf(rd_kafka_MemberDescription_host(description)),
      .assignment = AssignmentOf(cluster, rd_kafka_MemberDescription_assignment(description))};
  if (member.host.starts_with('/')) member.host.erase(0, 1);
  const std::string instance = TextOf(rd_kafka_MemberDescription_group_instance_id(description));
  if (!instance.empty()) member.instance_id = instance;
  if (const auto* target = rd_kafka_MemberDescription_target_assignment(description)) {
    member.target = AssignmentOf(cluster, target);
  }
  return member;
}

rd_kafka_resp_err_t TakeMembers(Cluster& cluster, rd_kafka_event_t* reply, Time at) {
  rd_kafka_resp_err_t worst = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::size_t count = 0;
  const auto** groups = rd_kafka_DescribeConsumerGroups_result_groups(
      rd_kafka_event_DescribeConsumerGroups_result(reply), &count);
  for (const auto* description : std::span(groups, count)) {
    const auto found =
        cluster.groups.find(TextOf(rd_kafka_ConsumerGroupDescription_group_id(description)));
    if (found == cluster.groups.end()) continue;
    KnownGroup& known = found->second;
    if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(description)) {
      worst = rd_kafka_error_code(error);
      known.denied = ReasonOf(worst) == "denied";
      continue;
    }
    std::vector<Member> members(rd_kafka_ConsumerGroupDescription_member_count(description));
    for (std::size_t i = 0; i < members.size(); ++i) {
      members[i] = MemberOf(cluster, rd_kafka_ConsumerGroupDescription_member(description, i));
    }
    std::ranges::sort(members, {}, &Member::id);
    Group& group = known.group;
    group.members.Assign(std::move(members));
    group.state = StateOf(rd_kafka_ConsumerGroupDescription_state(description), group.protocol);
    group.assignor = TextOf(rd_kafka_ConsumerGroupDescription_partition_assignor(description));
    group.described_at = known.members_asked_at = at;
  }
  return worst;
}

// Keeps the times that the tail gave, and shares what has not changed.
TopicCommits Refresh(Cluster& cluster, const Group& group, std::string_view topic,
                     std::vector<Commit> commits) {
  std::ranges::sort(commits, {}, &Commit::partition);
  const TopicCommits* before = FindNamed(group.commits, topic);
  TopicCommits after =
      before != nullptr ? *before : TopicCommits{.name = cluster.names.Intern(topic)};
  for (std::size_t i = 0; i < std::min(commits.size(), after.partitions.size()); ++i) {
    const Commit& old = after.partitions[i];
    if (old.partition == commits[i].partition && old.offset == commits[i].offset) commits[i] = old;
  }
  after.partitions.Assign(std::move(commits));
  return after;
}

rd_kafka_resp_err_t TakeCommits(Cluster& cluster, const Name& name, rd_kafka_event_t* reply,
                                Time at) {
  std::size_t count = 0;
  const auto** results = rd_kafka_ListConsumerGroupOffsets_result_groups(
      rd_kafka_event_ListConsumerGroupOffsets_result(reply), &count);
  const auto found = cluster.groups.find(name.view());
  if (count == 0 || found == cluster.groups.end()) return RD_KAFKA_RESP_ERR_NO_ERROR;
  if (const rd_kafka_error_t* error = rd_kafka_group_result_error(results[0])) {
    return rd_kafka_error_code(error);
  }
  std::map<std::string_view, std::vector<Commit>> topics;
  for (const auto& item : ItemsOf(rd_kafka_group_result_partitions(results[0]))) {
    if (item.err == 0 && item.offset >= 0 && item.partition >= 0) {
      topics[item.topic].push_back({.partition = item.partition, .offset = item.offset});
    }
  }
  KnownGroup& known = found->second;
  std::vector<TopicCommits> commits;
  for (auto& [topic, partitions] : topics) {
    if (cluster.options.topics.Passes(topic)) {
      commits.push_back(Refresh(cluster, known.group, topic, std::move(partitions)));
    }
  }
  known.fetched.emplace(at, known.group.commits).second.Assign(std::move(commits));
  known.denied = false;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

Call FetchCommits(Cluster& cluster, const Name& name) {
  return {.op = RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS,
          .send =
              [name](auto* handle, auto* options, auto* queue) {
                const Handle<rd_kafka_ListConsumerGroupOffsets_t,
                             rd_kafka_ListConsumerGroupOffsets_destroy>
                    request(rd_kafka_ListConsumerGroupOffsets_new(name.c_str(), nullptr));
                auto* requests = request.get();
                rd_kafka_ListConsumerGroupOffsets(handle, &requests, 1, options, queue);
              },
          .handle = [&cluster, name](auto* reply,
                                     Time at) { return TakeCommits(cluster, name, reply, at); },
          .refused =
              [&cluster, name](rd_kafka_resp_err_t error) {
                const auto found = cluster.groups.find(name.view());
                if (found != cluster.groups.end())
                  found->second.denied = ReasonOf(error) == "denied";
              },
          .collector = "commits",
          .errand = Errand::kGroups};
}

Call DescribeGroups(Cluster& cluster, std::vector<Name> groups) {
  return {.op = RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS,
          .send =
              [groups = std::move(groups)](auto* handle, auto* options, auto* queue) {
                std::vector<const char*> names;
                for (const Name& name : groups) names.push_back(name.c_str());
                rd_kafka_DescribeConsumerGroups(handle, names.data(), names.size(), options, queue);
              },
          .handle = [&cluster](auto* reply, Time at) { return TakeMembers(cluster, reply, at); },
          .collector = "members",
          .errand = Errand::kGroups};
}

void MergeCommits(Cluster& cluster, Group& group, const std::vector<TailedTopic>& news) {
  std::vector<TopicCommits> topics = group.commits.Copy();
  for (const TailedTopic& tailed : news) {
    if (!cluster.options.topics.Passes(tailed.name)) continue;
    auto topic = std::ranges::lower_bound(topics, std::string_view(tailed.name), {},
                                          [](const TopicCommits& one) { return one.name.view(); });
    if (topic == topics.end() || topic->name.view() != tailed.name) {
      topic = topics.insert(topic, {.name = cluster.names.Intern(tailed.name)});
    }
    std::vector<Commit> merged;
    merged.reserve(std::max(tailed.commits.size(), topic->partitions.size()));
    std::ranges::set_union(tailed.commits, topic->partitions, std::back_inserter(merged), {},
                           &Commit::partition, &Commit::partition);
    topic->partitions = SharedArray<Commit>(std::move(merged));
  }
  group.commits.Assign(std::move(topics));
}

// Gives KIP-848 assignments, which hold topic ids, their topics' names.
void NameTopics(const Cluster& cluster, std::vector<TopicPartitions>& assignment) {
  std::vector<TopicPartitions> named;
  for (const auto& [name, known] : cluster.topics) {
    for (TopicPartitions& topic : assignment) {
      if (topic.name.view() != known.topic.id) continue;
      named.push_back({.name = known.topic.name, .partitions = std::move(topic.partitions)});
    }
  }
  assignment = std::move(named);
}

}  // namespace

void ApplyTail(Cluster& cluster, TailBatch batch) {
  cluster.drained_at = cluster.options.clock();
  for (auto& [name, known] : cluster.groups) {
    Group& group = known.group;
    group.tailed = group.offsets_partition && batch.covered.contains(*group.offsets_partition);
    if (!group.tailed) known.commits_asked_at = known.members_asked_at = std::nullopt;
  }
  for (TailedGroup& tailed : batch.groups) {
    const auto found = cluster.groups.find(tailed.name);
    if (found == cluster.groups.end() || !found->second.group.tailed) continue;
    KnownGroup& known = found->second;
    for (GroupRecord& record : tailed.records) {
      if (record.kind == GroupRecord::Kind::kMemberAssigned)
        NameTopics(cluster, record.members.front().assignment);
    }
    if (!tailed.records.empty()) known.members_asked_at.reset();
    if (tailed.refetch) known.commits_asked_at.reset();
    known.group.records = std::move(tailed.records);
    known.group.commit_records = tailed.commit_records;
    MergeCommits(cluster, known.group, tailed.topics);
  }
}

void AskGroupDetails(Cluster& cluster, Calls& calls) {
  std::map<BrokerId, std::pair<std::vector<Name>, std::vector<Name>>> rounds;
  for (auto& [name, known] : cluster.groups) {
    Group& group = known.group;
    if (known.listed_at <= group.described_at && known.listed_at < cluster.round) continue;
    if (!group.coordinator || known.missed > 0) continue;
    auto& [describe, fetch] = rounds[*group.coordinator];
    const bool sweep =
        known.sweep_due <= cluster.round && calls.IsFree(*group.coordinator, Errand::kGroups);
    if (sweep) {
      // The first sweeps are spread out, so that no later cycle has them all.
      const bool first = known.sweep_due == Time{};
      known.sweep_due = cluster.Due(kSweepPeriod + (first ? KafkaHash(name, kSweepPeriod) : 0));
    }

    if (known.listed_state == GroupState::kEmpty) {
      group.state = GroupState::kEmpty;
      group.members = {};
      group.described_at = known.listed_at;
    } else if (known.members_asked_at && !sweep && known.listed_state == GroupState::kStable &&
               group.state == GroupState::kStable) {
      group.described_at = known.listed_at;
    } else {
      describe.push_back(group.name);
    }
    if (known.commits_asked_at && !sweep) {
      group.commits_at = cluster.options.clock();
    } else {
      fetch.push_back(group.name);
    }
  }
  for (const auto& [broker, round] : rounds) {
    if (!calls.IsFree(broker, Errand::kGroups)) continue;
    for (std::span rest(round.first); !rest.empty();) {
      const std::span chunk = rest.first(std::min(rest.size(), kGroupsPerCall));
      calls.Add(broker, DescribeGroups(cluster, {chunk.begin(), chunk.end()}));
      rest = rest.subspan(chunk.size());
    }
    for (const Name& name : round.second) calls.Add(broker, FetchCommits(cluster, name));
  }
}

void AcceptCommits(Cluster& cluster) {
  for (auto& [name, known] : cluster.groups) {
    if (!known.fetched) continue;
    auto& [at, commits] = *known.fetched;
    // The tail has moved on since a late reply was asked for, so that one cannot be its base.
    const bool late = at < cluster.drained_at;
    if (!late || !known.commits_asked_at) {
      known.group.commits = std::move(commits);
      known.group.commits_at = at;
      if (!late) known.commits_asked_at = at;
    }
    known.fetched.reset();
  }
}

}  // namespace lagwatch
