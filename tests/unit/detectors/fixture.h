// Facts that are set down by hand, so that a test can call one detector or one cause. Everything
// starts healthy, at the default window of 5 minutes, and a test says only what is wrong.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <vector>

#include "rules/causes/cause.h"
#include "rules/condition.h"
#include "rules/facts.h"
#include "rules/signals/departures.h"

namespace lagwatch {

using namespace std::chrono_literals;
using enum Condition;

void PrintTo(Condition condition, std::ostream* out);
void PrintTo(Cause cause, std::ostream* out);
void PrintTo(const Name& name, std::ostream* out);

MATCHER(NeitherFiresNorResolves, "") { return arg == kUnknown || arg == kLingering; }

std::vector<PartitionId> IdsOf(const std::vector<const PartitionFacts*>& partitions);
std::vector<std::string_view> NamesOf(const std::vector<Name>& names);

// Brokers 1, 2 and 3, and no topic yet.
class ClusterFixture : public testing::Test {
 protected:
  ClusterFixture();

  Time Ago(Duration time) const { return snapshot.at - time; }

  // It has three replicas in sync, needs two, and has had no input. References to other topics
  // do not outlast this call.
  TopicMemory& AddTopic(std::string_view name, std::size_t partitions = 1);
  Topic& TopicNamed(std::string_view name);
  TopicMemory& LogOf(std::string_view name);
  // Returns the partition's memory, for its clocks.
  PartitionMemory& SetLayout(std::string_view topic, std::size_t partition, PartitionLayout layout);
  // Spreads the records evenly from one time ago to a later one, within the last hour.
  void Write(PartitionMemory& partition, std::int64_t records, Duration from, Duration to) const;
  // A live group. Add groups in the order of their names.
  GroupMemory& AddReader(std::string_view group, std::string_view topic);

  Snapshot snapshot;
  RuleOptions options;
  RuleState state;
  RuleSettings settings;
  const Cycle cycle = {.snapshot = snapshot, .options = options, .state = state};
};

// The group billing has read orders for three hours. Each of its six partitions gets ten records a
// second. pod-0 owns 0 and 1, pod-1 owns 2 and 3, and pod-2 owns 4 and 5. Each commits every 5s.
class GroupFixture : public ClusterFixture {
 protected:
  static constexpr std::size_t kPartitions = 6;
  static constexpr std::int64_t kRate = 10;

  struct LagPoint {
    Duration ago;
    Duration delay;
    std::int64_t floor;  // Over all partitions.
  };

  GroupFixture();

  // Its poll interval is 5 minutes, and its session 45 seconds.
  static Member Pod(int pod, std::vector<PartitionId> partitions);
  static Member Pod(int pod) { return Pod(pod, {2 * pod, (2 * pod) + 1}); }
  void SetMembers(const std::vector<Member>& members);
  // These set the rhythm that later stalls are measured against.
  void CommitEvery(Duration gap);
  void ForgetRhythm();

  // Records have waited this long with no commit. By default, all that came since are waiting.
  void Stall(std::size_t partition, Duration waited, std::optional<std::int64_t> backlog = {});
  void StallAll(Duration waited);
  // Commits move, this late.
  void Trail(std::size_t partition, Duration delay, std::int64_t floor);
  // The whole topic's lag went in straight lines through these points. The last is the present.
  void LagWas(const std::vector<LagPoint>& points);
  // There has been no member and no commit for this long.
  void BeAway(Duration time);
  // A member went in that way at each of these times ago, and came back on the same host. Unless
  // it was evicted, it had stayed two minutes.
  void Depart(int pod, Exit exit, std::initializer_list<Duration> times);
  void StopInput(std::size_t partition, Duration ago);
  // The log start has moved at this rate and period, and is this many records from the commit.
  void DeleteSegments(std::size_t partition, double rate, Duration period, std::int64_t margin);
  void LoseOffsetsLeader();

  CommitMemory& CommitAt(std::size_t partition) { return progress.commits.at(partition); }
  PartitionMemory& LogAt(std::size_t partition) { return LogOf("orders").partitions.at(partition); }

  Policy policy;
  Group& described;
  GroupMemory& memory;
  GroupTopicMemory& progress;
  MembershipState& membership;
  Life& life;
  GroupFacts billing;
  TopicFacts& orders;

 private:
  void SetBacklog(std::size_t partition, std::int64_t backlog, Duration age);
  // Works out the topic's and the group's facts from the partitions'.
  void Sum();
};

}  // namespace lagwatch
