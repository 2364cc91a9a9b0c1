// Topics, their leaders, replicas and ids.
#include "collectors/topics.h"

#include "collectors/kafka_hash.h"
#include "collectors/tail/decoder.h"

namespace lagwatch {
namespace {

// librdkafka's handling of one DescribeTopics call is quadratic in its topics.
constexpr std::size_t kTopicsPerCall = 200;

// These are read whatever the topic filters say.
bool IsStateLog(std::string_view topic) {
  return topic == kOffsetsTopic || topic == kShareStateTopic;
}

bool IsSame(const PartitionLayout& known, const rd_kafka_metadata_partition& partition) {
  return known.leader.value_or(-1) == partition.leader &&
         std::ranges::equal(known.replicas, std::span(partition.replicas, partition.replica_cnt)) &&
         std::ranges::equal(known.isr, std::span(partition.isrs, partition.isr_cnt));
}

std::vector<PartitionLayout> LayoutOf(std::span<const rd_kafka_metadata_partition> partitions) {
  std::vector<PartitionLayout> layout(partitions.size());
  for (const rd_kafka_metadata_partition& partition : partitions) {
    if (partition.id < 0 || partition.id >= std::ssize(partitions)) continue;
    layout[static_cast<std::size_t>(partition.id)] = {
        .leader = partition.leader < 0 ? std::nullopt : std::optional(partition.leader),
        .replicas = {partition.replicas, partition.replicas + partition.replica_cnt},
        .isr = {partition.isrs, partition.isrs + partition.isr_cnt}};
  }
  return layout;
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

}  // namespace

Call::Send DescribeTopics(std::vector<Name> topics) {
  return [topics = std::move(topics)](auto* handle, auto* options, auto* queue) {
    std::vector<const char*> names;
    names.reserve(topics.size());
    for (const Name& name : topics) names.push_back(name.c_str());
    const Handle<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> collection(
        rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
    rd_kafka_DescribeTopics(handle, collection.get(), options, queue);
  };
}

std::span<const rd_kafka_TopicDescription_t*> DescriptionsOf(rd_kafka_event_t* reply) {
  std::size_t count = 0;
  const auto** topics =
      rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(reply), &count);
  return {topics, count};
}

void Topics::Clear() {
  topics_.clear();

  listed_at_.reset();
  chosen_whole_ = complete_ = false;
  settings_due_ = {};
  settings_denied_ = {};
}

Topics::Known& Topics::Named(std::string_view name) {
  auto found = topics_.find(name);
  if (found == topics_.end()) {
    found = topics_.emplace(name, Known{.topic = {.name = context_.names.Intern(name)}}).first;
  }
  return found->second;
}

const Topics::Known* Topics::Find(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

void Topics::SetLayout(Known& known, std::vector<PartitionLayout> layout) {
  if (layout.size() != known.offsets.size()) {
    known.id_due = known.config_due = {};
  }
  if (layout.size() < known.offsets.size()) known.offsets.clear();
  known.offsets.resize(layout.size());
  known.topic.layout.Assign(std::move(layout));
}

void Topics::TakeAll(const rd_kafka_metadata_t& metadata, Time asked_at) {
  std::vector<std::string_view> names;
  for (const auto& topic : std::span(metadata.topics, metadata.topic_cnt)) {
    if (topic.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
    if (!IsStateLog(topic.topic) && !context_.options.topics.Passes(topic.topic)) continue;
    names.emplace_back(topic.topic);
    Known& known = Named(topic.topic);
    const std::span partitions(topic.partitions, static_cast<std::size_t>(topic.partition_cnt));
    if (topic.err == 0 && !std::ranges::equal(known.topic.layout, partitions, IsSame)) {
      SetLayout(known, LayoutOf(partitions));
    }
  }
  std::ranges::sort(names);
  std::erase_if(topics_, [&](const auto& entry) {
    return !std::ranges::binary_search(names, std::string_view(entry.first));
  });
  listed_at_ = asked_at;
  complete_ = true;
}

void Topics::Choose(const std::set<Name>& read, bool whole) {
  const CollectorOptions& options = context_.options;
  const auto is_read = [&](const Known& known) {
    return known.topic.name.view() == kOffsetsTopic || read.contains(known.topic.name);
  };
  if (options.scoped()) {
    Named(kOffsetsTopic);
    for (const Name& name : read) Named(name.view());
    std::erase_if(topics_, [&](const auto& entry) { return !is_read(entry.second); });
  }
  chosen_whole_ = whole;
  for (auto& [name, known] : topics_) {
    Topic& topic = known.topic;
    topic.watched = !IsStateLog(name) || (!options.scoped() && options.topics.Passes(name));
    topic.exported = KafkaHash(name, options.shard.count) == options.shard.index;
    const bool needed = is_read(known) || (topic.watched && topic.exported);
    known.needed_since =
        needed ? std::optional(known.needed_since.value_or(context_.began)) : std::nullopt;
  }
}

void Topics::TakeDescription(const rd_kafka_TopicDescription_t* description) {
  const auto found = topics_.find(rd_kafka_TopicDescription_name(description));
  if (found == topics_.end()) return;
  Known& known = found->second;
  known.described = true;
  if (const rd_kafka_error_t* error = rd_kafka_TopicDescription_error(description)) {
    if (ReasonOf(rd_kafka_error_code(error)) == "denied") known.description_denied.Refuse(context_);
    if (context_.options.scoped()) SetLayout(known, {});
    return;
  }
  known.description_denied = {};
  const rd_kafka_Uuid_t* uuid = rd_kafka_TopicDescription_topic_id(description);
  const std::string id = TopicIdOf(rd_kafka_Uuid_most_significant_bits(uuid),
                                   rd_kafka_Uuid_least_significant_bits(uuid));
  if (!known.topic.id.empty() && id != known.topic.id) {
    std::ranges::fill(known.offsets, PartitionOffsets{});
  }
  known.topic.id = id;
  if (context_.options.scoped()) SetLayout(known, LayoutOf(description));
  known.id_due = context_.Due(kSweepPeriod);
}

void Topics::AskDescriptions() {
  const std::optional<BrokerId> broker = calls_.Quickest();
  if (!broker || !calls_.IsFree(*broker, Fact::kTopics)) return;
  std::vector<std::vector<Name>> chunks;
  for (const auto& [name, known] : topics_) {
    // A scoped lagwatch does not keep listing all topics, so this is where its layouts come from.
    if (!context_.options.scoped() && known.id_due > context_.began) continue;
    if (!known.description_denied.IsDue(context_)) continue;
    if (chunks.empty() || chunks.back().size() == kTopicsPerCall) chunks.emplace_back();
    chunks.back().push_back(known.topic.name);
  }
  const auto take = [this](rd_kafka_event_t* reply, Time) {
    for (const auto* description : DescriptionsOf(reply)) TakeDescription(description);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  for (std::vector<Name>& chunk : chunks) {
    calls_.Add(*broker, {.fact = Fact::kTopics,
                         .op = RD_KAFKA_ADMIN_OP_DESCRIBETOPICS,
                         .send = DescribeTopics(std::move(chunk)),
                         .handle = take,
                         .collector = "topics"});
  }
}

std::optional<Name> Topics::AnyDescribable() const {
  // It is spread over the most brokers, and may be named before it exists.
  const Known* offsets = Find(kOffsetsTopic);
  if (offsets != nullptr && offsets->described && !offsets->description_denied.refused()) {
    return offsets->topic.name;
  }
  for (const auto& [name, known] : topics_) {
    if (!known.topic.layout.empty()) return known.topic.name;
  }
  return std::nullopt;
}

std::optional<BrokerId> Topics::LeaderOf(std::string_view topic, PartitionId partition) const {
  const Known* known = Find(topic);
  const auto index = static_cast<std::size_t>(partition);
  if (known == nullptr || index >= known->topic.layout.size()) return std::nullopt;
  return known->topic.layout[index].leader;
}

std::span<const PartitionOffsets> Topics::OffsetsOf(std::string_view topic) const {
  const Known* known = Find(topic);
  return known != nullptr ? known->offsets : std::span<const PartitionOffsets>();
}

bool Topics::Lacks(std::string_view topic) const {
  const Known* known = Find(topic);
  return known != nullptr ? known->described && known->offsets.empty() : listed_at_.has_value();
}

bool Topics::HasId(std::string_view topic) const {
  const Known* known = Find(topic);
  return known != nullptr && !known->topic.id.empty();
}

bool Topics::KnowsIds() const {
  return std::ranges::all_of(topics_, [](const auto& one) { return one.second.described; });
}

bool Topics::HidesOffsetsTopic(Time exists_since) const {
  const Known* known = Find(kOffsetsTopic);
  return known != nullptr ? known->description_denied.refused() : listed_at_ > exists_since;
}

std::map<std::string_view, Name> Topics::NamesById() const {
  std::map<std::string_view, Name> names;
  for (const auto& [name, known] : topics_) names.emplace(known.topic.id, known.topic.name);
  return names;
}

Topic Topics::TopicOf(const Known& known, std::int64_t& unread) const {
  Topic topic = known.topic;
  if (!calls_.IsFresh(known.config_at, std::nullopt, Fact::kConfigs, kSweepPeriod)) {
    topic.config.reset();
  }
  if (!known.needed_since) return topic;
  std::vector<PartitionOffsets> offsets = known.offsets;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const std::optional<BrokerId>& leader = topic.layout[i].leader;
    const auto expire = [&](std::optional<Reading>& reading, Fact fact, int polls) {
      if (reading && !calls_.IsFresh(reading->at, leader, fact, polls)) reading.reset();
    };
    expire(offsets[i].end, Fact::kEnds, 1);
    expire(offsets[i].start, Fact::kLogStarts, kBoundsPeriod);
    expire(offsets[i].stable, Fact::kStableOffsets, kBoundsPeriod);
    if (!offsets[i].end && leader && !calls_.IsFresh(known.needed_since, leader, Fact::kEnds)) {
      ++unread;
    }
  }
  topic.offsets = SharedArray<PartitionOffsets>(std::move(offsets));
  return topic;
}

std::int64_t Topics::Fill(Snapshot& snapshot, std::optional<Time> metadata_at) {
  snapshot.offsets_retention = offsets_retention_;
  snapshot.group_session_timeout = group_session_timeout_;
  NoteRefusedConfigs();
  // The rules forget a topic that a complete list lacks, with all that a restart has restored.
  if (context_.options.scoped() && chosen_whole_ && !complete_) complete_ = KnowsIds();
  std::int64_t unread = 0;
  if (!complete_ || !metadata_at) return unread;
  snapshot.metadata_at = metadata_at;
  snapshot.topics.reserve(topics_.size());
  for (const auto& [name, known] : topics_) {
    if (!known.topic.layout.empty()) snapshot.topics.push_back(TopicOf(known, unread));
  }
  return unread;
}

}  // namespace lagwatch
