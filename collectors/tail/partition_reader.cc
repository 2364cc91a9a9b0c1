#include "collectors/tail/partition_reader.h"

#include <algorithm>
#include <array>

namespace lagwatch {

using namespace std::chrono_literals;

Duration FetchWaitOf(Duration interval) { return std::clamp<Duration>(interval / 20, 40ms, 500ms); }

PartitionReader::PartitionReader(const Credentials& credentials, std::string_view topic,
                                 Duration fetch_wait, const char* reset)
    : fetch_wait_(fetch_wait),
      client_(credentials,
              {{"isolation.level", "read_committed"},
               {"enable.partition.eof", "true"},
               {"auto.offset.reset", reset},
               {"fetch.min.bytes", "262144"},
               {"fetch.wait.max.ms", std::to_string(fetch_wait.count())},
               {"fetch.max.bytes", "1048576"},
               {"max.partition.fetch.bytes", "262144"},
               {"message.max.bytes", "1000000"},
               {"queued.max.messages.kbytes", "1024"},
               {"queued.min.messages", "5000"},
               {"fetch.queue.backoff.ms", "5"}},
              {}),
      topic_(rd_kafka_topic_new(client_.get(), std::string(topic).c_str(), nullptr)),
      queue_(rd_kafka_queue_new(client_.get())) {}

PartitionReader::~PartitionReader() {
  for (const PartitionId partition : running_) rd_kafka_consume_stop(topic_.get(), partition);
}

void PartitionReader::Start(PartitionId partition, Offset offset) {
  if (rd_kafka_consume_start_queue(topic_.get(), partition, offset, queue_.get()) == 0) {
    running_.insert(partition);
  }
}

void PartitionReader::Stop(PartitionId partition) {
  if (running_.erase(partition) > 0) rd_kafka_consume_stop(topic_.get(), partition);
}

std::vector<PartitionReader::Message> PartitionReader::Next() {
  std::vector<Message> messages;
  // A batch would wait until it is full, on top of the time for which the fetch has.
  if (Message first{rd_kafka_consume_queue(queue_.get(), static_cast<int>(fetch_wait_.count()))}) {
    std::array<rd_kafka_message_t*, 1023> more{};
    const auto count = static_cast<std::size_t>(std::max<ssize_t>(
        0, rd_kafka_consume_batch_queue(queue_.get(), 0, more.data(), more.size())));
    messages.reserve(count + 1);
    messages.push_back(std::move(first));
    for (rd_kafka_message_t* message : std::span(more).first(count)) messages.emplace_back(message);
  }
  client_.Poll();
  return messages;
}

std::string PartitionReader::TakeComplaint() {
  Complaint complaint = client_.complaint();
  if (!complaint.message.empty()) client_.Forgive();
  return std::move(complaint.message);
}

Time StampOf(const rd_kafka_message_t& message, Time now, Duration to_wall) {
  const std::int64_t stamp = rd_kafka_message_timestamp(&message, nullptr);
  return stamp > 0 ? Time(Duration(std::min(stamp, kMostOffset))) - to_wall : now;
}

}  // namespace lagwatch
