#include "collectors/tail/offsets_tail.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <thread>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Message = Handle<rd_kafka_message_t, rd_kafka_message_destroy>;

constexpr int kDrainsOfRest = 30;
constexpr int kMostDrainsBehind = 6;
constexpr std::size_t kMostPendingMembers = 100'000;

struct Position {
  Offset start = 0;
  std::optional<Offset> next;  // Known once the broker has answered a fetch.
  bool started = false;
  int drains_behind = 0;
};

void AddCommit(TailedGroup& group, const CommitRecord& record, Time now) {
  if (!record.offset) {
    group.refetch = true;
    return;
  }
  ++group.commit_records;
  auto topic = std::ranges::find(group.topics, record.topic, &TailedTopic::name);
  if (topic == group.topics.end())
    topic = group.topics.insert(topic, {.name = std::string(record.topic)});
  auto at = std::ranges::lower_bound(topic->commits, record.partition, {}, &Commit::partition);
  if (at == topic->commits.end() || at->partition != record.partition)
    at = topic->commits.insert(at, Commit{});
  *at = {.partition = record.partition, .offset = *record.offset, .committed_at = now};
}

}  // namespace

class OffsetsTail::Reader {
 public:
  explicit Reader(TailOptions options)
      : options_(std::move(options)),
        pause_(std::clamp<Duration>(options_.interval / 20, 40ms, 500ms)) {}

  void Run() {
    while (!stopped_) {
      if (!Wanted()) {
        std::this_thread::sleep_for(pause_);
        continue;
      }
      try {
        Follow();
      } catch (const std::runtime_error&) {
        const std::scoped_lock lock(mutex_);
        Rest(TailState::kFailing);
      }
    }
  }

  void Stop() { stopped_ = true; }

  TailBatch Drain(const std::map<PartitionId, std::optional<Offset>>& ends) {
    const std::scoped_lock lock(mutex_);
    TailBatch batch = {.state = TailState::kUp, .counts = counts_};
    for (auto& [name, group] : std::exchange(pending_, {})) {
      if (group) batch.groups.push_back(std::move(*group));
    }
    last_ = pending_.end();
    records_ = 0;
    members_ = 0;
    drained_at_ = std::chrono::steady_clock::now();
    if (rest_left_ > 0) {
      --rest_left_;
      return {.state = resting_as_, .counts = counts_};
    }
    std::erase_if(positions_, [&](const auto& entry) { return !ends.contains(entry.first); });
    for (const auto& [partition, end] : ends) {
      auto at = positions_.find(partition);
      if (at == positions_.end() && end)
        at = positions_.emplace(partition, Position{.start = *end}).first;
      if (at != positions_.end() && end && at->second.next >= *end) {
        at->second.drains_behind = 0;
        batch.covered.insert(partition);
        continue;
      }
      const bool late =
          at != positions_.end() && ++at->second.drains_behind > (at->second.next ? 1 : 4);
      batch.state =
          late || batch.state == TailState::kBehind ? TailState::kBehind : TailState::kStarting;
      // Jump to the end, rather than work through what polling has told already.
      if (late && at->second.drains_behind > kMostDrainsBehind && end) at->second = {.start = *end};
    }
    return batch;
  }

 private:
  bool Wanted() {
    const std::scoped_lock lock(mutex_);
    return !positions_.empty();
  }

  void Rest(TailState state) {
    positions_.clear();
    pending_.clear();
    last_ = pending_.end();
    resting_as_ = state;
    rest_left_ = kDrainsOfRest;
  }

