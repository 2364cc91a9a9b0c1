// Follows a simulated group's true condition from poll to poll. It reads no report.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tests/unit/sim/simulation.h"

namespace lagwatch::score {

class TrueCondition {
 public:
  struct Topic {
    std::int64_t waiting = 0;
    std::int64_t unread = 0;
    Duration delay{};        // Of its latest partition.
    Duration stalled_for{};  // The longest that records have waited on one, with no progress.
    PartitionId stalled = 0;
    Duration rising_for{};
    std::int64_t most_unread = 0;  // In that time.
    Duration late_for{};
    Duration sizeable_for{};  // With a backlog of at least min_lag.
    Duration rhythm_known_for{};
    bool committed = false;  // On some partition, ever.
    bool judged = false;     // It is committed, and no rollout has moved off it.
  };

  // `usual_delay` is what the group is late by on purpose.
  TrueCondition(const Simulation& sim, const SimGroup& group, Duration usual_delay);

  // Call it whenever a poll is due.
  void Update();

  const std::vector<Topic>& topics() const { return topics_; }
  Duration usual_delay() const { return usual_delay_; }
  Duration commit_gap() const { return commit_gap_; }
  Duration excess_delay() const;  // Over the usual one, on the topics that it commits.
  Duration seen() const { return seen_; }
  Duration tick() const { return tick_; }  // What the last update added to `seen`.

 private:
  struct Progress {
    std::optional<Offset> committed;
    std::optional<Offset> highest;
    int rewinds = 0;  // Those that lagwatch could see since `highest` last rose.
    bool moved = false;
    bool waited = false;
    Duration stalled_for{};
  };
  struct Rise {
    Duration last_delay{};
    Duration gained{};  // In the present window of the rise.
    Duration lasted{};
    std::int64_t unread = 0;  // At its start.
  };
  struct History {
    Rise rise;
    int moves = 0;
    Duration first_move{};
    std::optional<Duration> readers_left;
    bool rolled_off = false;
  };

  void UpdateClock();
  void UpdateCommitGap();
  void UpdatePartitions();
  void CreditDrainingOwners();
  void UpdateReaders();
  void UpdateRise(Topic& topic, Rise& rise) const;

  const Simulation& sim_;
  const SimGroup& group_;
  Duration usual_delay_;
  Duration commit_gap_{};
  Time updated_at_;
  Duration seen_{};
  Duration tick_{};
  int polls_seen_ = 0;
  std::vector<Progress> partitions_;  // As the group's cursors.
  std::vector<Topic> topics_;
  std::vector<History> histories_;
  std::map<int, std::int64_t> backlog_at_commit_;  // By pod.
  std::int32_t generation_ = 0;
  Duration rebalanced_{};
  std::int64_t joins_ = 0;
  std::int64_t deployed_pods_ = 0;
  SimGroup::TopicSet deployed_topics_ = 0;
  Duration members_changed_{};
};

}  // namespace lagwatch::score
