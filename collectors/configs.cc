// The few topic and broker settings that the rules use. Each needs a right of its own.
#include <charconv>
#include <span>

#include "collectors/cluster.h"

namespace lagwatch {
namespace {

using Settings = std::map<std::string_view, std::string_view>;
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

void TakeTopicConfig(KnownTopic& known, const Settings& settings, Time at) {
  TopicConfig config = {.retention = DurationOf(settings, "retention.ms", Duration(1)),
                        .retention_bytes = NumberOf(settings, "retention.bytes")};
  if (const auto least = NumberOf(settings, "min.insync.replicas")) {
    config.min_insync_replicas = static_cast<std::int32_t>(*least);
  }
  if (const auto policy = settings.find("cleanup.policy"); policy != settings.end()) {
    config.deletes = policy->second.find("delete") != std::string_view::npos;
  }
  known.topic.config = config;
  known.config_at = at;
}

rd_kafka_resp_err_t TakeConfigs(Cluster& cluster, rd_kafka_event_t* reply, Time at) {
  rd_kafka_resp_err_t worst = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::size_t count = 0;
  const auto** resources = rd_kafka_DescribeConfigs_result_resources(
      rd_kafka_event_DescribeConfigs_result(reply), &count);
  for (const auto* resource : std::span(resources, count)) {
    const rd_kafka_resp_err_t error = rd_kafka_ConfigResource_error(resource);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      if (error != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) worst = error;
      continue;
    }
    Settings settings;
    std::size_t size = 0;
    const auto** entries = rd_kafka_ConfigResource_configs(resource, &size);
    for (const auto* entry : std::span(entries, size)) {
      const char* value = rd_kafka_ConfigEntry_value(entry);
      if (value != nullptr) settings[rd_kafka_ConfigEntry_name(entry)] = value;
    }
    if (rd_kafka_ConfigResource_type(resource) == RD_KAFKA_RESOURCE_BROKER) {
      cluster.offsets_retention =
          DurationOf(settings, "offsets.retention.minutes", std::chrono::minutes(1));
      cluster.group_session_timeout =
          DurationOf(settings, "group.consumer.session.timeout.ms", Duration(1));
    } else if (const auto found = cluster.topics.find(rd_kafka_ConfigResource_name(resource));
               found != cluster.topics.end()) {
      TakeTopicConfig(found->second, settings, at);
    }
  }
  return worst;
}

Call Describe(Cluster& cluster, rd_kafka_ResourceType_t type, std::vector<std::string> names,
              std::vector<const char*> keys) {
  return {.op = RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS,
          .send =
              [type, names = std::move(names), keys = std::move(keys)](auto* handle, auto* options,
                                                                       auto* queue) {
                std::vector<Resource> owned;
                std::vector<rd_kafka_ConfigResource_t*> resources;
                for (const std::string& name : names) {
                  resources.push_back(
                      owned.emplace_back(rd_kafka_ConfigResource_new(type, name.c_str())).get());
                  // Naming a key, with any value, makes the request ask for that key alone.
                  for (const char* key : keys)
                    rd_kafka_ConfigResource_set_config(resources.back(), key, "");
                }
                rd_kafka_DescribeConfigs(handle, resources.data(), resources.size(), options,
                                         queue);
              },
          .handle = [&cluster](auto* reply, Time at) { return TakeConfigs(cluster, reply, at); },
          .collector = type == RD_KAFKA_RESOURCE_BROKER ? "broker_config" : "topic_config"};
}

}  // namespace

void AskConfigs(Cluster& cluster, Calls& calls) {
  const std::optional<BrokerId> broker = FreeBroker(cluster, calls);
  if (!broker) return;
  std::vector<std::vector<std::string>> chunks;
  for (auto& [name, known] : cluster.topics) {
    if (known.details_due > cluster.round || known.topic.layout.empty()) continue;
    // A new topic's config may not have reached this broker yet.
    known.details_due =
        cluster.Due(known.config_at || known.details_due != Time{} ? kSweepPeriod : 2);
    if (chunks.empty() || chunks.back().size() == kTopicsPerCall) chunks.emplace_back();
    chunks.back().push_back(name);
  }
  for (std::vector<std::string>& chunk : chunks) {
    calls.Add(*broker, Describe(cluster, RD_KAFKA_RESOURCE_TOPIC, std::move(chunk),
                                {"min.insync.replicas", "retention.ms", "retention.bytes",
                                 "cleanup.policy"}));
  }
  if (cluster.settings_due > cluster.round) return;
  cluster.settings_due = cluster.Due(kSweepPeriod);
  calls.Add(*broker, Describe(cluster, RD_KAFKA_RESOURCE_BROKER, {std::to_string(*broker)},
                              {"offsets.retention.minutes", "group.consumer.session.timeout.ms"}));
}

}  // namespace lagwatch
