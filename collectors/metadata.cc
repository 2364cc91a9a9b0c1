// Brokers, topics, leaders, replicas and topic ids.
#include <span>

#include "collectors/cluster.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

// librdkafka's handling of one DescribeTopics call is quadratic in its topics.
constexpr std::size_t kTopicsPerCall = 200;

KnownTopic& TopicNamed(Cluster& cluster, std::string_view name) {
  auto found = cluster.topics.find(name);
  if (found == cluster.topics.end()) {
    found = cluster.topics.emplace(name, KnownTopic{.topic = {.name = cluster.names.Intern(name)}})
                .first;
  }
  return found->second;
}

void SetLayout(KnownTopic& known, std::vector<PartitionLayout> layout) {
  if (layout.size() != known.offsets.size()) known.details_due = known.starts_due = {};
  if (layout.size() < known.offsets.size()) known.offsets.clear();
  known.offsets.resize(layout.size());
  known.topic.layout.Assign(std::move(layout));
}

bool IsSame(const PartitionLayout& known, const rd_kafka_metadata_partition& partition) {
  return known.leader.value_or(-1) == partition.leader &&
         std::ranges::equal(known.replicas, std::span(partition.replicas, partition.replica_cnt)) &&
         std::ranges::equal(known.isr, std::span(partition.isrs, partition.isr_cnt));
}

void TakeTopic(Cluster& cluster, const rd_kafka_metadata_topic& topic) {
  KnownTopic& known = TopicNamed(cluster, topic.topic);
  const std::span partitions(topic.partitions, static_cast<std::size_t>(topic.partition_cnt));
  if (topic.err != 0 || std::ranges::equal(known.topic.layout, partitions, IsSame)) return;
  std::vector<PartitionLayout> layout(partitions.size());
  for (const rd_kafka_metadata_partition& partition : partitions) {
    if (partition.id < 0 || partition.id >= topic.partition_cnt) continue;
    layout[static_cast<std::size_t>(partition.id)] = {
        .leader = partition.leader < 0 ? std::nullopt : std::optional(partition.leader),
        .replicas = {partition.replicas, partition.replicas + partition.replica_cnt},
        .isr = {partition.isrs, partition.isrs + partition.isr_cnt}};
  }
  SetLayout(known, std::move(layout));
}

void TakeMetadata(Cluster& cluster, const rd_kafka_metadata_t& metadata) {
  cluster.brokers.clear();
  for (const auto& broker : std::span(metadata.brokers, metadata.broker_cnt)) {
    cluster.brokers.push_back({.id = broker.id, .host = broker.host, .port = broker.port});
  }
  std::ranges::sort(cluster.brokers, {}, &Broker::id);
  if (cluster.options.scoped()) return;
  std::vector<std::string_view> names;
  for (const auto& topic : std::span(metadata.topics, metadata.topic_cnt)) {
    if (topic.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
    if (topic.topic != kOffsetsTopic && !cluster.options.topics.Passes(topic.topic)) continue;
    names.emplace_back(topic.topic);
    TakeTopic(cluster, topic);
  }
  std::ranges::sort(names);
  std::erase_if(cluster.topics, [&](const auto& entry) {
    return !std::ranges::binary_search(names, std::string_view(entry.first));
  });
  cluster.topics_complete = true;
}

std::vector<BrokerId> IdsOf(const rd_kafka_Node_t** nodes, std::size_t count) {
  std::vector<BrokerId> ids;
  for (const rd_kafka_Node_t* node : std::span(nodes, count)) ids.push_back(rd_kafka_Node_id(node));
  return ids;
}

std::vector<PartitionLayout> LayoutOf(const rd_kafka_TopicDescription_t* description) {
  std::size_t count = 0;
  const auto** partitions = rd_kafka_TopicDescription_partitions(description, &count);
  std::vector<PartitionLayout> layout(count);
  for (const auto* partition : std::span(partitions, count)) {
    const auto index = static_cast<std::size_t>(rd_kafka_TopicPartitionInfo_partition(partition));
    if (index >= count) continue;
    const rd_kafka_Node_t* leader = rd_kafka_TopicPartitionInfo_leader(partition);
    if (leader != nullptr && rd_kafka_Node_id(leader) >= 0)
      layout[index].leader = rd_kafka_Node_id(leader);
    std::size_t nodes = 0;
    const auto** replicas = rd_kafka_TopicPartitionInfo_replicas(partition, &nodes);
    layout[index].replicas = IdsOf(replicas, nodes);
    const auto** isr = rd_kafka_TopicPartitionInfo_isr(partition, &nodes);
    layout[index].isr = IdsOf(isr, nodes);
  }
  return layout;
}

rd_kafka_resp_err_t TakeDescriptions(Cluster& cluster, rd_kafka_event_t* reply) {
  std::size_t count = 0;
  const auto** topics =
      rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(reply), &count);
  for (const auto* description : std::span(topics, count)) {
    const auto found = cluster.topics.find(rd_kafka_TopicDescription_name(description));
    if (found == cluster.topics.end()) continue;
    KnownTopic& known = found->second;
    if (rd_kafka_TopicDescription_error(description) != nullptr) {
      if (cluster.options.scoped()) SetLayout(known, {});
      continue;
    }
    const rd_kafka_Uuid_t* uuid = rd_kafka_TopicDescription_topic_id(description);
    const std::string id = TopicIdOf(rd_kafka_Uuid_most_significant_bits(uuid),
                                     rd_kafka_Uuid_least_significant_bits(uuid));
    if (!known.topic.id.empty() && id != known.topic.id) {
      std::ranges::fill(known.offsets, PartitionOffsets{});
      known.starts_due = {};
    }
    known.topic.id = id;
    if (cluster.options.scoped()) SetLayout(known, LayoutOf(description));
  }
  cluster.topics_complete = true;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

bool ReadMetadata(Cluster& cluster, Calls& calls, SteadyTime deadline,
                  const std::atomic<bool>& interrupted) {
  rd_kafka_t* handle = calls.client().get();
  // A scoped lagwatch wants only the brokers here. It must name a topic all the same: asking for
  // the "locally known" ones turns auto-creation on, and would bring a deleted topic back.
  const Handle<rd_kafka_topic_t, rd_kafka_topic_destroy> one_topic(
      cluster.options.scoped()
          ? rd_kafka_topic_new(handle, std::string(kOffsetsTopic).c_str(), nullptr)
          : nullptr);
  // librdkafka picks the broker at random, so short tries get past one that is frozen.
  Duration patience = std::max<Duration>(400ms, 3 * cluster.metadata_took);
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR__TIMED_OUT;
  for (; !interrupted; patience += patience / 2) {
    const SteadyTime began = std::chrono::steady_clock::now();
    if (began >= deadline) break;
    const Time asked_at = cluster.options.clock();
    const auto wait = std::min(patience, std::chrono::ceil<Duration>(deadline - began));
    const rd_kafka_metadata_t* reply = nullptr;
    error = rd_kafka_metadata(handle, one_topic ? 0 : 1, one_topic.get(), &reply,
                              static_cast<int>(wait.count()));
    calls.client().Poll();
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    const Handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(reply);
    if (metadata->broker_cnt == 0) break;
    cluster.metadata_took = std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - began);
    cluster.metadata_at = asked_at;
    TakeMetadata(cluster, *metadata);
    if (char* id = rd_kafka_clusterid(handle, 0)) {
      cluster.id = id;
      rd_kafka_mem_free(handle, id);
    }
    cluster.problems.Clear("metadata");
    return true;
  }
  Complaint complaint = calls.client().complaint();
  if (complaint.message.empty())
    complaint.message = Say("No broker answers ({}).", rd_kafka_err2str(error));
  cluster.problems.Count("metadata", complaint.reason);
  cluster.problems.Note({.reason = complaint.reason,
                         .feature = "metadata",
                         .message = complaint.message,
                         .blinding = true},
                        Time::max());
  return false;
}

