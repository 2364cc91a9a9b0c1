#include "daemon/metrics/catalogue.h"

#include <array>
#include <cstddef>

namespace lagwatch::metrics {
namespace {

using enum Metric;
using enum MetricType;

const std::vector<std::string_view> kByTopic = {"topic"};
const std::vector<std::string_view> kByPartition = {"topic", "partition"};
const std::vector<std::string_view> kByGroup = {"consumergroup"};
const std::vector<std::string_view> kByGroupTopic = {"consumergroup", "topic"};
const std::vector<std::string_view> kByGroupPartition = {"consumergroup", "topic", "partition"};
const std::vector<std::string_view> kByAlertmanager = {"alertmanager", "address"};

// clang-format off
const std::array<MetricSpec, static_cast<std::size_t>(kProcessThreads) + 1> kCatalogue = {{
    {kBrokers, "kafka_brokers", kGauge, {},
     "Brokers in the cluster."},
    {kBrokerInfo, "kafka_broker_info", kGauge, {"id", "address"},
     "1 for each broker, with its advertised host and port."},
    {kTopicPartitions, "kafka_topic_partitions", kGauge, kByTopic,
     "Partitions of the topic."},
    {kPartitionCurrentOffset, "kafka_topic_partition_current_offset", kGauge, kByPartition,
     "End offset (high watermark) at the last poll."},
    {kPartitionOldestOffset, "kafka_topic_partition_oldest_offset", kGauge, kByPartition,
     "Log start offset."},
    {kPartitionLeader, "kafka_topic_partition_leader", kGauge, kByPartition,
     "Id of the leading broker. Absent with no leader."},
    {kPartitionReplicas, "kafka_topic_partition_replicas", kGauge, kByPartition,
     "Replicas of the partition."},
    {kPartitionInSyncReplicas, "kafka_topic_partition_in_sync_replica", kGauge, kByPartition,
     "Replicas that are in sync."},
    {kPartitionLeaderIsPreferred, "kafka_topic_partition_leader_is_preferred", kGauge, kByPartition,
     "1 if the first replica leads, else 0."},
    {kPartitionUnderReplicated, "kafka_topic_partition_under_replicated_partition", kGauge,
     kByPartition, "1 if a replica is out of sync, else 0."},
    {kGroupMembers, "kafka_consumergroup_members", kGauge, kByGroup,
     "Members of the group."},
    {kGroupCurrentOffset, "kafka_consumergroup_current_offset", kGauge, kByGroupPartition,
     "Committed offset at the last poll. Absent with no commit."},
    {kGroupCurrentOffsetSum, "kafka_consumergroup_current_offset_sum", kGauge, kByGroupTopic,
     "Sum of the committed offsets."},
    {kGroupLag, "kafka_consumergroup_lag", kGauge, kByGroupPartition,
     "End offset minus committed offset at the last poll, never negative. Absent with no commit."},
    {kGroupLagSum, "kafka_consumergroup_lag_sum", kGauge, kByGroupTopic,
     "Sum of the lags that are known."},
    {kExporterBuildInfo, "kafka_exporter_build_info", kGauge, {"version", "revision"},
     "1, for queries that find kafka_exporter by it. The version starts with lagwatch-."},

    {kAlert, "lagwatch_alert", kGauge, {"alert", "severity", "scope", "kafka_cluster"},
     "1 while the alert fires, with all of its labels. Absent while it is unconfirmed."},
    {kAlertInfo, "lagwatch_alert_info", kGauge,
     {"alert", "severity", "scope", "kafka_cluster", "cause"},
     "1 while the alert fires, with its labels and its likely cause."},
    {kPartitionProblem, "lagwatch_partition_problem", kGauge,
     {"consumergroup", "topic", "partition", "problem"},
     "1 for each partition on which the group has a problem."},

    {kGroupState, "lagwatch_group_state", kGauge, {"consumergroup", "state"},
     "1, with the state that the coordinator reports."},
    {kGroupInfo, "lagwatch_group_info", kGauge,
     {"consumergroup", "protocol", "assignor", "coordinator", "expect", "verdict"},
     "1, with facts about the group and the verdict on it."},
    {kStateTransitions, "lagwatch_group_state_transitions_total", kCounter, kByGroup,
     "Changes of the group's state."},
    {kRebalances, "lagwatch_group_rebalances_total", kCounter, kByGroup,
     "Rebalances. Without the offsets topic, only those that polling can see."},
    {kRebalancingSeconds, "lagwatch_group_rebalancing_seconds_total", kCounter, kByGroup,
     "Time spent rebalancing."},
    {kMemberDepartures, "lagwatch_group_member_departures_total", kCounter, kByGroup,
     "Members that left or were expelled."},
    {kIdleMembers, "lagwatch_group_idle_members", kGauge, kByGroup,
     "Members that own no partition."},
    {kCommits, "lagwatch_group_commits_total", kCounter, kByGroup,
     "Partition commits. Without the offsets topic, only those seen to move."},
    {kOffsetsExpiry, "lagwatch_group_offsets_expiry_timestamp_seconds", kGauge, kByGroup,
     "When Kafka will delete the commits of a group that has stopped."},

    {kLagSeconds, "lagwatch_group_lag_seconds", kGauge, kByGroupTopic,
     "Age of the oldest unread record. Absent while only a lower bound is known."},
    {kCatchUpSeconds, "lagwatch_group_catch_up_seconds", kGauge, kByGroupTopic,
     "Time until a shrinking backlog is gone, at present rates."},
    {kMembersNeeded, "lagwatch_group_members_needed", kGauge, kByGroupTopic,
     "Members that would keep up with the input, at their present speed."},
    {kCommitAgeSeconds, "lagwatch_group_commit_age_seconds", kGauge, kByGroupTopic,
     "Time since the group last committed on the topic."},
    {kStuckSeconds, "lagwatch_group_stuck_seconds", kGauge, kByGroupTopic,
     "Longest time that a commit has stood still while records waited."},
    {kRetentionHeadroomSeconds, "lagwatch_group_retention_headroom_seconds", kGauge, kByGroupTopic,
     "Time until retention deletes an unread record, at present rates."},
    {kLostRecords, "lagwatch_group_lost_records_total", kCounter, kByGroupTopic,
     "Records deleted before the group read them."},
    {kSkippedRecords, "lagwatch_group_skipped_records_total", kCounter, kByGroupTopic,
     "Records that a commit jumped over."},
    {kRewoundRecords, "lagwatch_group_rewound_records_total", kCounter, kByGroupTopic,
     "Records that a commit went back over."},

    {kMinInsyncReplicas, "lagwatch_topic_min_insync_replicas", kGauge, kByTopic,
     "The topic's min.insync.replicas."},
    {kIsrShrinks, "lagwatch_topic_isr_shrinks_total", kCounter, kByTopic,
     "Times that a partition was seen to lose an in-sync replica."},
    {kTopicRecords, "lagwatch_topic_records_total", kCounter, kByTopic,
     "Sum of the end offsets. Only while series per partition are left out."},
    {kTopicUnderReplicated, "lagwatch_topic_under_replicated_partitions", kGauge, kByTopic,
     "Partitions with a replica out of sync. Only while series per partition are left out."},

    {kUp, "lagwatch_up", kGauge, {},
     "1 if lagwatch can see the cluster, else 0."},
    {kOffsetsTopicUp, "lagwatch_offsets_topic_up", kGauge, {},
     "1 if the tail of __consumer_offsets is caught up, else 0."},
    {kOffsetsTopicState, "lagwatch_offsets_topic_state", kGauge, {"state"},
     "1, with the state of the tail: off, starting, up, behind, denied or failing."},
    {kUnwatchedGroups, "lagwatch_unwatched_groups", kGauge, {"reason"},
     "Groups that lagwatch cannot watch: share_or_streams, connect, other or denied."},
    {kBlindSpots, "lagwatch_blind_spots", kGauge, {"feature", "reason"},
     "Things that lagwatch cannot see just now, by what is lost and why."},
    {kFactAge, "lagwatch_fact_age_seconds", kGauge, {"fact"},
     "Age at the last poll of the oldest reading in use: metadata, commits, members or end_offsets."},
    {kSeries, "lagwatch_series", kGauge, {},
     "Series about brokers, topics, groups and alerts on this page."},
    {kSeriesCut, "lagwatch_series_cut", kGauge, {},
     "Series left out because of the series limit."},

    {kBuildInfo, "lagwatch_build_info", kGauge, {"version", "revision", "compiler", "librdkafka"},
     "1, with what this lagwatch was built from."},
    {kPollInterval, "lagwatch_poll_interval_seconds", kGauge, {},
     "Time between polls. A scrape returns what the last poll found."},
    {kWindow, "lagwatch_window_seconds", kGauge, {},
     "The window: how long trouble must last."},
    {kLastPoll, "lagwatch_last_poll_timestamp_seconds", kGauge, {},
     "When the last poll ended, whether or not Kafka answered."},
    {kPollDuration, "lagwatch_poll_duration_seconds", kHistogram, {},
     "Time that a poll cycle takes."},
    {kPollOverruns, "lagwatch_poll_overruns_total", kCounter, {},
     "Poll cycles that took longer than the interval."},
    {kCollectorErrors, "lagwatch_collector_errors_total", kCounter, {"collector", "reason"},
     "Calls to Kafka that failed."},
    {kOffsetsTopicRecords, "lagwatch_offsets_topic_records_total", kCounter, {},
     "Records read from __consumer_offsets."},
    {kOffsetsTopicUndecodable, "lagwatch_offsets_topic_skipped_total", kCounter, {"reason"},
     "Records and fields skipped: unknown_type, unknown_version, unknown_tag or malformed."},
    {kConfigReloadSuccessful, "lagwatch_config_last_reload_successful", kGauge, {},
     "1 if the config was valid when last read, else 0."},
    {kConfigReloadTimestamp, "lagwatch_config_last_reload_success_timestamp_seconds", kGauge, {},
     "When a valid config was last read."},
    {kJournalUp, "lagwatch_journal_up", kGauge, {},
     "1 if the last write to the state folder worked and none hangs, else 0."},
    {kJournalBytes, "lagwatch_journal_size_bytes", kGauge, {},
     "Size of the journal on disk."},
    {kJournalWrittenBytes, "lagwatch_journal_written_bytes_total", kCounter, {},
     "Bytes written to the journal."},
    {kJournalErrors, "lagwatch_journal_errors_total", kCounter, {},
     "Writes to the journal that failed."},
    {kJournalDropped, "lagwatch_journal_dropped_snapshots_total", kCounter, {},
     "Snapshots that were not recorded, because the disk was slow or failing."},
    {kAlertmanagerUp, "lagwatch_alertmanager_up", kGauge, kByAlertmanager,
     "1 if this replica takes requests, even at a limited rate, else 0. If idle, it gets empty ones."},
    {kAlertmanagerSent, "lagwatch_alertmanager_alerts_sent_total", kCounter, kByAlertmanager,
     "Alerts delivered, repeats included."},
    {kAlertmanagerErrors, "lagwatch_alertmanager_errors_total", kCounter, kByAlertmanager,
     "Requests that failed or were refused."},
    {kAlertmanagerDropped, "lagwatch_alertmanager_alerts_dropped_total", kCounter, kByAlertmanager,
     "Alerts that were refused as invalid, and resolves that were given up on."},
    {kAlertmanagerQueue, "lagwatch_alertmanager_queue_length", kGauge, kByAlertmanager,
     "Alerts that wait to be delivered."},
    {kAlertmanagerLatency, "lagwatch_alertmanager_request_duration_seconds", kHistogram,
     kByAlertmanager, "Time that a request takes."},
    {kHttpDropped, "lagwatch_http_dropped_responses_total", kCounter, {},
     "Responses cut short because clients read too slowly, or refused because too many waited."},
    {kLogDropped, "lagwatch_log_dropped_lines_total", kCounter, {},
     "Log lines that were lost, because standard error was blocked or failing."},
    {kProcessCpu, "process_cpu_seconds_total", kCounter, {},
     "User and system CPU time used."},
    {kProcessOpenFds, "process_open_fds", kGauge, {},
     "Open file descriptors."},
    {kProcessMaxFds, "process_max_fds", kGauge, {},
     "Limit on open file descriptors."},
    {kProcessVirtualMemory, "process_virtual_memory_bytes", kGauge, {},
     "Size of the address space in use."},
    {kProcessResidentMemory, "process_resident_memory_bytes", kGauge, {},
     "Resident memory."},
    {kProcessStartTime, "process_start_time_seconds", kGauge, {},
     "When the process started, in Unix time."},
    {kProcessThreads, "process_threads", kGauge, {},
     "Threads of the process."},
}};
// clang-format on

}  // namespace

std::span<const MetricSpec> MetricCatalogue() { return kCatalogue; }

const MetricSpec& SpecOf(Metric metric) { return kCatalogue[static_cast<std::size_t>(metric)]; }

std::string_view ToString(MetricType type) {
  constexpr std::array kNames = {"gauge", "counter", "histogram"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace lagwatch::metrics
