#include "collectors/look_back/kafka_source.h"

#include <array>
#include <list>
#include <map>

#include "collectors/list_offsets.h"
#include "collectors/tail/partition_reader.h"
#include "collectors/topics.h"
#include "model/text.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;
using Message = Handle<rd_kafka_message_t, rd_kafka_message_destroy>;
using Options = Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;

constexpr int kWaitMillis = 100;
// A broker serves them one by one, so more of them hide the distance and add no load.
constexpr std::size_t kCallsOnTheWire = 16;
// A record's length, attributes, time and offset, and its share of its batch's header.
constexpr std::size_t kRecordOverhead = 16;

// One call's questions. They are of one leader, and a partition may appear only once.
struct Chunk {
  BrokerId leader = 0;
  std::vector<std::size_t> indices;
  Call call;
};

std::list<Chunk> ChunksOf(std::span<const EndQuestion> questions) {
  std::list<Chunk> chunks;
  std::map<std::pair<const Topic*, PartitionId>, int> asked;
  std::map<std::pair<BrokerId, int>, Chunk*> open;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const EndQuestion& question = questions[i];
    const auto& leader =
        question.topic->layout[static_cast<std::size_t>(question.partition)].leader;
    if (!leader) continue;
    Chunk*& chunk = open[{*leader, asked[{question.topic, question.partition}]++}];
    if (chunk == nullptr || chunk->indices.size() == kPartitionsPerCall) {
      chunk = &chunks.emplace_back(Chunk{.leader = *leader});
    }
    chunk->indices.push_back(i);
  }
  return chunks;
}

Options OptionsFor(const Client& client, rd_kafka_admin_op_t op) {
  Options options(rd_kafka_AdminOptions_new(client.get(), op));
  std::array<char, 128> error{};
  rd_kafka_AdminOptions_set_request_timeout(
      options.get(), static_cast<int>(client.timeout().count()), error.data(), error.size());
  return options;
}

}  // namespace

KafkaPastSource::KafkaPastSource(const Credentials& credentials, std::function<Time()> clock,
                                 std::stop_token stop)
    : clock_(std::move(clock)),
      stop_(std::move(stop)),
      to_wall_(std::chrono::floor<Duration>(std::chrono::system_clock::now()) - clock_()),
      client_(credentials,
              {{"isolation.level", "read_committed"},
               {"enable.partition.eof", "true"},
               {"auto.offset.reset", "earliest"},
               {"fetch.min.bytes", "1"},
               {"fetch.wait.max.ms", "10"},
               {"fetch.max.bytes", "1048576"},
               {"max.partition.fetch.bytes", "131072"},
               {"message.max.bytes", "1000000"},
               {"queued.max.messages.kbytes", "1024"},
               {"queued.min.messages", "1000"},
               {"fetch.queue.backoff.ms", "1"}},
              {}),
      replies_(rd_kafka_queue_new(client_.get())) {}

void KafkaPastSource::CheckStop() const {
  if (stop_.stop_requested()) throw std::runtime_error("it was stopped");
}

