// Reads __share_group_state from its start, which the brokers keep short, and goes on following it
// on a thread and a client of its own.
//
// Call it from one thread. No call waits for Kafka.
#pragma once

#include <memory>
#include <span>

#include "collectors/share/share_partition.h"
#include "collectors/tail/request.h"

namespace lagwatch {

struct ShareTailOptions {
  Credentials credentials;
  // These two are called on the tail's thread, which may outlive the tail by a moment.
  std::function<Time()> clock;
  std::function<bool(std::string_view group)> watches;  // If empty, every group.
  Duration interval = std::chrono::seconds(10);
  // Of what is in the log already: what came after the second is news, and what came between the
  // two is the recent past.
  Time past_from;
  Time news_from;
  Duration past_step{};  // One reading of a partition's progress is kept in each.
};

// One group on one partition.
struct ShareReading {
  std::string topic_id;
  PartitionId partition = 0;
  PartitionId state_partition = 0;
  std::optional<Offset> progress;
  std::optional<FailingRecord> most_delivered;
};

// What has happened there since it was last taken.
struct ShareNews {
  DeliveryTally past;
  DeliveryTally news;
};

struct ShareBatch {
  TailState state = TailState::kStarting;  // kUp if every wanted partition is covered.
  std::string error;                       // Why not, if that is known. It holds no secret.
  std::map<PartitionId, Coverage> covered;
  TailCounts counts;  // Since the tail was made.
};

class ShareTail {
 public:
  explicit ShareTail(ShareTailOptions options);
  ~ShareTail();
  ShareTail(const ShareTail&) = delete;
  ShareTail& operator=(const ShareTail&) = delete;

  // Call it in each poll. A partition that is left out is paused, and later goes on where it was.
  ShareBatch Follow(const TailRequest& request);

  std::vector<ShareReading> ReadingsOf(std::string_view group) const;
  ShareNews TakeNews(std::string_view group, const ShareReading& reading);

  // How its progress has moved lately, oldest first. Empty once Forget has been called.
  std::vector<Reading> HistoryOf(std::string_view group, const ShareReading& reading) const;
  void ForgetHistory();

 private:
  class Reader;
  std::shared_ptr<Reader> reader_;
};

}  // namespace lagwatch
