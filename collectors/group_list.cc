// Which groups there are, and who coordinates them. Each broker lists only its own.
#include <limits>
#include <span>

#include "collectors/cluster.h"
#include "collectors/group_enums.h"
#include "model/utf8.h"

namespace lagwatch {
namespace {

PartitionId OffsetsPartitionOf(const Cluster& cluster, std::string_view group) {
  const KnownTopic* topic = cluster.OffsetsTopic();
  constexpr std::int32_t kKafkaDefault = 50;
  return KafkaHash(group, topic != nullptr ? static_cast<std::int32_t>(topic->topic.layout.size())
                                           : kKafkaDefault);
}

// The leader of the group's offsets partition, if that can be seen.
std::optional<BrokerId> RightfulCoordinator(const Cluster& cluster, const Group& group) {
  const KnownTopic* topic = cluster.OffsetsTopic();
  if (topic == nullptr) return std::nullopt;
  const auto index = static_cast<std::size_t>(group.offsets_partition
                                                  ? *group.offsets_partition
                                                  : OffsetsPartitionOf(cluster, group.name.view()));
  return index < topic->topic.layout.size() ? topic->topic.layout[index].leader : std::nullopt;
}

bool IsOurs(const Cluster& cluster, std::string_view group) {
  const Shard shard = cluster.options.shard;
  return cluster.options.groups.Passes(group) &&
         (shard.count == 1 || OffsetsPartitionOf(cluster, group) % shard.count == shard.index);
}

KnownGroup* GroupNamed(Cluster& cluster, std::string_view name) {
  auto found = cluster.groups.find(name);
  if (found == cluster.groups.end()) {
    if (!IsOurs(cluster, name)) return nullptr;
    found = cluster.groups.emplace(name, KnownGroup{.group = {.name = Name(name)}}).first;
  }
  return &found->second;
}

rd_kafka_resp_err_t TakeList(Cluster& cluster, BrokerId broker, rd_kafka_event_t* reply, Time at) {
  const auto* result = rd_kafka_event_ListConsumerGroups_result(reply);
  std::size_t count = 0;
  const auto** listings = rd_kafka_ListConsumerGroups_result_valid(result, &count);
  for (const auto* listing : std::span(listings, count)) {
    const GroupProtocol protocol =
        ProtocolOf(rd_kafka_ConsumerGroupListing_type(listing),
                   rd_kafka_ConsumerGroupListing_is_simple_consumer_group(listing) != 0);
    NoteListedGroup(cluster, broker, rd_kafka_ConsumerGroupListing_group_id(listing), protocol,
                    StateOf(rd_kafka_ConsumerGroupListing_state(listing), protocol), at);
  }
  const auto** errors = rd_kafka_ListConsumerGroups_result_errors(result, &count);
  if (count > 0) return rd_kafka_error_code(errors[0]);
  cluster.listed_at[broker] = at;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

std::int32_t KafkaHash(std::string_view name, std::int32_t count) {
  std::uint32_t hash = 0;
  const auto add = [&](std::uint32_t unit) { hash = (31 * hash) + unit; };
  while (!name.empty()) {
    // Java reads a bad byte as the replacement character.
    const auto [point, length] =
        DecodeFirst(name).value_or(CodePoint{.value = 0xFFFD, .length = 1});
    name.remove_prefix(length);
    if (point >= 0x10000) add(0xD800 + ((point - 0x10000) >> 10U));
    add(point >= 0x10000 ? 0xDC00 + (point & 0x3FFU) : point);
  }
  const auto value = static_cast<std::int32_t>(hash);
  return value == std::numeric_limits<std::int32_t>::min() ? 0 : std::abs(value) % count;
}

void NoteListedGroup(Cluster& cluster, BrokerId broker, std::string_view name,
                     GroupProtocol protocol, GroupState state, Time at) {
  cluster.any_group = true;
  KnownGroup* known = GroupNamed(cluster, name);
  if (known == nullptr) return;
  Group& group = known->group;
  // Two brokers list a group while it moves.
  if (known->listed_at >= cluster.round && RightfulCoordinator(cluster, group) != broker) return;
  group.coordinator = broker;
  group.protocol = protocol;
  known->listed_state = state;
  known->listed_at = at;
  known->missed = 0;
}

void AskGroupLists(Cluster& cluster, Calls& calls) {
  for (auto* times : {&cluster.listed_at, &cluster.first_asked_at}) {
    std::erase_if(*times, [&](const auto& entry) {
      return std::ranges::count(cluster.brokers, entry.first, &Broker::id) == 0;
    });
  }
  for (const Broker& broker : cluster.brokers) {
    cluster.first_asked_at.try_emplace(broker.id, cluster.round);
    if (!calls.IsFree(broker.id)) continue;
    calls.Add(broker.id,
              {.op = RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPS,
               .send = rd_kafka_ListConsumerGroups,
               .handle = [&cluster, id = broker.id](
                             auto* reply, Time at) { return TakeList(cluster, id, reply, at); },
               .collector = "groups"});
  }
}

void SettleGroupList(Cluster& cluster) {
  const auto answered = [&](std::optional<BrokerId> broker) {
    const auto found = broker ? cluster.listed_at.find(*broker) : cluster.listed_at.end();
    return found != cluster.listed_at.end() && found->second >= cluster.round;
  };
  const KnownTopic* offsets = cluster.OffsetsTopic();
  cluster.groups_complete =
      std::ranges::all_of(cluster.brokers, answered, &Broker::id) &&
      (offsets == nullptr ||
       std::ranges::all_of(offsets->topic.layout, answered, &PartitionLayout::leader));
  // A group that the user named is shown even if Kafka has never heard of it.
  const std::vector<std::string>& named = cluster.options.groups.literals;
  for (const std::string& name : named) GroupNamed(cluster, name);

  for (auto at = cluster.groups.begin(); at != cluster.groups.end();) {
    auto& [name, known] = *at;
    Group& group = known.group;
    if (offsets != nullptr) group.offsets_partition = OffsetsPartitionOf(cluster, name);
    if (known.listed_at < cluster.round &&
        (cluster.groups_complete || answered(RightfulCoordinator(cluster, group)))) {
      ++known.missed;
    }
    // For a moment, a group that moves is listed by neither broker.
    const bool gone = known.missed >= (known.listed_at ? 3 : 1);
    if (gone && std::ranges::count(named, name) > 0 && IsOurs(cluster, name)) {
      group = {.name = group.name,
               .described_at = cluster.round,
               .state = GroupState::kDead,
               .commits_at = cluster.round};
      known.commits_asked_at.reset();
    } else if (gone || (cluster.options.shard.count > 1 && !IsOurs(cluster, name))) {
      at = cluster.groups.erase(at);
      continue;
    }
    ++at;
  }
}

void CountOtherGroups(Cluster& cluster, Calls& calls) {
  // Only the old call lists groups of every kind. It shows all but classic ones as dead.
  const rd_kafka_group_list* reply = nullptr;
  const rd_kafka_resp_err_t error =
      rd_kafka_list_groups(calls.client().get(), nullptr, &reply, 1500);
  if (reply == nullptr) return;
  const Handle<const rd_kafka_group_list, rd_kafka_group_list_destroy> list(reply);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return;
  std::map<std::string, std::int64_t> counts = {{"connect", 0}, {"share_or_streams", 0}};
  for (const rd_kafka_group_info& group : std::span(list->groups, list->group_cnt)) {
    const std::string_view type = group.protocol_type;
    if (group.err != 0 || cluster.groups.contains(group.group) || !IsOurs(cluster, group.group))
      continue;
    if (type == "connect") {
      ++counts["connect"];
    } else if (std::string_view(group.state) == "Dead") {
      ++counts["share_or_streams"];
    } else if (!type.empty() && type != "consumer") {
      ++counts["other"];
    }
  }
  cluster.unwatched.clear();
  for (const auto& [reason, count] : counts)
    cluster.unwatched.push_back({.reason = reason, .count = count});
}

}  // namespace lagwatch
