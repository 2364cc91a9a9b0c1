#include "collectors/broker_queue.h"

#include <algorithm>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

// Enough to hide 70 ms of distance, and few enough that one timeout costs little.
constexpr int kMostInFlight = 128;
// A broker may have turned slow since it was last asked, so each burst starts small.
constexpr int kMostAtFirst = 8;
// A long round is followed by a rest as long, up to this many polls: more would delay alerts.
constexpr int kLongestRest = 6;

}  // namespace

Duration GraceOf(Duration interval) { return std::max<Duration>(Scaled(interval, 3.5), 5s); }

bool BrokerQueue::IsFree(Fact fact, Time now) const {
  return !LaneOf(fact).busy() && LaneOf(fact).rests_until <= now;
}

std::optional<Time> BrokerQueue::RoundBegan(Fact fact) const {
  return LaneOf(fact).busy() ? std::optional(LaneOf(fact).began) : std::nullopt;
}

void BrokerQueue::Add(Call call, Time now) {
  if (in_flight_ == 0) window_ = std::min(window_, kMostAtFirst);
  Lane& lane = LaneOf(call.fact);
  if (!lane.busy()) {
    lane.period = std::min(lane.period, PeriodOf(call.fact, now));
    lane.began = now;
    lane.size = 0;
    lane.took = lane.longest_wait = {};
  }
  ++lane.size;
  lane.waiting.push_back(std::move(call));
}

std::optional<BrokerQueue::Sent> BrokerQueue::Next(Time now) {
  for (std::size_t tried = 0; tried < kFacts && in_flight_ < window_; ++tried) {
    turn_ = (turn_ + 1) % kFacts;
    Lane& lane = lanes_.at(turn_);
    if (lane.waiting.empty()) continue;
    Sent sent = {.call = std::move(lane.waiting.front()),
                 .at = now,
                 .excused = excused_,
                 .alone = in_flight_ == 0};
    lane.waiting.pop_front();
    ++lane.in_flight;
    ++in_flight_;
    owing_since_ = owing_since_.value_or(now);
    return sent;
  }
  return std::nullopt;
}

void BrokerQueue::Answered(const Sent& sent, Time now) {
  // An outage is a hole in the readings, and no part of the time that a round takes.
  const bool was_silent = IsSilent(now);
  for (Lane& lane : lanes_) {
    if (!lane.busy() || was_silent) continue;
    const Duration wait = now - std::max(lane.began, heard_at_);
    lane.took += wait;
    lane.longest_wait = std::max(lane.longest_wait, wait);
  }
  heard_at_ = now;

  // The window grows while calls hardly wait for each other, and shrinks when they do.
  const Duration took = std::max(Duration{}, now - sent.at - (excused_ - sent.excused));
  // A reply that came while nobody looked took at least that long, and perhaps much longer.
  const bool timed = 10 * (excused_ - sent.excused) <= took + 10ms;
  if (timed || (sent.alone && took > latency_))
    latency_ = sent.alone ? took : std::min(latency_, took);
  const Duration most_queued = std::clamp<Duration>(interval_ / 10, 100ms, 1s);
  if (2 * (now - sent.at - latency_) < most_queued) window_ = std::min(window_ + 1, kMostInFlight);
  if (took - latency_ > most_queued) window_ = std::max(window_ - 1, 1);

  owing_since_ = --in_flight_ > 0 ? std::optional(now) : std::nullopt;
  Lane& lane = LaneOf(sent.call.fact);
  --lane.in_flight;
  if (!lane.busy()) EndRound(lane, now);
}

void BrokerQueue::EndRound(Lane& lane, Time now) const {
  // One long wait is a pause of the broker's, and not work that lagwatch gave it.
  const Duration work = lane.took - lane.longest_wait;
  const Duration rest = 2 * work > interval_ ? std::min(work, kLongestRest * interval_) : 0s;
  lane.rests_until = now + rest;
  lane.period = lane.took + rest;
  lane.seconds_each = Seconds(lane.took) / static_cast<double>(lane.size);
  const Duration slowness = lane.period + latency_;
  std::erase_if(lane.slowest, [&](const Round& round) {
    const Time spent = round.ended + GraceOf(interval_) + (kPeriodsCarried * round.slowness);
    return round.slowness <= slowness || spent < now;
  });
  lane.slowest.push_back({.ended = now, .slowness = slowness});
}

void BrokerQueue::Failed(const Sent& sent, bool lost) {
  --in_flight_;
  --LaneOf(sent.call.fact).in_flight;
  if (!lost) return;
  window_ = 1;
  for (Lane& lane : lanes_) lane.waiting.clear();
}

void BrokerQueue::Clear() {
  in_flight_ = 0;
  for (Lane& lane : lanes_) {
    lane.waiting.clear();
    lane.in_flight = 0;
  }
}

void BrokerQueue::Excuse(Duration away) {
  excused_ += away;
  if (owing_since_) *owing_since_ += away;
}

Duration BrokerQueue::LongestWait() const { return std::max(GraceOf(interval_), 3 * latency_); }

Duration BrokerQueue::PeriodOf(Fact fact, Time now) const {
  const Lane& lane = LaneOf(fact);
  if (!lane.busy() && now > lane.rests_until + GraceOf(interval_) + lane.longest_wait) return {};
  return std::max(lane.period, lane.took);
}

Duration BrokerQueue::SlowestSince(Fact fact, Time since) const {
  const std::vector<Round>& rounds = LaneOf(fact).slowest;
  const auto first = std::ranges::lower_bound(rounds, since, {}, &Round::ended);
  return first == rounds.end() ? Duration{} : first->slowness;
}

std::size_t BrokerQueue::Affords(Fact fact, Duration time) const {
  constexpr double kQuickest = 1e-5;
  const double calls = Seconds(time) / std::max(LaneOf(fact).seconds_each, kQuickest);
  return static_cast<std::size_t>(std::max(calls, 1.0));
}

}  // namespace lagwatch
