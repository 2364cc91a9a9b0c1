// The few topic and broker settings that the rules use. Each needs a right of its own.
#include "collectors/configs.h"

#include <charconv>
#include <span>

#include "collectors/topics.h"

namespace lagwatch {
namespace {

using Resource = Handle<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>;

constexpr std::size_t kTopicsPerCall = 500;

// Absent if it is missing or negative, which means unlimited.
std::optional<std::int64_t> NumberOf(const Settings& settings, std::string_view key) {
  const auto found = settings.find(key);
  std::int64_t number = -1;
  if (found != settings.end()) std::from_chars(found->second.begin(), found->second.end(), number);
  return number < 0 ? std::nullopt : std::optional(number);
}

std::optional<Duration> DurationOf(const Settings& settings, std::string_view key, Duration unit) {
  constexpr Duration kForever = std::chrono::years(100);
  const auto number = NumberOf(settings, key);
  return number && *number < kForever / unit ? std::optional(*number * unit) : std::nullopt;
}

TopicConfig TopicConfigOf(const Settings& settings) {
  TopicConfig config = {.retention = DurationOf(settings, "retention.ms", Duration(1)),
                        .retention_bytes = NumberOf(settings, "retention.bytes")};
  if (const auto least = NumberOf(settings, "min.insync.replicas")) {
    config.min_insync_replicas = static_cast<std::int32_t>(*least);
  }
  if (const auto policy = settings.find("cleanup.policy"); policy != settings.end()) {
    config.deletes = policy->second.find("delete") != std::string_view::npos;
  }
  return config;
}

}  // namespace

Call::Send DescribeConfigs(rd_kafka_ResourceType_t type, std::vector<std::string> names,
                           std::vector<const char*> keys) {
  return [type, names = std::move(names), keys = std::move(keys)](auto* handle, auto* options,
                                                                  auto* queue) {
    std::vector<Resource> owned;
    std::vector<rd_kafka_ConfigResource_t*> resources;
    for (const std::string& name : names) {
      resources.push_back(
          owned.emplace_back(rd_kafka_ConfigResource_new(type, name.c_str())).get());
      // Naming a key, with any value, makes the request ask for that key alone.
      for (const char* key : keys) rd_kafka_ConfigResource_set_config(resources.back(), key, "");
    }
    rd_kafka_DescribeConfigs(handle, resources.data(), resources.size(), options, queue);
  };
}

std::span<const rd_kafka_ConfigResource_t*> ResourcesOf(rd_kafka_event_t* reply) {
  std::size_t count = 0;
  const auto** resources = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(reply), &count);
  return {resources, count};
}

Settings SettingsOf(const rd_kafka_ConfigResource_t* resource) {
  Settings settings;
  std::size_t size = 0;
  const auto** entries = rd_kafka_ConfigResource_configs(resource, &size);
  const bool of_group = rd_kafka_ConfigResource_type(resource) == RD_KAFKA_RESOURCE_GROUP;
  for (const auto* entry : std::span(entries, size)) {
    // Kafka 4.2 gives a streams group's default as its own built-in one, whatever the brokers have.
    if (of_group && rd_kafka_ConfigEntry_source(entry) != RD_KAFKA_CONFIG_SOURCE_GROUP_CONFIG)
      continue;
    const char* value = rd_kafka_ConfigEntry_value(entry);
    if (value != nullptr) settings[rd_kafka_ConfigEntry_name(entry)] = value;
  }
  return settings;
}

GroupSettings GroupSettingsOf(const Settings& settings, const std::string& prefix,
                              GroupProtocol protocol) {
  const std::string stem = prefix + std::string(ToString(protocol));
  GroupSettings own = {.session_timeout =
                           DurationOf(settings, stem + ".session.timeout.ms", Duration(1))};
  if (const auto limit = NumberOf(settings, stem + ".delivery.count.limit"))
    own.delivery_limit = static_cast<std::int32_t>(*limit);
  return own;
}

void Topics::RefuseConfig(rd_kafka_ResourceType_t type, std::string_view name,
                          rd_kafka_resp_err_t error) {
  const std::string reason = ReasonOf(error);
  if (reason != "denied" && reason != "unsupported") return;
  config_refusal_ = reason;
  if (type == RD_KAFKA_RESOURCE_BROKER) {
    settings_denied_.Refuse(context_, kSweepPeriod);
  } else if (const auto found = topics_.find(name); found != topics_.end()) {
    found->second.config_denied.Refuse(context_, kSweepPeriod);
  }
}

