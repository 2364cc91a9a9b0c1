// A simulated consumer group: its pods, their clients and the coordinator. Tests call the methods
// and change the public fields to make things happen.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <vector>

#include "model/group_kind.h"
#include "tests/unit/sim/group_spec.h"
#include "tests/unit/sim/topic.h"

namespace lagwatch {

enum class PodExit : std::uint8_t {
  kClean,  // It commits, and leaves the group.
  kError,  // It leaves without a commit.
  kKill,   // It stays listed until its session ends.
};

class SimGroup {
 public:
  using TopicSet = std::uint64_t;  // A bit for each of `topics`.

  // What outlives a restart.
  struct Pod {
    bool deployed = false;  // It should be running.
    TopicSet topics = 0;
    double slowdown = 1;
    std::string name;
    std::string host;
    Duration backoff{};
    int errors = 0;  // Kafka Streams numbers a thread anew when it replaces one.
  };

  struct Process {
    int pod = 0;
    TopicSet topics = 0;
    Member member;                   // Without its assignment.
    std::vector<std::size_t> owned;  // Places in `cursors`, ascending.
    bool listed = false;             // The coordinator counts it as a member.
    bool rejoined = false;           // In the present classic rebalance.
    bool killed = false;
    bool stalled = false;  // It polls, and handles nothing.
    Time polled_at;
    std::optional<Time> blocked_until;
    std::optional<std::size_t> blocked_on;  // The cursor whose record it is handling.
    Time commit_at;
    std::int64_t uncommitted = 0;
    std::int64_t left_in_batch = 0;
    std::int64_t left_in_fetch = 0;
    std::size_t turn = 0;
    double credit = 0;  // Records that it has had the time to handle.
  };

  // The group's place in one partition.
  struct Cursor {
    std::size_t topic = 0;
    PartitionId partition = 0;
    Offset position = 0;  // The next record to handle.
    std::optional<Offset> committed;
    std::optional<Time> committed_at;

    // Each of these three makes the next record a bad one, for whoever meets it.
    bool poisoned = false;          // It is retried in place, while other partitions go on.
    std::optional<Duration> heavy;  // It blocks the handler this long, and so do those after it.
    std::optional<PodExit> fatal;   // It ends the process, which restarts with a back-off.
    bool unassigned = false;        // The assignor leaves the partition out.

    Offset first = 0;  // Where it starts without a commit.
    Offset limit = 0;  // How far its owner can read in this step.
    std::optional<Offset> bad_record;
    Process* owner = nullptr;
    Process* target = nullptr;
  };

  SimGroup(Name group_name, GroupSpec group_spec, std::vector<SimTopic*> read, Schedule& schedule,
           Random& random);
  SimGroup(const SimGroup&) = delete;

  // Scripts (group_scripts.cc). A `time` is from the start of the simulation.
  SimGroup& PoisonAt(Duration time, std::size_t cursor = 0);
  SimGroup& BlockAt(Duration time, Duration each_record);
  SimGroup& StallAt(Duration time, int pod);
  SimGroup& HangAt(Duration time, int pod, Duration lasting = kForever);
  SimGroup& SpeedAt(Duration time, double speed);
  SimGroup& RewindLoopAt(Duration time, Duration period);
  SimGroup& RecoverAt(Duration time);  // From all of the above but the speed.
  SimGroup& StopAt(Duration time);
  SimGroup& StopOneAt(Duration time, int pod);
  SimGroup& StartAt(Duration time);
  SimGroup& DeployAt(Duration time, Duration pace = 30s, PodExit exit = PodExit::kClean);
  SimGroup& RestartOneEvery(Duration period, PodExit exit = PodExit::kClean,
                            Duration lasting = kForever);
  SimGroup& AutoscaleEvery(Duration period, int extra_pods = 2);
  SimGroup& PauseEvery(Duration period, Duration lasting);
  SimGroup& RunEvery(Duration period, Duration lasting);  // As a cron job whose first run is now.

