#include "rules/signals/roster.h"

#include <array>

#include "rules/signals/departures.h"

namespace lagwatch {
namespace {

const std::string& IdOf(const TrackedMember& tracked) { return tracked.member.id; }

bool SameProcess(const Member& a, const Member& b) {
  // An instance id that equals the client id can go unseen until its member is replaced.
  if (a.instance_id || b.instance_id)
    return a.instance_id.value_or(a.client_id) == b.instance_id.value_or(b.client_id);
  return a.client_id == b.client_id && a.host == b.host;
}

TimelineEvent EventOf(TimelineEvent::Kind kind, const Member& member, Time at) {
  return {.kind = kind,
          .at = at,
          .member_id = member.id,
          .client_id = member.client_id,
          .host = member.host,
          .instance_id = member.instance_id};
}

std::string_view ReasonOf(Exit exit) {
  constexpr std::array kReasons = {"left", "session_timeout", "poll_timeout",
                                   "duplicate_instance_id"};
  return kReasons.at(static_cast<std::size_t>(exit));
}

}  // namespace

TrackedMember* Roster::Find(const std::string& id) {
  const auto at = std::ranges::lower_bound(state_.members, id, {}, IdOf);
  return at != state_.members.end() && at->member.id == id ? &*at : nullptr;
}

void Roster::Seed(std::span<const Member> members) {
  for (const Member& member : members) {
    state_.members.push_back({.member = member, .lineage = ++state_.lineages});
  }
}

bool Roster::Matches(std::span<const Member> members) const {
  return std::ranges::equal(state_.members, members, {}, IdOf, &Member::id);
}

void Roster::NoteOverlaps(std::span<const Member> listed) {
  for (const Member& member : listed) {
    if (Find(member.id) != nullptr) continue;
    for (TrackedMember& tracked : state_.members) {
      tracked.shadowed = tracked.shadowed ||
                         (SameProcess(tracked.member, member) &&
                          std::ranges::binary_search(listed, tracked.member.id, {}, &Member::id));
    }
  }
}

void Roster::Remove(const std::string& id, Time at) {
  TrackedMember* tracked = Find(id);
  if (tracked == nullptr) return;
  Departure departure = {.at = at,
                         .member = tracked->member,
                         .lineage = tracked->lineage,
                         .commit_gap = commit_gap_,
                         .overlapped = tracked->shadowed && !tracked->left_statically,
                         .announced = tracked->left_statically,
                         .consumer_protocol = KindOf(view_.group).has_epochs};
  departure.group_size = static_cast<std::int32_t>(state_.members.size());
  if (tracked->joined_at != Time{}) departure.stay = at - tracked->joined_at;
  MeasureSilence(view_, departure);
  // After a crash, the new process joins before the old one's session has run out.
  for (TrackedMember& other : state_.members) {
    if (&other == tracked || other.replacement || other.joined_at <= tracked->joined_at ||
        at - other.joined_at > view_.cycle.Of(kLongestOverlap) ||
        !SameProcess(other.member, tracked->member)) {
      continue;
    }
    other.lineage = tracked->lineage;
    other.replacement = departure.replaced = departure.overlapped = true;
    departure.same_host = other.member.host == tracked->member.host;
    break;
  }
  TimelineEvent event = EventOf(TimelineEvent::Kind::kLeft, tracked->member, at);
  event.reason = ReasonOf(ExitOf(departure, view_.cycle));
  event.partitions = tracked->member.assignment;
  Log(std::move(event));

  if (state_.departures.size() == kMostDepartures)
    state_.departures.erase(state_.departures.begin());
  state_.departures.push_back(std::move(departure));
  state_.members.erase(state_.members.begin() + (tracked - state_.members.data()));
  ++state_.history.departures;
  state_.changed = true;
}

// A classic group never gives an id out twice. If one is back, its member never left: after a gap,
// the tail has told of generations that polling had already seen past.
bool Roster::Reinstate(const Member& member) {
  if (KindOf(view_.group).has_epochs) return false;
  const auto gone = std::ranges::find(state_.departures, member.id,
                                      [](const Departure& one) -> auto& { return one.member.id; });
  if (gone == state_.departures.end()) return false;
  state_.members.insert(std::ranges::lower_bound(state_.members, member.id, {}, IdOf),
                        {.member = gone->member,
                         .joined_at = gone->stay ? gone->at - *gone->stay : Time{},
                         .lineage = gone->lineage,
                         .replacement = true});
  state_.departures.erase(gone);
  // The counter cannot go back once it has been published.
  state_.history.departures -=
      static_cast<std::int64_t>(std::erase_if(events_, [&](const TimelineEvent& event) {
        return event.kind == TimelineEvent::Kind::kLeft && event.member_id == member.id;
      }));
  state_.changed = true;
  return true;
}

Departure* Roster::Join(const Member& member, Time at) {
  const Cycle& cycle = view_.cycle;
  Departure* best = nullptr;
  int best_rank = 0;
  for (Departure& gone : state_.departures) {
    if (gone.replaced) continue;
    // A hung member is made up for by anybody, at any time, who replaces nobody else.
    int rank = ExitOf(gone, cycle) == Exit::kEvicted ? 1 : 0;
    if (at - gone.at <= cycle.Of(kStrangerReplacesWithin)) rank = 2;
    // Kafka Streams gives the thread that replaces a dead one another number.
    const bool sibling = member.process && member.process == gone.member.process;
    if ((sibling || SameProcess(gone.member, member)) &&
        at - gone.at <= cycle.Of(kProcessReturnsWithin))
      rank = 3;
    if (gone.member.id == member.id) rank = 4;
    if (rank > 0 && rank >= best_rank) {
      best = &gone;
      best_rank = rank;
    }
  }
  if (best != nullptr) {
    best->replaced = true;
    best->same_process = best_rank >= 3;
    best->same_id = best_rank == 4;
    best->same_host = best->member.host == member.host;
  }
  TrackedMember tracked = {.member = member,
                           .joined_at = at,
                           .lineage = best != nullptr ? best->lineage : ++state_.lineages,
                           .replacement = best != nullptr};
  tracked.member.assignment.clear();
  Log(EventOf(TimelineEvent::Kind::kJoined, member, at));
  TakeAssignment(tracked, member, at);
  state_.members.insert(std::ranges::lower_bound(state_.members, member.id, {}, IdOf),
                        std::move(tracked));
  state_.changed = true;
  return best;
}

void Roster::TakeAssignment(TrackedMember& tracked, const Member& member, Time at) {
  // An empty one is how a rebalance looks, and how a KIP-848 member's last moment does.
  if (member.assignment.empty() || member.assignment == tracked.member.assignment) return;
  tracked.member.assignment = member.assignment;
  reassigned_ = true;
  TimelineEvent event = EventOf(TimelineEvent::Kind::kAssigned, tracked.member, at);
  event.partitions = member.assignment;
  Log(std::move(event));
}

Roster::Change Roster::Replace(std::span<const Member> members, Time at, bool quietly) {
  const bool was_changed = state_.changed;
  std::int64_t changes = 0;
  std::vector<Departure*> swaps;
  if (!Matches(members)) {
    std::vector<std::string> gone;
    for (const TrackedMember& tracked : state_.members) {
      if (!std::ranges::binary_search(members, tracked.member.id, {}, &Member::id)) {
        gone.push_back(tracked.member.id);
      }
    }
    for (const std::string& id : gone) {
      // Polling never tells a member's timeouts, but its fellows' are most likely the same.
      Member& member = Find(id)->member;
      if (!member.poll_timeout && !members.empty()) {
        member.poll_timeout = members.front().poll_timeout;
        member.session_timeout = members.front().session_timeout;
      }
      Remove(id, at);
    }
    changes = std::ssize(gone);
    for (const Member& member : members) {
      if (Find(member.id) != nullptr) continue;
      ++changes;
      if (Reinstate(member)) continue;
      Departure* before = Join(member, at);
      if (before != nullptr && before->at == at && before->same_process && member.instance_id) {
        swaps.push_back(before);
      }
    }
  }
  for (const Member& member : members) {
    TrackedMember& tracked = *Find(member.id);
    if (member.poll_timeout) tracked.member.poll_timeout = member.poll_timeout;
    if (member.session_timeout) tracked.member.session_timeout = member.session_timeout;
    if (member.subscription) tracked.member.subscription = member.subscription;
    TakeAssignment(tracked, member, at);
  }
  if (changes == 0) return Change::kNone;
  if (changes != 2 * std::ssize(swaps)) return Change::kMembers;
  for (Departure* swap : swaps) {
    // KIP-848 refuses a second process with one instance id.
    swap->fenced = quietly && !KindOf(view_.group).has_epochs;
    swap->announced = KindOf(view_.group).has_epochs;
  }
  if (quietly) state_.changed = was_changed;
  return Change::kStaticSwap;
}

bool Roster::Update(const Member& member, Time at) {
  TrackedMember* tracked = Find(member.id);
  if (tracked == nullptr) {
    Join(member, at);
    return true;
  }
  tracked->member.poll_timeout = member.poll_timeout;
  tracked->member.subscription = member.subscription;
  return false;
}

void Roster::Assign(const Member& member, Time at, bool left_statically) {
  TrackedMember* tracked = Find(member.id);
  if (tracked == nullptr) return;
  tracked->left_statically = left_statically;
  TakeAssignment(*tracked, member, at);
}

void Roster::Finish() {
  if (events_.empty()) return;
  std::vector<TimelineEvent> timeline = state_.history.timeline.Copy();
  std::ranges::move(events_, std::back_inserter(timeline));
  std::ranges::stable_sort(timeline, {}, &TimelineEvent::at);
  SetTimeline(state_.history, std::move(timeline));
  events_.clear();
}

void SetTimeline(MembershipHistory& history, std::vector<TimelineEvent> events) {
  const auto over = std::max<std::int64_t>(0, std::ssize(events) - std::int64_t{kMostEvents});
  events.erase(events.begin(), events.begin() + over);
  history.dropped_events += over;
  history.timeline = SharedArray(std::move(events));
}

}  // namespace lagwatch
