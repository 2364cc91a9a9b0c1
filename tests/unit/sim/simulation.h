// Kafka, its producers and its consumers in miniature, with the rules watching. The same seed and
// the same calls give the same snapshots.
#pragma once

#include <deque>
#include <functional>
#include <iosfwd>
#include <map>
#include <random>  // IWYU pragma: export
#include <string>
#include <vector>

#include "rules/engine.h"
#include "tests/unit/sim/collector.h"
#include "tests/unit/sim/group.h"

namespace lagwatch {

class Simulation : public Schedule {
 public:
  explicit Simulation(std::uint64_t seed = 1);
  Simulation(const Simulation&) = delete;

  SimTopic& Topic(std::string_view name, TopicSpec spec = {});
  SimGroup& Group(std::string_view name, GroupSpec spec = {});
  // The topic's own policy, which starts as a copy of `policy`.
  Policy& PolicyOf(std::string_view topic);

  // A `time` is from the start of the simulation. In an outage nobody writes, reads or commits.
  Simulation& KafkaDownAt(Duration time, Duration lasting, bool sessions_expire = true);
  // lagwatch keeps the rules' state, and loses the collectors'.
  Simulation& LagwatchDownAt(Duration time, Duration lasting);
  Simulation& Run(Duration time);

  // Every alert that has fired, as it fired.
  const std::vector<Alert>& alerts() const { return alerts_; }
  // Every alert that has resolved, as it resolved.
  const std::vector<Alert>& resolved() const { return resolved_; }
  // These give "Name:cause". The first is `alerts` without those of severity info.
  std::vector<std::string> pages() const;
  std::vector<std::string> firing() const;
  const Report& report() const { return report_; }
  // How many reports gave some group this verdict.
  std::int64_t TimesJudged(Verdict verdict) const;
  KafkaState kafka() const { return kafka_; }
  Duration TrueAge(const SimGroup& group) const;

  RuleOptions options;
  Policy policy;
  RuleState state;
  Duration step = 1s;
  bool tailed = true;
  bool watching = true;
  double missed_polls = 0;  // A share of them.
  double late_commits = 0;  // The share of polls that repeat the commits of the one before.
  std::function<void(Snapshot&)> tamper;         // Sees each snapshot before the rules do.
  std::function<Report(const Snapshot&)> judge;  // Stands in for the rules.
  std::function<void()> after_poll;              // Also when the poll was due and did not happen.
  Random random;

 private:
  void Poll();

  Time poll_at_;
  KafkaState kafka_ = KafkaState::kUp;
  int outages_ = 0;
  bool commits_were_late_ = false;
  std::deque<SimTopic> topics_;
  std::deque<SimGroup> groups_;
  std::map<std::string, Policy, std::less<>> topic_policies_;
  SimCollector collector_;
  std::vector<Alert> alerts_;
  std::vector<Alert> resolved_;
  std::map<Verdict, std::int64_t> verdicts_;
  Report report_;
};

// "Name:cause".
std::string TagOf(const Alert& alert);

// The alerts and the last verdicts, for a test that fails.
void PrintTo(const Simulation& sim, std::ostream* out);

}  // namespace lagwatch