void ChooseTopics(Cluster& cluster) {
  const CollectorOptions& options = cluster.options;
  for (auto& [name, known] : cluster.topics) known.needed = false;
  const auto need = [&](std::string_view name) {
    if (options.scoped() && (name == kOffsetsTopic || options.topics.Passes(name))) {
      TopicNamed(cluster, name).needed = true;
    } else if (const auto found = cluster.topics.find(name); found != cluster.topics.end()) {
      found->second.needed = true;
    }
  };
  need(kOffsetsTopic);
  if (options.scoped() || options.shard.count > 1) {
    for (const auto& [name, known] : cluster.groups) {
      for (const TopicCommits& topic : known.group.commits) need(topic.name.view());
      for (const Member& member : known.group.members) {
        for (const TopicPartitions& topic : member.assignment) need(topic.name.view());
      }
    }
  }
  if (options.scoped()) {
    std::erase_if(cluster.topics, [](const auto& entry) { return !entry.second.needed; });
  }
  for (auto& [name, known] : cluster.topics) {
    known.topic.watched =
        name != kOffsetsTopic || (!options.scoped() && options.topics.Passes(name));
    known.topic.exported = KafkaHash(name, options.shard.count) == options.shard.index;
    known.needed = known.needed || (known.topic.watched && known.topic.exported);
  }
}

void AskTopicIds(Cluster& cluster, Calls& calls) {
  const std::optional<BrokerId> broker = FreeBroker(cluster, calls);
  if (!broker) return;
  std::vector<std::vector<Name>> chunks;
  for (const auto& [name, known] : cluster.topics) {
    // A scoped lagwatch never lists all topics, so this is where its layouts come from.
    if (!cluster.options.scoped() && known.details_due > cluster.round) continue;
    if (chunks.empty() || chunks.back().size() == kTopicsPerCall) chunks.emplace_back();
    chunks.back().push_back(known.topic.name);
  }
  for (std::vector<Name>& chunk : chunks) {
    calls.Add(
        *broker,
        {.op = RD_KAFKA_ADMIN_OP_DESCRIBETOPICS,
         .send =
             [chunk = std::move(chunk)](auto* handle, auto* options, auto* queue) {
               std::vector<const char*> names;
               for (const Name& name : chunk) names.push_back(name.c_str());
               const Handle<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> topics(
                   rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
               rd_kafka_DescribeTopics(handle, topics.get(), options, queue);
             },
         .handle = [&cluster](auto* reply, Time) { return TakeDescriptions(cluster, reply); },
         .collector = "topics"});
  }
}

std::optional<BrokerId> FreeBroker(const Cluster& cluster, const Calls& calls) {
  std::optional<BrokerId> best;
  Time heard_at;
  for (const auto& [id, at] : cluster.listed_at) {
    if (calls.IsFree(id) && at > heard_at) std::tie(best, heard_at) = std::pair(id, at);
  }
  return best;
}

}  // namespace lagwatch
