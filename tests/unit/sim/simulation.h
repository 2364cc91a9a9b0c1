// Producers, consumers and a coordinator in miniature, in steps of a second, with the rules
// watching. Tests change the public fields to make things happen.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "rules/engine.h"

namespace lagwatch {

using namespace std::chrono_literals;

struct TopicSpec {
  int partitions = 3;
  double records_per_second = 50;  // Over all partitions.
  std::vector<double> weights;     // By partition. Even, if empty.
  double daily_wave = 0;           // The rate swings by this share.
  std::optional<Duration> retention;
};

struct SimTopic {
  struct Partition {
    double end = 0;
    std::vector<Offset> ends;  // At each second.
    Offset start = 0;
    std::optional<Offset> held_at;
  };
  Name name;
  TopicSpec spec;
  std::vector<Partition> partitions;
};

struct GroupSpec {
  int members = 3;
  double speed = 100;  // Records a second, for each member.
  Duration commit_every = 5s;
  std::int64_t commit_after = 0;  // If set, it commits by count and not by time.
  std::int64_t fetch_size = 0;    // If set, a member reads this many from one partition at a time.
  GroupProtocol protocol = GroupProtocol::kClassic;
  std::string assignor = "range";
  bool cooperative = false;
  bool static_members = false;
  Duration poll_timeout = 5min;
  Duration session_timeout = 45s;
};

class SimGroup {
 public:
  struct Process {
    Member member;
    bool listed = true;    // The coordinator knows it.
    bool crashed = false;  // Listed, and gone.
    double slowdown = 1;
    std::optional<Time> silent_since;
    std::optional<Time> busy_until;
    Time commit_at;
    std::size_t turn = 0;
    double left_in_fetch = 0;
  };
  struct Cursor {
    double position = 0;
    Offset committed = 0;
    bool poisoned = false;
    std::optional<Duration> heavy;  // The next record takes this long, every time it is tried.
  };

  SimGroup(Name name, GroupSpec spec, SimTopic& topic, const Time& now);

  // Processes are named, as pods are. One that starts again may have moved to a new host.
  void Start(int pod, bool new_host = false);
  void Stop(int pod);
  void Crash(int pod);
  void StopAll();
  void Hang(int pod, Duration time);
  void Replace(int pod);  // A static member is taken over, with no rebalance.
  void Rebalance(Duration takes = 2s);

  void Step(std::mt19937_64& random);
  Group Describe(bool tailed);

  const Name name;
  GroupSpec spec;
  SimTopic& topic;
  std::multimap<int, Process> processes;
  std::vector<Cursor> cursors;
  BrokerId coordinator = 1;

 private:
  Process* Live(int pod);
  void Join(Process& process);
  void Leave(Process& process);
  void Commit(Process& process);
  void Consume(Process& process, std::mt19937_64& random);
  void CompleteRebalance();
  void WriteGeneration();

  const Time& now_;
  std::optional<Time> rebalancing_until_;
  bool second_round_ = false;
  std::int32_t generation_ = 0;
  int ids_ = 0;
  std::vector<GroupRecord> records_;
};

class Simulation {
 public:
  explicit Simulation(std::uint64_t seed = 1);

  SimTopic& Topic(std::string_view name, TopicSpec spec = {});
  // It reads the topic that was made last.
  SimGroup& Group(std::string_view name, GroupSpec spec = {});

  // Times are from now.
  void After(Duration delay, std::function<void()> action);
  void Every(Duration period, std::function<void()> action, Duration lasting = 1000h);
  Simulation& Run(Duration time);

  // Every alert that has fired, as it fired. The second gives "Name:cause", and leaves out info.
  const std::vector<Alert>& alerts() const { return alerts_; }
  std::vector<std::string> pages() const;
  std::vector<std::string> firing() const;
  const Report& report() const { return report_; }
  Time now() const { return now_; }
  Duration TrueAge(const SimGroup& group) const;

  RuleOptions options;
  Policy policy;
  RuleState state;
  bool tailed = true;
  bool watching = true;
  double missed_polls = 0;  // A share of them.
  Duration jitter{};
  std::function<void(Snapshot&)> tamper;  // Sees each snapshot before the rules do.
  std::mt19937_64 random;

 private:
  void Produce(SimTopic& topic);
  void Poll();
  Time WrittenAt(const SimTopic::Partition& partition, Offset offset) const;

  const Time began_;
  Time now_;
  Time poll_at_;
  std::deque<SimTopic> topics_;
  std::deque<SimGroup> groups_;
  std::multimap<Time, std::function<void()>> actions_;
  std::vector<Alert> alerts_;
  Report report_;
};

}  // namespace lagwatch
