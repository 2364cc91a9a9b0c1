// Gives share groups their progress and deliveries, from the tail of __share_group_state. That
// tail runs only while there is a group that may be one.
#pragma once

#include "collectors/known_group.h"
#include "collectors/share/share_tail.h"
#include "collectors/topics.h"

namespace lagwatch {

class ShareGroups {
 public:
  ShareGroups(Context& context, const Topics& topics) : context_(context), topics_(topics) {}

  // Reads the log anew, as after a reload.
  void Reset() { tail_.reset(); }

  // Call it in each poll, with the groups that librdkafka does not list.
  void Follow(std::span<KnownGroup* const> groups, const Credentials& credentials);

  // How the group's partitions have moved lately. One that has not has no entry.
  std::vector<TopicPast> PastOf(const KnownGroup& known) const;
  void ForgetPasts();

  const TailCounts& counts() const { return counts_; }

 private:
  std::optional<std::string> WhatIsMissing(const KnownGroup& known) const;
  std::set<PartitionId> PartitionsFor(std::span<KnownGroup* const> groups) const;
  std::optional<Name> TopicOf(const KnownGroup& known, const ShareReading& reading) const;
  void Update(KnownGroup& known);
  void TakeReadings(KnownGroup& known, const std::vector<ShareReading>& readings, Time as_of);

  Context& context_;
  const Topics& topics_;
  std::optional<ShareTail> tail_;
  ShareBatch batch_;
  bool searched_ = false;  // This poll has all of the log, but for what cannot be read.
  std::map<std::string, Name, std::less<>> names_;  // By topic id.
  const Time began_ = context_.now();
  std::optional<Time> followed_at_;
  TailCounts counts_;
};

}  // namespace lagwatch