  // Pods (group.cc).
  void Start(int pod, bool new_host = false);
  void Stop(int pod, PodExit exit = PodExit::kClean);
  void Crash(int pod) { Stop(pod, PodExit::kKill); }
  void Restart(int pod, PodExit exit, Duration down, bool new_host = false);
  void StartAll();
  void StopAll();
  void Subscribe(int pod, const std::vector<std::string>& names);  // From its next start.
  void Hang(int pod, Duration lasting);
  void Stall(int pod);
  void Recover();
  void Seek(std::size_t cursor, Offset offset);  // And commit there, as a reset by hand does.
  void Step(Duration step);
  void WaitForKafka(Duration step);  // In place of Step, during an outage.

  // The coordinator (coordinator.cc).
  void Rebalance(Duration takes = 2s);
  void Replace(int pod);  // A static member is taken over, with no rebalance.
  void ExpireSessions();  // Every member has to join again.
  GroupState state() const;
  const SharedArray<Member>& Describe();
  std::vector<GroupRecord> TakeRecords() { return std::exchange(records_, {}); }
  std::uint32_t TakeCommitCount() { return std::exchange(commit_count_, 0); }

  std::vector<Deliveries> TakeDeliveries();  // share.cc

  const SimPartition& LogOf(const Cursor& cursor) const {
    return topics[cursor.topic]->partitions[static_cast<std::size_t>(cursor.partition)];
  }
  // The first offset that its commit does not cover.
  Offset ResumeOffset(const Cursor& cursor) const;
  TopicSet DeployedTopics() const;
  std::int64_t joins() const { return joins_; }
  std::int32_t generation() const { return generation_; }

  const Name name;
  GroupSpec spec;
  const std::vector<SimTopic*> topics;
  std::vector<Cursor> cursors;  // Topic after topic, and then partitions that were added later.
  std::map<int, Pod> pods;
  std::list<Process> processes;  // Oldest first.
  bool stalled = false;          // Every member polls, and handles nothing.
  bool paused = false;           // The same, on purpose.
  bool rejecting = false;        // A share group rejects each record.
  bool releasing = false;        // Or releases it until it reaches the delivery limit.
  BrokerId coordinator = 1;

 private:
  bool classic() const { return spec.protocol == GroupProtocol::kClassic; }
  bool self_assigned() const { return spec.protocol == GroupProtocol::kSimple; }

  GroupKind kind() const { return KindOf(spec.protocol); }
  Pod& PodOf(int pod);
  Process* Running(int pod);
  TopicSet SetOf(const std::vector<std::string>& names) const;
  void Launch(int pod);
  void End(Process& process, PodExit exit);
  bool AddCursors();
  void Note(const Process& process, std::string_view what);

  void Join(Process& process);
  void Leave(Process& process);
  void NewMemberId(Process& process);
  void CheckTimeouts(Process& process);
  void CompleteRebalance();
  void Reconcile(Process& process);
  void Hand(std::size_t cursor, Process* to);
  void Write(GroupRecord::Kind kind, std::vector<Member> members);
  void WriteGeneration();
  Member MemberOf(const Process& process) const;
  std::vector<TopicPartitions> AssignmentOf(const Process& process) const;
  std::vector<TopicPartitions> TargetOf(const Process& process) const;
  std::vector<TopicPartitions> PartitionsOf(std::span<const std::size_t> places) const;

  // A share group (share.cc).
  void ShareOut();
  void Acknowledge(const Cursor& cursor);

  // The assignor (assignor.cc) sets every cursor's `target`.
  void ChooseTargets();

  // The clients (consumer.cc).
  void Work(Process& process, Duration step);
  bool Poll(Process& process);
  bool MeetsBadRecord(Process& process);
  std::int64_t Fetch(Process& process);
  void Handle(Process& process, std::int64_t records, std::int64_t waiting);
  void Commit(Process& process);

  Schedule& schedule_;
  Random& random_;
  std::optional<Time> rebalancing_until_;  // At the earliest.
  std::int32_t generation_ = 0;
  std::int64_t joins_ = 0;
  int hosts_ = 0;
  bool rewinding_ = false;
  std::vector<GroupRecord> records_;
  std::uint32_t commit_count_ = 0;
  std::map<std::size_t, Deliveries> deliveries_;  // By cursor.
  std::optional<SharedArray<Member>> described_;  // Until something in it changes.
};

}  // namespace lagwatch
