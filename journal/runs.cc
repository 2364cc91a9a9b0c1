#include "journal/runs.h"

#include <algorithm>

#include "journal/values.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

// Clocks that differ by less agree.
constexpr Duration kLeastStep = 1s;
// A stop this long may be a wrong clock, and a clock that has run this long is taken as right.
constexpr Duration kLong = 24h;
// No lagwatch ran before this, so a clock that says so was never set.
constexpr Time kEarliest = std::chrono::sys_days(std::chrono::year(2020) / 1 / 1);
constexpr std::size_t kMostRuns = 16;

// With the millisecond that keeps it apart from the next.
Duration LengthOf(const Run& run) { return run.until - run.from + 1ms; }

// A run that is left out moves with its neighbour from then on.
void Shorten(Runs& runs) {
  Duration later{};
  auto first = runs.end();
  while (first != runs.begin() && later < kLong) later += LengthOf(*--first);
  runs.erase(runs.begin(), first);
  while (runs.size() >= kMostRuns) {
    const auto doubt = [&](std::size_t i) {
      return runs[i].from - runs[i - 1].until + abs(runs[i].wall_offset - runs[i - 1].wall_offset);
    };
    std::size_t surest = 1;
    for (std::size_t i = 2; i < runs.size(); ++i) surest = doubt(i) < doubt(surest) ? i : surest;
    runs[surest - 1].until = runs[surest].until;
    runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(surest));
  }
}

// Moves the earlier runs to suit the present one's wall clock.
void Place(Runs& runs) {
  const Run& present = runs.back();
  const std::size_t count = runs.size() - 1;
  const bool is_set = present.from + present.wall_offset >= kEarliest;
  Duration later{};
  for (std::size_t i = 0; i < count; ++i) later += LengthOf(runs[i]);

  // A run whose clock was behind goes just after the one before it. One that cannot be where its
  // clock put it goes as late as it can, and has no say over the others.
  std::vector<Time> ends(count, present.from);
  std::optional<Time> least;
  for (std::size_t i = 0; i < count; ++i) {
    const Run& run = runs[i];
    later -= LengthOf(run);
    if (least) *least += LengthOf(run);
    const Time wall = run.until + run.wall_offset;
    const Time own = wall - present.wall_offset;
    if (own + later >= present.from || (is_set && wall < kEarliest)) continue;
    least = ends[i] = std::max(own, least.value_or(own));
  }
  for (std::size_t i = count; i-- > 0;) {
    Run& run = runs[i];
    const Duration by = std::min(ends[i], runs[i + 1].from - 1ms) - run.until;
    run.from += by;
    run.until += by;
    run.wall_offset -= by;
  }
}

// They are Kafka's timestamps, which were converted by the wall clock of their time.
void ForgetAges(RuleState& state) {
  for (GroupMemory& group : state.groups) {
    for (GroupTopicMemory& topic : group.topics) topic.ages.clear();
  }
}

void MoveTimes(auto& whole, const Retiming& retiming) {
  ForEachValue(whole, [&]<typename T>(T& value) {
    if constexpr (std::is_same_v<T, Time>) value = retiming(value);
  });
}

}  // namespace

void BeginRun(Runs& runs, RuleState& state, Time now) {
  if (!state.at) {
    runs.clear();
  } else if (runs.empty()) {
    runs.push_back({.id = *state.at, .from = *state.at, .until = *state.at});
  } else {
    runs.back().until = std::max(runs.back().from, *state.at);
  }
  Shorten(runs);
  const Runs before = runs;
  // Two runs that start at the same reading of a clock that was never set need different ids.
  Time id = now;
  while (std::ranges::count(runs, id, &Run::id) > 0) id += 1ms;
  runs.push_back({.id = id, .from = now, .until = now});
  Place(runs);
  if (!before.empty()) Retiming(before, runs).Apply(state);
  if (BeganInDoubt(runs)) ForgetAcrossHole(state, now);
}

bool FollowWallClock(Runs& runs, RuleState& state, Duration wall_offset) {
  if (abs(wall_offset - runs.back().wall_offset) < kLeastStep) return false;
  const Runs before = runs;
  runs.back().wall_offset = wall_offset;
  Place(runs);
  Retiming(before, runs).Apply(state);
  ForgetAges(state);
  return true;
}

bool BeganInDoubt(const Runs& runs) {
  if (runs.size() < 2) return false;
  const Run& last = runs[runs.size() - 2];
  return abs(last.wall_offset - runs.back().wall_offset) >= kLeastStep ||
         runs.back().from - last.until >= kLong;
}

bool TrustsClock(const Runs& runs, Time now) {
  return !BeganInDoubt(runs) || now - runs.back().from >= kLong;
}

void ForgetAcrossHole(RuleState& state, Time now) {
  const auto age = [&](std::optional<Time>& at) {
    if (at) at = std::min(*at, now - kLong);
  };
  age(state.at);
  age(state.metadata_at);
  for (GroupMemory& group : state.groups) age(group.commits_at);
  ForgetAges(state);
  for (TopicMemory& topic : state.topics) {
    for (PartitionMemory& partition : topic.partitions) {
      // An open transaction is told by its last end, and its alert must outlast the hole.
      const std::ptrdiff_t kept = partition.held_at ? 1 : 0;
      partition.ends.erase(partition.ends.begin(), partition.ends.end() - kept);
      partition.start.reset();
      partition.start_period = {};
      partition.start_moved = false;
    }
  }
}

Retiming::Retiming(const Runs& before, const Runs& after) {
  // A journal that recorded no runs became one, whose id is where it was.
  if (before.empty() && !after.empty()) moves_.push_back({.by = after[0].from - after[0].id});
  for (const Run& run : before) {
    const auto moved = std::ranges::find(after, run.id, &Run::id);
    if (moved != after.end()) moves_.push_back({.from = run.from, .by = moved->from - run.from});
  }
}

Time Retiming::operator()(Time time) const {
  if (moves_.empty()) return time;
  const auto next = std::find_if(moves_.begin() + 1, moves_.end(),
                                 [&](const Move& move) { return move.from > time; });
  const Time moved = time + std::prev(next)->by;
  return next == moves_.end() ? moved : std::min(moved, next->from + next->by);
}

bool Retiming::IsIdentity() const {
  return std::ranges::all_of(moves_, [](const Move& move) { return move.by == Duration{}; });
}

void Retiming::Apply(RuleState& state) const {
  if (IsIdentity()) return;
  ForgetAges(state);
  MoveTimes(state, *this);
}

void Retiming::Apply(Snapshot& snapshot) const {
  if (!IsIdentity()) MoveTimes(snapshot, *this);
}

}  // namespace lagwatch
