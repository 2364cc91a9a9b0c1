// Learns the fewest records that a group commits at once. Whoever commits every so many records has
// no reason to, until that many have come.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/signals/commits.h"

namespace lagwatch {

// What waits on the partition, as it counts towards a step.
std::int64_t WaitingOn(const PartitionView& partition);

// Adds up the moves of one reading by owner. It takes two small steps in a row to count: a static
// member commits as it shuts down, before anything shows that it has.
class StepLearner {
 public:
  explicit StepLearner(const GroupView& view) : view_(view) {}

  // `clean`: no rebalance and no hole in the readings can have cut the step short.
  void Add(const PartitionView& partition, std::int64_t records, bool clean);
  void Finish() const;

 private:
  struct Tally {
    std::int64_t records = 0;
    std::int64_t before = 0;  // What the same partitions' previous moves came to.
    bool clean = true;
  };

  const GroupView& view_;
  std::vector<Tally> owners_;
};

// What waits for an owner: a whole step, less than one, or any amount for one that does not count.
enum class StepWait { kWhole, kShort, kDoesNotCount };

// Says which partitions have less waiting than the group has ever committed at once.
class ShortSteps {
 public:
  explicit ShortSteps(const GroupView& view) : view_(view) {}

  bool IsShort(const PartitionView& partition);

 private:
  const GroupView& view_;
  std::vector<StepWait> owners_;  // By IndexOf. Worked out when first needed.
};

}  // namespace lagwatch
