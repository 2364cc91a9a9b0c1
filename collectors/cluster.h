// What the collectors know between cycles, and the steps of one cycle. Each step queues its calls;
// Calls::Wait then runs them, and their replies land here.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/calls.h"
#include "collectors/problems.h"
#include "collectors/tail/offsets_tail.h"
#include "model/snapshot.h"

namespace lagwatch {

// How many intervals apart the slower facts are read.
inline constexpr int kBoundsPeriod = 6;  // Log starts and last stable offsets.
inline constexpr int kSweepPeriod = 30;  // Configs, topic ids, and what the tail stands in for.

struct KnownTopic {
  Topic topic;  // But for its offsets.
  std::vector<PartitionOffsets> offsets;
  std::set<std::size_t> open;  // The partitions that last showed an open transaction.
  bool needed = false;         // Somebody wants its offsets.
  std::optional<Time> config_at;
  Time details_due;
  Time starts_due;
  Time stable_due;
};

struct KnownGroup {
  Group group;
  GroupState listed_state = GroupState::kUnknown;
  std::optional<Time> listed_at;
  int missed = 0;  // Rounds in a row in which its coordinator did not list it.
  bool denied = false;
  std::optional<Time> members_asked_at;
  std::optional<Time> commits_asked_at;
  Time sweep_due;
  // A reply that came late waits here, so that no commit is newer than the end offsets beside it.
  std::optional<std::pair<Time, SharedArray<TopicCommits>>> fetched;
};

struct Cluster {
  CollectorOptions options;
  Problems problems;
  NameTable names;
  Time round;       // When this cycle began.
  Time drained_at;  // When it took in what the tail had read.

  std::string id;
  std::optional<Time> metadata_at;
  Duration metadata_took{};
  std::vector<Broker> brokers;
  std::map<std::string, KnownTopic, std::less<>> topics;
  bool topics_complete = false;

  std::map<std::string, KnownGroup, std::less<>> groups;
  std::map<BrokerId, Time> listed_at;  // When each broker last listed its groups cleanly.
  std::map<BrokerId, Time> first_asked_at;
  bool any_group = false;  // Watched or not.
  bool groups_complete = false;
  std::vector<UnwatchedGroups> unwatched;

  Time settings_due;
  std::optional<Duration> offsets_retention;
  std::optional<Duration> group_session_timeout;

  Time Due(int periods) const {
    return round + (periods * options.interval) - (options.interval / 2);
  }
  const KnownTopic* OffsetsTopic() const {
    const auto found = topics.find(kOffsetsTopic);
    return found == topics.end() || found->second.topic.layout.empty() ? nullptr : &found->second;
  }
};

// metadata.cc. The first blocks, and says whether any broker answered.
bool ReadMetadata(Cluster& cluster, Calls& calls, SteadyTime deadline,
                  const std::atomic<bool>& interrupted);
void ChooseTopics(Cluster& cluster);
void AskTopicIds(Cluster& cluster, Calls& calls);

// configs.cc
void AskConfigs(Cluster& cluster, Calls& calls);

// group_list.cc
void AskGroupLists(Cluster& cluster, Calls& calls);
void NoteListedGroup(Cluster& cluster, BrokerId broker, std::string_view name,
                     GroupProtocol protocol, GroupState state, Time at);
void SettleGroupList(Cluster& cluster);
void CountOtherGroups(Cluster& cluster, Calls& calls);  // Blocks.

// group_details.cc
void ApplyTail(Cluster& cluster, TailBatch batch);
void AskGroupDetails(Cluster& cluster, Calls& calls);
void AcceptCommits(Cluster& cluster);

// offsets.cc
void AskLogStarts(Cluster& cluster, Calls& calls, const Wanted& wanted);
void AskEnds(Cluster& cluster, Calls& calls);
void AskStableOffsets(Cluster& cluster, Calls& calls);

// A broker that has nothing outstanding, for calls that any broker can answer.
std::optional<BrokerId> FreeBroker(const Cluster& cluster, const Calls& calls);

// Java's String.hashCode of the name, made positive as Kafka does, modulo `count`.
std::int32_t KafkaHash(std::string_view name, std::int32_t count);

}  // namespace lagwatch