void Topics::NoteRefusedConfigs() {
  const auto note = [&](const char* feature, const char* message) {
    context_.problems.Note({.reason = config_refusal_, .feature = feature, .message = message});
  };
  if (settings_denied_.refused()) {
    note("broker_config",
         "lagwatch lacks DescribeConfigs on the cluster, so KafkaOffsetsExpiring is off.");
  }
  if (std::ranges::any_of(topics_,
                          [](const auto& one) { return one.second.config_denied.refused(); })) {
    note("topic_config",
         "lagwatch lacks DescribeConfigs on topics, so KafkaUnderMinIsr and time-based retention "
         "are off there.");
  }
}

rd_kafka_resp_err_t Topics::TakeConfig(const rd_kafka_ConfigResource_t* resource, Time at) {
  const rd_kafka_ResourceType_t type = rd_kafka_ConfigResource_type(resource);
  const std::string_view name = rd_kafka_ConfigResource_name(resource);
  const rd_kafka_resp_err_t error = rd_kafka_ConfigResource_error(resource);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    RefuseConfig(type, name, error);
    return error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ? RD_KAFKA_RESP_ERR_NO_ERROR : error;
  }
  const Settings settings = SettingsOf(resource);
  if (type == RD_KAFKA_RESOURCE_BROKER) {
    offsets_retention_ = DurationOf(settings, "offsets.retention.minutes", std::chrono::minutes(1));
    group_session_timeout_ = DurationOf(settings, "group.consumer.session.timeout.ms", Duration(1));
    streams_defaults_ = GroupSettingsOf(settings, "group.", GroupProtocol::kStreams);
    share_defaults_ = GroupSettingsOf(settings, "group.", GroupProtocol::kShare);
    settings_denied_ = {};
    settings_due_ = context_.Due(kSweepPeriod);
  } else if (const auto found = topics_.find(name); found != topics_.end()) {
    Known& known = found->second;
    known.topic.config = TopicConfigOf(settings);
    known.config_at = at;
    known.config_denied = {};
    known.config_due = context_.Due(kSweepPeriod);
  }
  return error;
}

Call Topics::ConfigsCall(rd_kafka_ResourceType_t type, std::vector<std::string> names,
                         std::vector<const char*> keys) {
  Call::Send send = DescribeConfigs(type, names, std::move(keys));
  const auto take = [this](rd_kafka_event_t* reply, Time at) {
    rd_kafka_resp_err_t worst = RD_KAFKA_RESP_ERR_NO_ERROR;
    for (const auto* resource : ResourcesOf(reply)) {
      const rd_kafka_resp_err_t error = TakeConfig(resource, at);
      if (error != RD_KAFKA_RESP_ERR_NO_ERROR) worst = error;
    }
    return worst;
  };
  // A broker without this call fails all of it at once.
  auto refused = [this, type, names = std::move(names)](rd_kafka_resp_err_t error) {
    if (ReasonOf(error) != "unsupported") return;
    for (const std::string& name : names) RefuseConfig(type, name, error);
  };
  return {.fact = Fact::kConfigs,
          .op = RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS,
          .send = std::move(send),
          .handle = take,
          .refused = std::move(refused),
          .collector = type == RD_KAFKA_RESOURCE_BROKER ? "broker_config" : "topic_config"};
}

void Topics::AskConfigs() {
  const std::optional<BrokerId> broker = calls_.Quickest();
  if (!broker || !calls_.IsFree(*broker, Fact::kConfigs)) return;
  // An answer puts the next try off for longer. A new topic may not have reached this broker yet.
  const auto take_turn = [&](Time& due, const Backoff& denied) {
    if (due > context_.began || !denied.IsDue(context_)) return false;
    due = context_.Due(due == Time{} ? 2 : kBoundsPeriod);
    return true;
  };
  std::vector<std::vector<std::string>> chunks;
  for (auto& [name, known] : topics_) {
    if (known.topic.layout.empty() || !take_turn(known.config_due, known.config_denied)) continue;
    if (chunks.empty() || chunks.back().size() == kTopicsPerCall) chunks.emplace_back();
    chunks.back().push_back(name);
  }
  for (std::vector<std::string>& chunk : chunks) {
    calls_.Add(*broker, ConfigsCall(RD_KAFKA_RESOURCE_TOPIC, std::move(chunk),
                                    {"min.insync.replicas", "retention.ms", "retention.bytes",
                                     "cleanup.policy"}));
  }
  if (!take_turn(settings_due_, settings_denied_)) return;
  calls_.Add(*broker,
             ConfigsCall(RD_KAFKA_RESOURCE_BROKER, {std::to_string(*broker)},
                         {"offsets.retention.minutes", "group.consumer.session.timeout.ms",
                          "group.streams.session.timeout.ms", "group.share.session.timeout.ms",
                          "group.share.delivery.count.limit"}));
}

}  // namespace lagwatch
