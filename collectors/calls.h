// Runs calls on one client, in a queue for each broker, so that a slow broker delays only its own.
// No call is given up while it is on the wire: a reply that comes late is used late.
//
// Not thread-safe. Replies are handled inside Wait and WaitWhile.
#pragma once

#include <atomic>
#include <initializer_list>
#include <list>
#include <map>
#include <memory>
#include <span>

#include "collectors/broker_queue.h"
#include "collectors/client.h"
#include "collectors/context.h"

namespace lagwatch {

class Calls {
 public:
  // For librdkafka's calls that block. It runs on a thread of its own, and returns what to do with
  // its result, which runs like the handler of a reply.
  using Blocking = std::function<std::function<void()>(rd_kafka_t*)>;

  Calls(Context& context, const std::atomic<bool>& interrupted);
  ~Calls();
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;

  // Drops the calls of the client before it, if any.
  void Connect(std::unique_ptr<Client> client);
  bool connected() const { return connection_ != nullptr; }
  Client& client();
  void KeepBrokers(std::span<const Broker> brokers);
  void ForgetMeasurements();

  // Give a broker a new round of calls only while it is free for that kind.
  bool IsFree(BrokerId broker, Fact fact) const;
  void Add(BrokerId broker, Call call);
  void RunBlocking(Fact fact, Blocking work);
  std::vector<Time> Running(Fact fact) const;  // When its blocking calls began, oldest first.

  // Handles replies until this poll's calls of these kinds are answered, or until `deadline`. It
  // waits for no broker that lags.
  void Wait(std::initializer_list<Fact> facts, Time deadline);
  void WaitWhile(const std::function<bool()>& holds, Time deadline);
  bool busy() const { return !sent_.empty() || !running_.empty(); }

  // How long an answer is waited for: longer when even the quickest broker is slow.
  Duration patience() const;
  bool Lags(BrokerId broker) const { return Lags(QueueOf(broker), patience()); }
  bool AnyLags() const;
  bool IsUneven() const;  // One lags, and another does not.
  bool IsSilent(BrokerId broker) const;
  bool HasAnswered(BrokerId broker) const { return QueueOf(broker).has_answered(); }
  std::optional<BrokerId> Quickest() const;  // Of those that are not silent.
  Duration LatencyOf(BrokerId broker) const;
  Duration LongestLatency() const;  // Of the brokers that are not silent.
  // By how much more than an interval the readings of a fact are apart at present.
  Duration LatenessOf(BrokerId broker, Fact fact) const;
  Duration TimeOf(Fact blocking) const;  // What the last two both took.
  std::size_t Affords(BrokerId broker, Fact fact, Duration time) const;

  // Whether a fact that is read every so many polls may still be shown. It may for three of its
  // periods, which are as long as a broker that still answers has made them since.
  bool IsFresh(std::optional<Time> at, std::optional<BrokerId> broker, Fact fact,
               int polls = 1) const;

 private:
  struct Connection;
  struct Sent {
    BrokerId broker = 0;
    BrokerQueue::Sent ticket;
    std::list<Sent>::iterator self;
  };
  struct BlockingCall {
    Fact fact = Fact::kMetadata;
    Time began;
  };
  struct BlockingTimes {
    Duration last{};
    Duration before{};
    Time ended;
  };

  const BrokerQueue& QueueOf(BrokerId broker) const;
  bool Lags(const BrokerQueue& queue, Duration most) const;
  void Disconnect();
  void Attend();
  void Feed(BrokerId broker, BrokerQueue& queue);
  void Receive(rd_kafka_event_t* reply);
  void TakeBlockingResults();

  Context& context_;
  const std::atomic<bool>& interrupted_;
  std::shared_ptr<Connection> connection_;
  std::map<BrokerId, BrokerQueue> queues_;
  std::vector<BrokerId> brokers_;
  std::list<Sent> sent_;
  std::map<std::uint64_t, BlockingCall> running_;
  std::uint64_t blocking_calls_ = 0;
  std::array<BlockingTimes, kFacts> took_{};
  Time looked_at_;  // For replies.
};

}  // namespace lagwatch
