#include "collectors/calls.h"

#include <algorithm>
#include <array>
#include <thread>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;

// Enough to hide 70 ms of distance, and few enough that one timeout costs little.
constexpr int kMostInFlight = 128;

}  // namespace

Calls::Calls(std::unique_ptr<Client> client, Duration interval, std::function<Time()> clock,
             OnError on_error, const std::atomic<bool>& interrupted)
    : client_(std::move(client)),
      queue_(rd_kafka_queue_new(client_->get())),
      patience_(std::clamp<Duration>(interval / 4, 700ms, 3s)),
      timeout_(std::clamp<Duration>(2 * interval, 5s, 20s)),
      clock_(std::move(clock)),
      on_error_(std::move(on_error)),
      interrupted_(interrupted) {}

Calls::~Calls() {
  std::thread([client = std::move(client_), queue = std::move(queue_), left = sent_.size(),
               wait = static_cast<int>(3 * timeout_.count())]() mutable {
    // Every call ends by its timeout, and librdkafka is safest when none is under way.
    while (left > 0 && Event(rd_kafka_queue_poll(queue.get(), wait))) --left;
    queue.reset();
    client.reset();
  }).detach();
}

bool Calls::IsFree(BrokerId broker, Errand errand) const {
  return !lanes_.contains({broker, errand});
}

void Calls::Add(BrokerId broker, Call call) {
  const auto [lane, added] = lanes_.try_emplace({broker, call.errand});
  if (added) lane->second.heard_at = std::chrono::steady_clock::now();
  lane->second.waiting.push_back(std::move(call));
  Feed(broker, lane->second);
}

void Calls::Feed(BrokerId broker, Lane& lane) {
  while (lane.in_flight < kMostInFlight && !lane.waiting.empty()) {
    Sent& sent = sent_.emplace_back(
        Sent{.broker = broker, .call = std::move(lane.waiting.front()), .asked_at = clock_()});
    sent.self = std::prev(sent_.end());
    lane.waiting.pop_front();
    ++lane.in_flight;
    const Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
        rd_kafka_AdminOptions_new(client_->get(), sent.call.op));
    std::array<char, 128> error{};
    rd_kafka_AdminOptions_set_request_timeout(options.get(), static_cast<int>(timeout_.count()),
                                              error.data(), error.size());
    if (sent.call.pinned) {
      rd_kafka_AdminOptions_set_broker(options.get(), broker, error.data(), error.size());
    }
    rd_kafka_AdminOptions_set_opaque(options.get(), &sent);
    sent.call.send(client_->get(), options.get(), queue_.get());
  }
}

void Calls::Receive(rd_kafka_event_t* reply) {
  auto* found = static_cast<Sent*>(rd_kafka_event_opaque(reply));
  if (found == nullptr) return;
  const Sent sent = std::move(*found);
  sent_.erase(sent.self);
  rd_kafka_resp_err_t error = rd_kafka_event_error(reply);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = sent.call.handle(reply, sent.asked_at);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (sent.call.refused) sent.call.refused(error);
    on_error_(sent.broker, sent.call.collector, error);
  }

  Lane& lane = lanes_.at({sent.broker, sent.call.errand});
  --lane.in_flight;
  if (error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__TRANSPORT) {
    lane.waiting.clear();
  } else {
    lane.heard_at = std::chrono::steady_clock::now();
  }
  // Refilling in batches lets each of librdkafka's threads do more per wake-up.
  if (lane.in_flight <= kMostInFlight / 2) Feed(sent.broker, lane);
  if (lane.in_flight == 0) lanes_.erase({sent.broker, sent.call.errand});
}

void Calls::Wait(SteadyTime deadline, Errand errand) {
  SteadyTime done_at = std::chrono::steady_clock::now();
  while (!interrupted_) {
    const SteadyTime now = std::chrono::steady_clock::now();
    SteadyTime until = now;
    for (const auto& [key, lane] : lanes_) {
      if (key.second == errand) until = std::max(until, lane.heard_at + patience_);
    }
    const auto wait = std::clamp<Duration>(
        std::chrono::ceil<Duration>(std::min(until, deadline) - now), 0ms, 100ms);
    const Event reply(rd_kafka_queue_poll(queue_.get(), static_cast<int>(wait.count())));
    if (reply) Receive(reply.get());
    // Take what has already come, but do not be kept by another errand's stream of replies.
    if (wait > 0ms) done_at = now;
    if (wait == 0ms && (!reply || now > done_at + 100ms)) return;
  }
}

}  // namespace lagwatch
