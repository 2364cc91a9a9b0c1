// The calls for one broker: which goes next, how many may be on the wire, and how long they take.
// It does no I/O and reads no clock.
//
// A broker serves a connection's requests one by one, so whatever is sent waits for all that was
// sent before it. Calls therefore wait here, where each kind of fact has a lane and the lanes take
// turns, and only as many are sent as hide the distance to the broker.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "collectors/call.h"

namespace lagwatch {

class BrokerQueue {
 public:
  struct Sent {
    Call call;
    Time at;
    Duration excused{};  // The total at that time.
    bool alone = false;  // Nothing was ahead of it.
  };

  explicit BrokerQueue(Duration interval) : interval_(interval) {}

  // A round is the calls that a lane gets from when it is empty until it is empty again. A lane is
  // free once its round is over and the rest that a long round earns the broker has passed.
  bool IsFree(Fact fact, Time now) const;
  std::optional<Time> RoundBegan(Fact fact) const;  // If one is under way.
  void Add(Call call, Time now);

  // The call to send now, if any. Each ends in Answered or Failed.
  std::optional<Sent> Next(Time now);
  bool WantsRefill() const { return 2 * in_flight_ <= window_; }
  void Answered(const Sent& sent, Time now);
  // `lost` if the connection was: the calls that wait are then dropped.
  void Failed(const Sent& sent, bool lost);
  void Clear();  // Forgets every call, and keeps what was measured.

  // Nobody looked for replies for this long, so that time is not the broker's.
  void Excuse(Duration away);

  bool has_answered() const { return heard_at_ != Time{}; }
  Duration latency() const { return latency_; }  // Of a call with nothing ahead of it.
  // For how long it has owed an answer and given none.
  Duration OwingFor(Time now) const { return owing_since_ ? now - *owing_since_ : Duration{}; }
  bool IsSilent(Time now) const { return OwingFor(now) > LongestWait(); }
  // What a round and its rest take at present, less any time in which the broker was silent.
  // Zero once no further round has been wanted for a while.
  Duration PeriodOf(Fact fact, Time now) const;
  // The longest period, and the latency on top of it, of the rounds that have ended since then.
  Duration SlowestSince(Fact fact, Time since) const;
  // How many such calls it answers in `time`. At least one.
  std::size_t Affords(Fact fact, Duration time) const;

 private:
  struct Round {
    Time ended;
    Duration slowness{};
  };
  struct Lane {
    std::deque<Call> waiting;
    int in_flight = 0;
    Time began;
    std::int64_t size = 0;
    Duration took{};  // So far.
    Duration longest_wait{};
    Duration period{};  // Of the last whole round.
    double seconds_each = 0;
    Time rests_until;
    std::vector<Round> slowest;  // Oldest first, and each quicker than the one before.

    bool busy() const { return in_flight > 0 || !waiting.empty(); }
  };

  Lane& LaneOf(Fact fact) { return lanes_.at(static_cast<std::size_t>(fact)); }
  const Lane& LaneOf(Fact fact) const { return lanes_.at(static_cast<std::size_t>(fact)); }
  Duration LongestWait() const;
  void EndRound(Lane& lane, Time now) const;

  Duration interval_;
  std::array<Lane, kFacts> lanes_;
  std::size_t turn_ = 0;
  int in_flight_ = 0;
  int window_ = 2;
  Duration latency_{};
  Duration excused_{};
  std::optional<Time> owing_since_;
  Time heard_at_;
};

// A fact is carried for this many of the periods that a slow broker gives it.
inline constexpr int kPeriodsCarried = 3;

// For how long a fact that is due in every poll is carried, however quick its broker was.
Duration GraceOf(Duration interval);

}  // namespace lagwatch