// Each ListOffsets call would ask for its leaders by itself, and again until it has them.
void KafkaPastSource::FindLeaders(std::span<const EndQuestion> questions) {
  std::vector<Name> names;
  std::optional<BrokerId> broker;
  for (const auto& [topic, partition, at] : questions) {
    const auto& leader = topic->layout[static_cast<std::size_t>(partition)].leader;
    if (!leader || silent_.contains(*leader) || !described_.insert(topic->name).second) continue;
    names.push_back(topic->name);
    broker = leader;
  }
  if (!broker) return;
  const Options options = OptionsFor(client_, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
  std::array<char, 128> error{};
  rd_kafka_AdminOptions_set_broker(options.get(), *broker, error.data(), error.size());
  DescribeTopics(std::move(names))(client_.get(), options.get(), replies_.get());
  Event reply;
  while (!reply) {
    CheckStop();
    client_.Poll();
    reply.reset(rd_kafka_queue_poll(replies_.get(), kWaitMillis));
  }
  if (rd_kafka_event_error(reply.get()) == RD_KAFKA_RESP_ERR__TIMED_OUT) silent_.insert(*broker);
}

std::vector<std::optional<PastEnd>> KafkaPastSource::EndsAt(
    std::span<const EndQuestion> questions) {
  FindLeaders(questions);
  std::vector<std::optional<PastEnd>> answers(questions.size());
  const auto send = [&](Chunk& chunk) {
    std::vector<OffsetQuestion> asked;
    asked.reserve(chunk.indices.size());
    for (const std::size_t i : chunk.indices) {
      asked.push_back(
          {.topic = questions[i].topic->name,
           .partition = questions[i].partition,
           .spec = std::max(0ms, (questions[i].at + to_wall_).time_since_epoch()).count()});
    }
    chunk.call = ListOffsets(Fact::kAges, std::move(asked), [&](const OffsetAnswer& answer, Time) {
      for (const std::size_t i : chunk.indices) {
        const auto& [topic, partition, at] = questions[i];
        if (partition != answer.partition || topic->name.view() != answer.topic) continue;
        answers[i] = {
            .partition = partition, .at = at, .offset = OffsetsOf(*topic, partition).end->offset};
        if (answer.offset < 0) continue;
        answers[i]->offset = std::min(answer.offset, kMostOffset);
        answers[i]->next_at =
            Time(Duration(std::clamp<std::int64_t>(answer.timestamp, 0, kMostOffset))) - to_wall_;
      }
    });
    const Options options = OptionsFor(client_, chunk.call.op);
    rd_kafka_AdminOptions_set_opaque(options.get(), &chunk);
    chunk.call.send(client_.get(), options.get(), replies_.get());
  };

  std::list<Chunk> chunks = ChunksOf(questions);
  auto next = chunks.begin();
  for (std::size_t waiting = 0; next != chunks.end() || waiting > 0;) {
    CheckStop();
    for (; next != chunks.end() && waiting < kCallsOnTheWire; ++next) {
      if (silent_.contains(next->leader)) continue;
      send(*next);
      ++waiting;
    }
    client_.Poll();
    const Event reply(waiting > 0 ? rd_kafka_queue_poll(replies_.get(), kWaitMillis) : nullptr);
    if (!reply) continue;
    --waiting;
    Chunk& chunk = *static_cast<Chunk*>(rd_kafka_event_opaque(reply.get()));
    rd_kafka_resp_err_t error = rd_kafka_event_error(reply.get());
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = chunk.call.handle(reply.get(), {});
    if (error == RD_KAFKA_RESP_ERR__TIMED_OUT) silent_.insert(chunk.leader);
    chunk.call = {};
  }
  return answers;
}

void KafkaPastSource::Take(const rd_kafka_message_t& message, const Visitor& visitor) const {
  const std::int64_t stamp = rd_kafka_message_timestamp(&message, nullptr);
  PastRecord record = {
      .offset = message.offset,
      .at = Time(Duration(std::clamp<std::int64_t>(stamp, 0, kMostOffset))) - to_wall_,
      .bytes = message.key_len + message.len + kRecordOverhead};
  const std::string_view key = KeyOf(message);
  if (const auto group = GroupOfKey(key); group && visitor.wants(*group)) {
    TailCounts ignored;
    record.group = *group;
    record.content = DecodeOffsetsRecord(key, ValueOf(message), ignored);
  }
  visitor.take(record);
}

Offset KafkaPastSource::Read(PartitionId partition, Offset from, std::optional<Offset> to,
                             const Visitor& visitor) {
  const Handle<rd_kafka_topic_t, rd_kafka_topic_destroy> topic(
      rd_kafka_topic_new(client_.get(), std::string(kOffsetsTopic).c_str(), nullptr));
  const Queue queue(rd_kafka_queue_new(client_.get()));
  if (rd_kafka_consume_start_queue(topic.get(), partition, from, queue.get()) != 0) {
    throw std::runtime_error(rd_kafka_err2str(rd_kafka_last_error()));
  }
  const auto stop = [partition](rd_kafka_topic_t* own) { rd_kafka_consume_stop(own, partition); };
  const std::unique_ptr<rd_kafka_topic_t, decltype(stop)> started(topic.get(), stop);
  std::string error = "its broker does not answer";
  // The clock is read only while nothing arrives.
  std::optional<Time> silent_since;
  for (;;) {
    CheckStop();
    const Message message(rd_kafka_consume_queue(queue.get(), kWaitMillis));
    if (message && message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) return message->offset;
    if (message && message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      if (to && message->offset >= *to) return *to;
      Take(*message, visitor);
      silent_since.reset();
      continue;
    }
    if (message && message->err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) throw ReadDenied();
    if (message) error = Printable(rd_kafka_message_errstr(message.get()));
    client_.Poll();
    silent_since = silent_since.value_or(now());
    if (now() - *silent_since > client_.timeout()) throw std::runtime_error(error);
  }
}

}  // namespace lagwatch
