#include "collectors/calls.h"

#include <algorithm>
#include <thread>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;
using Queue = Handle<rd_kafka_queue_t, rd_kafka_queue_destroy>;

int Millis(Duration duration) { return static_cast<int>(duration.count()); }

}  // namespace

// Shared with the threads that use it. The last of them closes the client.
struct Calls::Connection {
  std::unique_ptr<Client> client;
  Queue replies;
  std::mutex mutex;  // Guards the results.
  std::map<std::uint64_t, std::function<void()>> results;
};

Calls::Calls(Context& context, const std::atomic<bool>& interrupted)
    : context_(context), interrupted_(interrupted) {}

Calls::~Calls() { Disconnect(); }

void Calls::Disconnect() {
  if (!connection_) return;
  // On another thread, since a frozen broker or resolver can hold up the closing of a client.
  std::thread([connection = std::move(connection_), left = sent_.size()]() mutable {
    // Every call ends by its timeout, and librdkafka is safest when none is under way.
    const auto end = std::chrono::steady_clock::now() + (3 * connection->client->timeout());
    while (left > 0 && std::chrono::steady_clock::now() < end) {
      if (Event(rd_kafka_queue_poll(connection->replies.get(), 1000))) --left;
    }
  }).detach();
  sent_.clear();
  running_.clear();
  for (auto& [broker, queue] : queues_) queue.Clear();
}

void Calls::Connect(std::unique_ptr<Client> client) {
  Disconnect();
  connection_ = std::make_shared<Connection>();
  connection_->replies.reset(rd_kafka_queue_new(client->get()));
  connection_->client = std::move(client);
}

Client& Calls::client() { return *connection_->client; }

void Calls::KeepBrokers(std::span<const Broker> brokers) {
  brokers_.clear();
  for (const Broker& broker : brokers) brokers_.push_back(broker.id);
  std::erase_if(queues_, [&](const auto& entry) {
    return std::ranges::count(brokers_, entry.first) == 0 &&
           std::ranges::count(sent_, entry.first, &Sent::broker) == 0;
  });
}

void Calls::ForgetMeasurements() {
  Disconnect();
  queues_.clear();
}

const BrokerQueue& Calls::QueueOf(BrokerId broker) const {
  static const BrokerQueue kUnasked(1s);
  const auto found = queues_.find(broker);
  return found == queues_.end() ? kUnasked : found->second;
}

bool Calls::IsFree(BrokerId broker, Fact fact) const {
  return QueueOf(broker).IsFree(fact, context_.now());
}

void Calls::Add(BrokerId broker, Call call) {
  Attend();
  BrokerQueue& queue = queues_.try_emplace(broker, context_.options.interval).first->second;
  queue.Add(std::move(call), looked_at_);
  Feed(broker, queue);
}

void Calls::Feed(BrokerId broker, BrokerQueue& queue) {
  while (std::optional<BrokerQueue::Sent> ticket = queue.Next(looked_at_)) {
    Sent& sent = sent_.emplace_back(Sent{.broker = broker, .ticket = std::move(*ticket)});
    sent.self = std::prev(sent_.end());
    const Call& call = sent.ticket.call;
    const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
        rd_kafka_AdminOptions_new(client().get(), call.op));
    std::array<char, 128> error{};
    rd_kafka_AdminOptions_set_request_timeout(options.get(), Millis(client().timeout()),
                                              error.data(), error.size());
    if (call.pinned) {
      rd_kafka_AdminOptions_set_broker(options.get(), broker, error.data(), error.size());
    }
    rd_kafka_AdminOptions_set_opaque(options.get(), &sent);
    call.send(client().get(), options.get(), connection_->replies.get());
  }
}

void Calls::Receive(rd_kafka_event_t* reply) {
  auto* found = static_cast<Sent*>(rd_kafka_event_opaque(reply));
  if (found == nullptr) return;
  const Call& call = found->ticket.call;
  rd_kafka_resp_err_t error = rd_kafka_event_error(reply);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = call.handle(reply, found->ticket.at);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (call.refused) call.refused(error);
    context_.problems.Count(call.collector, ReasonOf(error));
  }

  const Sent sent = std::move(*found);
  sent_.erase(sent.self);
  BrokerQueue& queue = queues_.at(sent.broker);
  // librdkafka's own errors are the negative ones: no broker gave them.
  if (error >= RD_KAFKA_RESP_ERR_UNKNOWN) {
    queue.Answered(sent.ticket, looked_at_);
  } else {
    queue.Failed(sent.ticket, ReasonOf(error) == "timeout" || ReasonOf(error) == "unreachable");
  }
  // Refilling in batches lets each of librdkafka's threads do more per wake-up.
  if (queue.WantsRefill()) Feed(sent.broker, queue);
}

void Calls::RunBlocking(Fact fact, Blocking work) {
  running_[++blocking_calls_] = {.fact = fact, .began = context_.now()};
  std::thread([connection = connection_, id = blocking_calls_, work = std::move(work)] {
    std::function<void()> result = work(connection->client->get());
    const std::scoped_lock lock(connection->mutex);
    connection->results[id] = std::move(result);
    rd_kafka_queue_yield(connection->replies.get());
  }).detach();
}

std::vector<Time> Calls::Running(Fact fact) const {
  std::vector<Time> times;
  for (const auto& [id, call] : running_) {
    if (call.fact == fact) times.push_back(call.began);
  }
  return times;
}

void Calls::TakeBlockingResults() {
  if (running_.empty()) return;
  std::unique_lock lock(connection_->mutex);
  const auto results = std::exchange(connection_->results, {});
  lock.unlock();
  for (const auto& [id, result] : results) {
    const BlockingCall call = running_.extract(id).mapped();
    auto& [last, before, ended] = took_.at(static_cast<std::size_t>(call.fact));
    ended = looked_at_;
    before = std::exchange(last, looked_at_ - call.began);
    result();
  }
}

