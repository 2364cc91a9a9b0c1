// A client's poll loop. It rejoins and commits only between batches, so a slow batch delays both.
#include "tests/unit/sim/group.h"

namespace lagwatch {
namespace {

// Kubernetes' CrashLoopBackOff doubles from the first to the second.
constexpr Duration kFirstBackoff = 10s;
constexpr Duration kLongestBackoff = 5min;

std::int64_t Fetched(const SimGroup::Cursor& cursor) { return cursor.limit - cursor.position; }

}  // namespace

void SimGroup::Commit(Process& process) {
  if (spec.never_commits) return;
  process.uncommitted = 0;
  for (const std::size_t i : process.owned) {
    Cursor& cursor = cursors[i];
    if (cursor.position != ResumeOffset(cursor)) {
      if (kind().shares) Acknowledge(cursor);
      cursor.committed = cursor.position - (spec.commit_style == CommitStyle::kLastRecord ? 1 : 0);
    } else if (!cursor.committed || !spec.commits_when_idle) {
      continue;
    }
    cursor.committed_at = schedule_.now();
    ++commit_count_;
  }
}

// Returns whether the member may read: an eager one may not until the rebalance is over.
bool SimGroup::Poll(Process& process) {
  process.polled_at = schedule_.now();
  if (kind().has_epochs && !process.rejoined) Reconcile(process);
  if (!rebalancing_until_) return true;
  if (!std::exchange(process.rejoined, true) && !spec.cooperative) Commit(process);
  return spec.cooperative;
}

// Sets the limit of each of its cursors, and returns how many records are within them.
std::int64_t SimGroup::Fetch(Process& process) {
  std::int64_t waiting = 0;
  for (const std::size_t i : process.owned) {
    Cursor& cursor = cursors[i];
    const SimPartition& log = LogOf(cursor);
    cursor.limit = cursor.position;
    if (stalled || paused || process.stalled || (process.topics >> cursor.topic & 1U) == 0)
      continue;
    cursor.position = std::max(cursor.position, log.start);
    Offset limit =
        spec.delay > 0s ? log.ReadableEndAt(schedule_.now() - spec.delay) : log.readable_end();
    if ((cursor.poisoned && !kind().shares) || cursor.heavy || cursor.fatal) {
      cursor.bad_record = cursor.bad_record.value_or(cursor.position);
      limit = std::min(limit, *cursor.bad_record);
    } else {
      cursor.bad_record.reset();
    }
    cursor.limit = std::max(limit, cursor.position);
    waiting += Fetched(cursor);
  }
  return waiting;
}

bool SimGroup::MeetsBadRecord(Process& process) {
  for (const std::size_t i : process.owned) {
    const Cursor& cursor = cursors[i];
    if (!cursor.bad_record || cursor.position < *cursor.bad_record ||
        cursor.position >= LogOf(cursor).readable_end()) {
      continue;
    }
    if (cursor.heavy) {
      process.blocked_until = schedule_.now() + *cursor.heavy;
      process.blocked_on = i;
      return true;
    }
    if (cursor.fatal) {
      Duration& backoff = PodOf(process.pod).backoff;
      backoff = std::clamp(2 * backoff, kFirstBackoff, kLongestBackoff);
      Restart(process.pod, *cursor.fatal, backoff);
      return true;
    }
  }
  return false;
}

void SimGroup::Handle(Process& process, std::int64_t records, std::int64_t waiting) {
  std::int64_t left = records;
  if (spec.fetch_size == 0 || records == waiting) {
    for (const std::size_t i : process.owned) {
      const std::int64_t fetched = Fetched(cursors[i]);
      const std::int64_t share = records == waiting ? fetched : fetched * records / waiting;
      cursors[i].position += share;
      left -= share;
    }
  }
  while (left > 0) {
    Cursor& cursor = cursors[process.owned[process.turn % process.owned.size()]];
    if (process.left_in_fetch == 0) process.left_in_fetch = std::max<Offset>(spec.fetch_size, 1);
    const std::int64_t share = std::min({left, Fetched(cursor), process.left_in_fetch});
    cursor.position += share;
    left -= share;
    process.left_in_fetch = Fetched(cursor) > 0 ? process.left_in_fetch - share : 0;
    if (process.left_in_fetch == 0) ++process.turn;
  }
  process.uncommitted += records;
  if (spec.commit_style != CommitStyle::kPosition) return;
  for (const std::size_t i : process.owned) {
    const SimPartition& log = LogOf(cursors[i]);
    if (cursors[i].position >= log.readable_end()) {
      cursors[i].position = std::max(cursors[i].position, log.stable());
    }
  }
}

void SimGroup::Work(Process& process, Duration step) {
  const Time now = schedule_.now();
  if (process.killed || (process.blocked_until && now < *process.blocked_until)) return;
  if (process.blocked_until) {
    // The record counts only if the partition is still its own, so that it can commit.
    if (process.blocked_on && cursors[*process.blocked_on].owner == &process) {
      ++cursors[*process.blocked_on].position;
      cursors[*process.blocked_on].bad_record.reset();
      Commit(process);
    }
    process.blocked_until.reset();
    process.blocked_on.reset();
    process.left_in_batch = 0;
  }
  if (!process.listed) {
    process.left_in_batch = 0;
    Join(process);
  }
  if (process.left_in_batch == 0 && !Poll(process)) return;
  const std::int64_t waiting = Fetch(process);
  if (MeetsBadRecord(process)) return;

  if (process.left_in_batch == 0) process.left_in_batch = spec.batch_size;
  process.left_in_batch = std::min(process.left_in_batch, waiting);
  process.credit +=
      spec.speed / PodOf(process.pod).slowdown * Seconds(step) * random_.Real(0.8, 1.2);
  const std::int64_t records = std::min(waiting, static_cast<std::int64_t>(process.credit));
  process.credit = records == waiting ? 0 : process.credit - static_cast<double>(records);
  Handle(process, records, waiting);
  process.left_in_batch = std::max<std::int64_t>(0, process.left_in_batch - records);
  if (process.left_in_batch > 0) return;

  process.polled_at = now;
  if (spec.commit_after > 0 ? process.uncommitted >= spec.commit_after : now >= process.commit_at) {
    Commit(process);
    process.commit_at = now + spec.commit_every;
  }
}

}  // namespace lagwatch
