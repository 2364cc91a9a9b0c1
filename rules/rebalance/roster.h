// Keeps a group's list of members for one cycle, and records who left, who took their place and
// how long they had been silent.
#pragma once

#include <span>
#include <vector>

#include "rules/progress.h"

namespace lagwatch {

class Roster {
 public:
  enum class Change : std::uint8_t { kNone, kStaticSwap, kMembers };

  explicit Roster(GroupProgress& progress)
      : progress_(progress), state_(progress.memory.membership) {}

  // The members at first sight, who did not just join.
  void Seed(std::span<const Member> members);

  // Takes a whole new list, sorted by id. `quietly`: as far as is known, with no rebalance.
  Change Replace(std::span<const Member> members, Time at, bool quietly);
  bool Matches(std::span<const Member> members) const;

  // Notes the members that are listed beside their own successors.
  void NoteOverlaps(std::span<const Member> listed);

  // One member at a time, as KIP-848 records tell it. Update says whether the member is new.
  bool Update(const Member& member, Time at);
  void Assign(const Member& member, Time at, bool left_statically);
  void Remove(const std::string& id, Time at);

  void Log(TimelineEvent event) { events_.push_back(std::move(event)); }
  bool reassigned() const { return reassigned_; }

  // Adds what was logged to the timeline.
  void Finish();

 private:
  TrackedMember* Find(const std::string& id);
  bool Reinstate(const Member& member);
  // Returns the departure that the member makes up for, if any.
  Departure* Join(const Member& member, Time at);
  void TakeAssignment(TrackedMember& tracked, const Member& member, Time at);
  std::optional<Duration> SilenceOf(const Member& member) const;

  GroupProgress& progress_;
  MembershipState& state_;
  std::vector<TimelineEvent> events_;
  bool reassigned_ = false;
};

}  // namespace lagwatch