void Calls::WaitWhile(const std::function<bool()>& holds, Time deadline) {
  Attend();
  client().Poll();
  // Once there is no more to wait for, take what has come, but do not be kept by a stream of it.
  for (Time done_at = looked_at_; !interrupted_;) {
    const bool waiting = looked_at_ < deadline && holds();
    const Duration wait = waiting ? std::min<Duration>(deadline - looked_at_, 100ms) : 0ms;
    const Event reply(rd_kafka_queue_poll(connection_->replies.get(), Millis(wait)));
    looked_at_ = context_.now();
    if (reply) Receive(reply.get());
    TakeBlockingResults();
    if (waiting) done_at = looked_at_;
    if (!waiting && (!reply || looked_at_ > done_at + 100ms)) return;
  }
}

// Brings `looked_at_` up to date after a time in which no reply would have been noticed.
void Calls::Attend() {
  const Time now = context_.now();
  if (now == looked_at_) return;
  for (auto& [broker, queue] : queues_) queue.Excuse(now - looked_at_);
  looked_at_ = now;
}

void Calls::Wait(std::initializer_list<Fact> facts, Time deadline) {
  const auto awaited = [&](Fact fact) {
    const Duration most = patience();
    const auto blocks = [&](const auto& entry) {
      const auto& [kind, began] = entry.second;
      return kind == fact && began >= context_.began && !AnyLags() &&
             looked_at_ - began < most + (2 * TimeOf(fact));
    };
    const auto owes = [&](const auto& entry) {
      return entry.second.RoundBegan(fact) >= context_.began && !Lags(entry.second, most);
    };
    return std::ranges::any_of(queues_, owes) || std::ranges::any_of(running_, blocks);
  };
  WaitWhile([&] { return std::ranges::any_of(facts, awaited); }, deadline);
}

Duration Calls::patience() const {
  const std::optional<BrokerId> quickest = Quickest();
  return std::max(std::clamp<Duration>(context_.options.interval / 4, 700ms, 3s),
                  quickest ? 2 * LatencyOf(*quickest) : 0s);
}

bool Calls::Lags(const BrokerQueue& queue, Duration most) const {
  return std::max(queue.latency(), queue.OwingFor(looked_at_)) > most;
}

bool Calls::AnyLags() const {
  const Duration most = patience();
  return std::ranges::any_of(brokers_, [&](BrokerId id) { return Lags(QueueOf(id), most); });
}

bool Calls::IsUneven() const {
  const std::optional<BrokerId> quickest = Quickest();
  return quickest && !Lags(*quickest) && AnyLags();
}

bool Calls::IsSilent(BrokerId broker) const { return QueueOf(broker).IsSilent(looked_at_); }

std::optional<BrokerId> Calls::Quickest() const {
  std::optional<BrokerId> best;
  Duration least = Duration::max();
  for (const BrokerId id : brokers_) {
    const BrokerQueue& queue = QueueOf(id);
    const Duration slowness = std::max(queue.latency(), queue.OwingFor(looked_at_));
    if (!queue.IsSilent(looked_at_) && slowness < least) {
      best = id;
      least = slowness;
    }
  }
  return best;
}

Duration Calls::LatencyOf(BrokerId broker) const { return QueueOf(broker).latency(); }

Duration Calls::LongestLatency() const {
  Duration longest{};
  for (const auto& [id, queue] : queues_) {
    if (!queue.IsSilent(looked_at_)) longest = std::max(longest, queue.latency());
  }
  return longest;
}

Duration Calls::TimeOf(Fact blocking) const {
  const BlockingTimes& took = took_.at(static_cast<std::size_t>(blocking));
  return std::min(took.last, took.before);
}

Duration Calls::LatenessOf(BrokerId broker, Fact fact) const {
  const BrokerQueue& queue = QueueOf(broker);
  // Members are asked for once the list has told who has any.
  const Duration before =
      fact == Fact::kMembers ? queue.PeriodOf(Fact::kGroupList, looked_at_) : 0s;
  const Time ended = took_.at(static_cast<std::size_t>(fact)).ended;
  const bool recent = !Running(fact).empty() || looked_at_ <= ended + GraceOf(context_.poll_period);
  return before + std::max(queue.PeriodOf(fact, looked_at_), recent ? TimeOf(fact) : 0s);
}

std::size_t Calls::Affords(BrokerId broker, Fact fact, Duration time) const {
  return QueueOf(broker).Affords(fact, time);
}

bool Calls::IsFresh(std::optional<Time> at, std::optional<BrokerId> broker, Fact fact,
                    int polls) const {
  if (!at) return false;
  const Duration over = looked_at_ - *at - GraceOf(polls * context_.poll_period);
  if (over <= 0s) return true;
  if (!broker || !queues_.contains(*broker) || IsSilent(*broker)) return false;
  const std::vector<Time> running = Running(fact);
  const Duration blocked = running.empty() ? 0s : looked_at_ - running.front();
  // One fact is read by way of another, so it is still late when the broker has turned quick.
  const BrokerQueue& queue = QueueOf(*broker);
  const Duration was = queue.SlowestSince(fact, *at) +
                       (fact == Fact::kMembers ? queue.SlowestSince(Fact::kGroupList, *at) : 0s);
  const Duration is = LatenessOf(*broker, fact) + LatencyOf(*broker);
  return over <= blocked + (kPeriodsCarried * std::max(was, is));
}

}  // namespace lagwatch
