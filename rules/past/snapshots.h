// Makes, one by one, the snapshots that a lagwatch would have taken of one group in its past.
//
// What is not known is left out, as in any snapshot: a partition shows no end until its commit is
// known too.
#pragma once

#include <span>
#include <vector>

#include "rules/cycle.h"
#include "rules/past/beginning.h"
#include "rules/past/ends.h"

namespace lagwatch {

class PastSnapshots {
 public:
  // `cycle` is the present one, and `step` the time between the snapshots. The last is at `until`.
  PastSnapshots(const Cycle& cycle, const Group& group, const GroupPast& past, Beginning beginning,
                Duration step, Time until);

  // Shows the group as rebalancing from then on, which no record would tell.
  void RebalanceFrom(Time time) { rebalancing_from_ = time; }

  // Null after the last. It answers the look-ups that the one before led to.
  const Snapshot* Next(std::span<const AgeQuery> queries);

 private:
  struct Partition {
    std::optional<PastEnds> ends;
    std::optional<Offset> present;     // Its commit now.
    std::span<const Reading> commits;  // Those that are still to come.
    std::optional<Reading> commit;
    bool recorded = false;  // It has a commit record in the past.
    std::optional<Offset> held_at;
    Offset least_lag = 0;
    Reading end;
  };

  std::vector<Partition> PartitionsOf(const Cycle& cycle, const Topic& topic, const GroupPast& past,
                                      const TopicCommits* commits) const;
  void FillTopics();
  void FillMembers();
  void Answer(std::span<const AgeQuery> queries);

  const Group& present_;
  const Duration step_;
  const Time until_;
  Time next_;
  std::optional<Time> rebalancing_from_;
  std::vector<GroupRecord> records_;  // Those that are still to come, the last one first.
  std::vector<Member> members_;
  std::vector<std::vector<Partition>> partitions_;  // By topic of `snapshot_`, then by id.
  Snapshot snapshot_;
};

}  // namespace lagwatch
