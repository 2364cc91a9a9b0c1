// What one Alertmanager replica has been told, and what it should be told next. It reads no clock
// and does no I/O. Not thread-safe.
//
// Changes go first: the gravest, and of those the newest, so that a backlog never holds up news.
// Resends follow, the one sent longest ago first. An alert keeps its place until it is delivered.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "daemon/alertmanager/board.h"

namespace lagwatch::alertmanager {

class Outbox {
 public:
  struct Item {
    PostedAlert posted;
    bool change = false;
    SteadyTime sent_at = SteadyTime::min();  // The least value, if it has never been delivered.
  };

  // Call it before anything else. Returns how many resolves were given up on, since their alerts
  // have expired by now.
  std::size_t Follow(std::shared_ptr<const Posting> posting);

  // The next request's alerts. Empty if none is due.
  std::vector<Item> Next(std::size_t most, SteadyTime now) const;
  void MarkSent(std::span<const Item> batch, SteadyTime now);

  // The replica may have restarted, and it keeps alerts only in memory: makes every resend due.
  // At most once in a resend period, so that one which often fails is not sent ever more.
  void Refill(SteadyTime now);

  std::size_t Waiting(SteadyTime now) const;
  // Whether every firing and every resolve has been delivered once.
  bool CaughtUp() const;
  // When the next resend is due. The greatest value, if nothing fires.
  SteadyTime NextResend() const;

 private:
  // How many resends were last sent at or before `time`.
  std::size_t SentBy(SteadyTime time) const;
  std::size_t DueResends(SteadyTime now) const;

  std::shared_ptr<const Posting> posting_;
  std::deque<Item> changes_;
  // Also what the replica may or may not have: whatever was there before this outbox was.
  std::deque<Item> resends_;
  std::unordered_set<std::uint64_t> sent_resolves_;
  SteadyTime refilled_at_ = SteadyTime::min();
};

}  // namespace lagwatch::alertmanager
