// What is known about topics: their layouts, ids, offsets and configs. Each Ask queues calls, whose
// replies land here.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "collectors/calls.h"
#include "collectors/tail/request.h"
#include "collectors/unlisted_group.h"

namespace lagwatch {

// The request, and what its reply holds.
Call::Send DescribeTopics(std::vector<Name> topics);
std::span<const rd_kafka_TopicDescription_t*> DescriptionsOf(rd_kafka_event_t* reply);

class Topics {
 public:
  Topics(Context& context, Calls& calls) : context_(context), calls_(calls) {}

  // topics.cc
  void Clear();
  void TakeAll(const rd_kafka_metadata_t& metadata, Time asked_at);
  // Decides whose offsets to read. `read` names the topics of the watched groups, which only a
  // sidecar or a shard needs to know. `whole` says that no group has yet to tell its own.
  void Choose(const std::set<Name>& read, bool whole);
  void AskDescriptions();
  std::optional<Name> AnyDescribable() const;  // Asking about it will not be denied.
  std::optional<BrokerId> LeaderOf(std::string_view topic, PartitionId partition) const;
  // Empty if it cannot be seen.
  std::span<const PartitionOffsets> OffsetsOf(std::string_view topic) const;
  std::span<const PartitionOffsets> OffsetsTopic() const { return OffsetsOf(kOffsetsTopic); }
  bool Lacks(std::string_view topic) const;  // Kafka has been asked, and shows no such topic.
  TailRequest RequestToTail(std::string_view topic, const std::set<PartitionId>& partitions) const;
  // Whether the offsets topic is hidden from lagwatch, given that it has existed since then.
  bool HidesOffsetsTopic(Time exists_since) const;
  std::map<std::string_view, Name> NamesById() const;  // Good until the next reply.
  bool HasId(std::string_view topic) const;
  bool KnowsIds() const;  // Each topic's has been asked for, and answered.
  // Returns the number of partitions whose leaders have had time to tell their ends, and have not.
  std::int64_t Fill(Snapshot& snapshot, std::optional<Time> metadata_at);

  // offsets.cc
  void AskLogStarts(const Wanted& wanted, bool only_unknown);
  void AskEnds();
  void AskStableOffsets();

  // configs.cc
  void AskConfigs();
  const GroupSettings& group_defaults(GroupProtocol protocol) const {
    return KindOf(protocol).shares ? share_defaults_ : streams_defaults_;
  }

 private:
  struct Known {
    Topic topic;  // But for its offsets.
    std::vector<PartitionOffsets> offsets;
    std::set<std::size_t> open;        // The partitions that last showed an open transaction.
    std::optional<Time> needed_since;  // Somebody wants its offsets.
    bool described = false;
    std::optional<Time> config_at;
    Backoff description_denied;
    Backoff config_denied;
    Time id_due;
    Time config_due;
  };
  using Field = std::optional<Reading> PartitionOffsets::*;

  Known& Named(std::string_view name);
  const Known* Find(std::string_view name) const;
  static void SetLayout(Known& known, std::vector<PartitionLayout> layout);
  void TakeDescription(const rd_kafka_TopicDescription_t* description);
  Topic TopicOf(const Known& known, std::int64_t& unread) const;

  template <typename Wants>
  void AskOffsets(Fact fact, Field field, Wants wants);
  void TakeOffset(std::string_view topic, std::size_t partition, Field field, Reading reading);

  Call ConfigsCall(rd_kafka_ResourceType_t type, std::vector<std::string> names,
                   std::vector<const char*> keys);
  rd_kafka_resp_err_t TakeConfig(const rd_kafka_ConfigResource_t* resource, Time at);
  void RefuseConfig(rd_kafka_ResourceType_t type, std::string_view name, rd_kafka_resp_err_t error);
  void NoteRefusedConfigs();

  Context& context_;
  Calls& calls_;
  std::map<std::string, Known, std::less<>> topics_;

  std::optional<Time> listed_at_;  // Of all topics.
  bool chosen_whole_ = false;
  bool complete_ = false;

  Time settings_due_;
  Backoff settings_denied_;
  std::string config_refusal_ = "denied";
  std::optional<Duration> offsets_retention_;
  std::optional<Duration> group_session_timeout_;
  GroupSettings streams_defaults_;
  GroupSettings share_defaults_;
};

}  // namespace lagwatch