  // Reads for as long as any partition is wanted.
  void Follow() {
    Client client(options_.credentials,
                  {{"isolation.level", "read_committed"},
                   {"enable.partition.eof", "true"},
                   {"auto.offset.reset", "error"},
                   // Few large fetches cost both sides far less than one for each commit.
                   {"fetch.min.bytes", "262144"},
                   {"fetch.wait.max.ms", std::to_string(pause_.count())},
                   {"fetch.max.bytes", "1048576"},
                   {"max.partition.fetch.bytes", "262144"},
                   {"message.max.bytes", "1000000"},
                   {"queued.max.messages.kbytes", "1024"},
                   {"queued.min.messages", "5000"},
                   {"fetch.queue.backoff.ms", "5"}},
                  {});
    const Handle<rd_kafka_topic_t, rd_kafka_topic_destroy> topic(
        rd_kafka_topic_new(client.get(), std::string(kOffsetsTopic).c_str(), nullptr));
    const Handle<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(client.get()));
    std::set<PartitionId> running;
    std::array<rd_kafka_message_t*, 1024> messages{};
    while (Steer(topic.get(), queue.get(), running)) {
      const auto count = rd_kafka_consume_batch_queue(queue.get(), static_cast<int>(pause_.count()),
                                                      messages.data(), messages.size());
      client.Poll();
      const Time now = options_.clock();
      const std::scoped_lock lock(mutex_);
      for (rd_kafka_message_t* message :
           std::span(messages).first(static_cast<std::size_t>(std::max<ssize_t>(count, 0)))) {
        Take(*Message(message), now);
      }
      const double elapsed = std::max(
          Seconds(options_.interval),
          std::chrono::duration<double>(std::chrono::steady_clock::now() - drained_at_).count());
      if (static_cast<double>(records_) >
              elapsed * static_cast<double>(options_.max_records_per_second) ||
          members_ > kMostPendingMembers) {
        Rest(TailState::kBehind);
      }
    }
  }

  // Starts and stops partitions as Drain has decided. False if none is left.
  bool Steer(rd_kafka_topic_t* topic, rd_kafka_queue_t* queue, std::set<PartitionId>& running) {
    std::vector<PartitionId> stop;
    std::map<PartitionId, Offset> start;
    {
      const std::scoped_lock lock(mutex_);
      if (stopped_) positions_.clear();
      std::ranges::copy_if(running, std::back_inserter(stop), [&](PartitionId partition) {
        const auto at = positions_.find(partition);
        return at == positions_.end() || !at->second.started;
      });
      for (auto& [partition, position] : positions_) {
        if (!std::exchange(position.started, true)) start[partition] = position.start;
      }
    }
    for (const PartitionId partition : stop) {
      rd_kafka_consume_stop(topic, partition);
      running.erase(partition);
    }
    for (const auto& [partition, offset] : start) {
      if (rd_kafka_consume_start_queue(topic, partition, offset, queue) == 0)
        running.insert(partition);
    }
    return !running.empty();
  }

  void Take(const rd_kafka_message_t& message, Time now) {
    if (message.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) Rest(TailState::kDenied);
    const auto at = positions_.find(message.partition);
    if (at == positions_.end() || !at->second.started) return;
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) at->second.next = message.offset;
    if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) positions_.erase(at);
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return;
    at->second.next = message.offset + 1;
    ++counts_.records;
    ++records_;

    const std::string_view key(static_cast<const char*>(message.key), message.key_len);
    const std::optional<std::string_view> name = GroupOfKey(key);
    TailedGroup* group = name ? PendingOf(*name) : nullptr;
    if (name && group == nullptr) return;
    std::optional<std::string_view> value;
    if (message.payload != nullptr)
      value.emplace(static_cast<const char*>(message.payload), message.len);
    OffsetsRecord record = DecodeOffsetsRecord(key, value, counts_);
    if (group == nullptr) return;
    if (const auto* commit = std::get_if<CommitRecord>(&record)) AddCommit(*group, *commit, now);
    if (auto* membership = std::get_if<GroupRecord>(&record)) {
      membership->at = now;
      members_ += 1 + membership->members.size();
      group->records.push_back(std::move(*membership));
    }
  }

  // Null for a group that is not watched. A group's records mostly come in a row.
  TailedGroup* PendingOf(std::string_view name) {
    if (last_ == pending_.end() || last_->first != name) last_ = pending_.find(name);
    if (last_ == pending_.end()) {
      last_ = pending_.emplace(name, std::nullopt).first;
      if (!options_.watches || options_.watches(name))
        last_->second = TailedGroup{.name = std::string(name)};
    }
    return last_->second ? &*last_->second : nullptr;
  }

  const TailOptions options_;
  const Duration pause_;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;  // Guards all below.
  std::map<PartitionId, Position> positions_;
  std::map<std::string, std::optional<TailedGroup>, std::less<>> pending_;
  decltype(pending_)::iterator last_ = pending_.end();
  TailCounts counts_;
  std::int64_t records_ = 0;  // Since the last Drain.
  std::size_t members_ = 0;
  std::chrono::steady_clock::time_point drained_at_ = std::chrono::steady_clock::now();
  TailState resting_as_ = TailState::kOff;
  int rest_left_ = 0;
};

OffsetsTail::OffsetsTail(TailOptions options)
    : reader_(std::make_shared<Reader>(std::move(options))) {
  // Detached, since closing a client can wait on a frozen broker.
  std::thread([reader = reader_] { reader->Run(); }).detach();
}

OffsetsTail::~OffsetsTail() { reader_->Stop(); }

TailBatch OffsetsTail::Drain(const std::map<PartitionId, std::optional<Offset>>& ends) {
  return reader_->Drain(ends);
}

}  // namespace lagwatch
