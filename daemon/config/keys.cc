#include <array>

#include "daemon/config/config.h"

namespace lagwatch {

std::span<const ConfigKey> ConfigKeys() {
  using enum ConfigKey::Shape;
  // clang-format off
  static constexpr auto kKeys = std::to_array<ConfigKey>({
      {"brokers", kList, "", "Bootstrap brokers, as host:port. The only required setting."},
      {"cluster_name", kOne, "", "The kafka_cluster label. By default, the first broker's host."},
      {"interval", kOne, "10s", "Time between polls."},
      {"window", kOne, "5m", "How long trouble must last. The rules' other times scale with it."},
      {"group", kList, "", "Groups to watch: a name, or an anchored /regex/. By default, all."},
      {"exclude_group", kList, "", "Groups not to watch."},
      {"topic", kList, "", "Topics to watch: a name, or an anchored /regex/. By default, all."},
      {"exclude_topic", kList, "", "Topics not to watch."},
      {"offsets_topic", kOne, "auto", "Tail __consumer_offsets: auto, required or never. With never, __share_group_state is not read either."},
      {"look_back", kOne, "", "How much of the past a new process reads. By default, 12 windows. 0 is none."},
      {"look_back_size", kOne, "256MiB", "How much of __consumer_offsets it reads for that, at most."},
      {"shard", kOne, "0/1", "This process's share of the cluster, as i/n, from 0."},
      {"sidecar", kSwitch, "false", "Never exit on a bad config, and raise no cluster alerts."},
      {"command_config", kOne, "", "A client.properties file, as Kafka's own tools or kcat take."},
      {"kafka", kTree, "", "librdkafka properties. Its flag is -X key=value.", false},
      {"kafka_files", kTree, "", "librdkafka properties whose values are read from files.", false},
      {"sasl_username", kOne, "", "The SASL user."},
      {"sasl_password", kOne, "", "The SASL password.", false},
      {"sasl_password_file", kOne, "", "A file that holds the SASL password."},
      {"token_file", kOne, "", "A file that holds an OAUTHBEARER token, which something keeps fresh."},
      {"krb5_config", kOne, "", "The krb5.conf for Kerberos. By default, KRB5_CONFIG or the system's."},
      {"aws_msk_iam", kSwitch, "false", "Log in to Amazon MSK by IAM."},
      {"aws_region", kOne, "", "The cluster's region. By default, that in a broker's name, or AWS_REGION."},
      {"aws_profile", kOne, "", "A profile in AWS's files. By default, AWS's usual sources of credentials."},
      {"aws_role_arn", kOne, "", "A role to assume with those credentials."},
      {"aws_role_session_name", kOne, "", "The name of that role's session. By default, lagwatch."},
      {"aws_external_id", kOne, "", "The external id, if that role asks for one."},
      {"aws_sts_region", kOne, "", "The region in which roles are assumed. By default, the cluster's."},
      {"alertmanager", kList, "", "Alertmanager URLs. Alerts go to every address of each."},
      {"alertmanager_client", kTree, "", "TLS, credentials and headers for Alertmanager.", false},
      {"push_info", kSwitch, "false", "Also push alerts of severity info."},
      {"external_url", kOne, "", "Where people reach the status page, for links in alerts. {shard} in it is the shard's number."},
      {"runbook_url", kOne, "", "Your own runbook. Each alert's name is added to it."},
      {"labels", kTree, "", "Labels for every alert.", false},
      {"annotations", kTree, "", "Annotations for every alert.", false},
      {"rules", kTree, "", "Settings by alert name.", false},
      {"overrides", kTree, "", "Settings by group, topic or both.", false},
      {"expect", kOne, "", "For every group: auto, always, intermittent or ignore."},
      {"max_idle", kOne, "", "How long an intermittent group may be away. By default, 26 hours."},
      {"max_commit_gap", kOne, "", "Commit gap allowed until the rhythm is known. By default, 75 minutes."},
      {"dead_letter_topic", kList, "/(?i).*[._-](dlt|dlq|dead[._-]?letters?)/", "Dead-letter topics: a name, or an anchored /regex/."},
      {"retry_topic", kList, "/(?i).*[._-]retry([._-]?[0-9]+[a-z]*)*/", "Retry topics, whose records wait by design: a name, or an anchored /regex/."},
      {"listen", kList, ":9308", "Addresses to serve HTTP on."},
      {"metrics_path", kOne, "/metrics", "The path of the metrics page."},
      {"web_config_file", kOne, "", "TLS and basic auth for that port, in Prometheus's web-config format."},
      {"web", kTree, "", "The same, written in place.", false},
      {"kafka_metrics", kSwitch, "true", "Export kafka_exporter's kafka_* families."},
      {"metric_labels", kTree, "", "Constant labels for the kafka_* families.", false},
      {"series", kOne, "partitions", "partitions, assigned (only those that members own) or totals."},
      {"max_series", kOne, "1000000", "Past this many series, export totals only. 0 is no limit."},
      {"history_size", kOne, "16MiB", "Memory for the history of offsets and lag."},
      {"state_dir", kOne, "", "A folder for the journal, which outlasts restarts and can be replayed."},
      {"state_max_age", kOne, "7d", "How far back the journal goes."},
      {"state_max_size", kOne, "256MiB", "How large the journal gets."},
      {"incidents_max_age", kOne, "30d", "How long the record of a past incident is kept."},
      {"incidents_max_size", kOne, "32MiB", "How much room those records take, on disk and in memory."},
      {"log_level", kOne, "info", "debug, info, warn or error."},
      {"log_format", kOne, "text", "text or json."},
  });
  // clang-format on
  return kKeys;
}

}  // namespace lagwatch
