// Pods and their processes.
#include "tests/unit/sim/group.h"

namespace lagwatch {

SimGroup::SimGroup(Name group_name, GroupSpec group_spec, std::vector<SimTopic*> read,
                   Schedule& schedule, Random& random)
    : name(std::move(group_name)),
      spec(std::move(group_spec)),
      topics(std::move(read)),
      schedule_(schedule),
      random_(random) {
  if (spec.assignor.empty() && !self_assigned() && !kind().only_logged) {
    spec.assignor = spec.cooperative ? "cooperative-sticky" : "range";
    if (!classic()) spec.assignor = "uniform";
  }
  AddCursors();
  for (Cursor& cursor : cursors) {
    if (spec.from_latest) cursor.position = cursor.first = LogOf(cursor).end();
  }
  StartAll();
  if (classic() && rebalancing_until_) CompleteRebalance();
}

bool SimGroup::AddCursors() {
  std::size_t total = 0;
  for (const SimTopic* topic : topics) total += topic->partitions.size();
  if (total == cursors.size()) return false;
  for (std::size_t topic = 0; topic < topics.size(); ++topic) {
    auto next = static_cast<PartitionId>(std::ranges::count(cursors, topic, &Cursor::topic));
    for (; next < topics[topic]->spec.partitions; ++next) {
      cursors.push_back({.topic = topic, .partition = next});
    }
  }
  return true;
}

SimGroup::TopicSet SimGroup::SetOf(const std::vector<std::string>& names) const {
  TopicSet set = 0;
  for (std::size_t i = 0; i < topics.size(); ++i) {
    if (names.empty() || std::ranges::count(names, topics[i]->name.view()) > 0) {
      set |= TopicSet{1} << i;
    }
  }
  return set;
}

SimGroup::TopicSet SimGroup::DeployedTopics() const {
  TopicSet set = 0;
  for (const auto& [number, pod] : pods) set |= pod.deployed ? pod.topics : 0;
  return set;
}

SimGroup::Pod& SimGroup::PodOf(int pod) {
  const auto [found, added] = pods.try_emplace(pod);
  if (added) {
    const auto& choices = spec.subscriptions;
    found->second.topics = choices.empty()
                               ? SetOf({})
                               : SetOf(choices[static_cast<std::size_t>(pod) % choices.size()]);
  }
  return found->second;
}

SimGroup::Process* SimGroup::Running(int pod) {
  const auto found = std::ranges::find_if(
      processes, [pod](const Process& process) { return process.pod == pod && !process.killed; });
  return found != processes.end() ? &*found : nullptr;
}

void SimGroup::Note(const Process& process, std::string_view what) {
  schedule_.Note("pod-" + std::to_string(process.pod) + " " + std::string(what));
}

void SimGroup::Launch(int pod) {
  if (!PodOf(pod).deployed || Running(pod) != nullptr) return;
  const std::string& pod_name = PodOf(pod).name;
  const auto listed = std::ranges::find_if(
      processes, [pod](const Process& process) { return process.pod == pod && process.listed; });
  const bool takes_over = spec.static_members && listed != processes.end();
  Process& process = takes_over ? *listed : processes.emplace_back();
  process = {.pod = pod,
             .topics = PodOf(pod).topics,
             .member = {.client_id = spec.client_id.empty() ? pod_name : spec.client_id,
                        .host = PodOf(pod).host},
             .owned = process.owned,
             .listed = takes_over,
             .polled_at = schedule_.now(),
             .commit_at = schedule_.now() + spec.commit_every};
  if (spec.static_members) process.member.instance_id = pod_name;
  if (spec.protocol == GroupProtocol::kStreams) {
    process.member.process = Name(pod_name);
    process.member.client_id += "-StreamThread-" + std::to_string(1 + (PodOf(pod).errors % 2));
  }
  takes_over ? Replace(pod) : Join(process);
}

void SimGroup::End(Process& process, PodExit exit) {
  if (exit == PodExit::kClean && !process.blocked_until) Commit(process);
  Note(process, exit == PodExit::kKill ? "is killed" : "exits");
  if (exit == PodExit::kError) ++PodOf(process.pod).errors;
  process.killed = true;
  process.polled_at = schedule_.now();
  // A static member never says that it leaves.
  const bool says_so = exit != PodExit::kKill && !spec.static_members;
  if (process.listed && (says_so || self_assigned())) Leave(process);
}

void SimGroup::Start(int pod, bool new_host) {
  Pod& wanted = PodOf(pod);
  wanted.deployed = true;
  if (new_host || wanted.host.empty()) {
    ++hosts_;
    // A Deployment names each new pod afresh. Static members need a StatefulSet, which does not.
    wanted.name = "pod-" + std::to_string(pod);
    if (new_host && !spec.static_members) wanted.name += "-" + std::to_string(hosts_);
    wanted.host = "10.0." + std::to_string(hosts_ / 256) + "." + std::to_string(hosts_ % 256);
  }
  Launch(pod);
}

void SimGroup::Stop(int pod, PodExit exit) {
  PodOf(pod).deployed = false;
  if (Process* process = Running(pod)) End(*process, exit);
}

void SimGroup::Restart(int pod, PodExit exit, Duration down, bool new_host) {
  Process* process = Running(pod);
  if (process == nullptr) return;
  End(*process, exit);
  schedule_.After(down, [=, this] {
    if (PodOf(pod).deployed) Start(pod, new_host);
  });
}

void SimGroup::StartAll() {
  for (int pod = 0; pod < spec.members; ++pod) Start(pod);
}

void SimGroup::StopAll() {
  for (const auto& [number, pod] : pods) Stop(number);
}

void SimGroup::Subscribe(int pod, const std::vector<std::string>& names) {
  PodOf(pod).topics = SetOf(names);
}

void SimGroup::Hang(int pod, Duration lasting) {
  if (Process* process = Running(pod)) process->blocked_until = schedule_.now() + lasting;
}

void SimGroup::Stall(int pod) {
  if (Process* process = Running(pod)) process->stalled = true;
}

void SimGroup::Recover() {
  stalled = rewinding_ = false;
  bool reassign = false;
  for (Cursor& cursor : cursors) {
    cursor.poisoned = false;
    cursor.heavy.reset();
    cursor.fatal.reset();
    reassign = std::exchange(cursor.unassigned, false) || reassign;
  }
  for (Process& process : processes) {
    process.stalled = false;
    if (process.blocked_until) process.blocked_until = schedule_.now();
  }
  if (reassign) Rebalance();
}

void SimGroup::Seek(std::size_t cursor, Offset offset) {
  cursors.at(cursor).committed = cursors.at(cursor).position = offset;
  cursors.at(cursor).committed_at = schedule_.now();
  ++commit_count_;
}

Offset SimGroup::ResumeOffset(const Cursor& cursor) const {
  if (!cursor.committed) return cursor.first;
  return *cursor.committed + (spec.commit_style == CommitStyle::kLastRecord ? 1 : 0);
}

void SimGroup::Step(Duration step) {
  if (AddCursors() && spec.watches_partitions) Rebalance();
  for (Process& process : processes) CheckTimeouts(process);
  const auto ready = [](const Process& process) { return !process.listed || process.rejoined; };
  if (rebalancing_until_ && schedule_.now() >= *rebalancing_until_ &&
      std::ranges::all_of(processes, ready)) {
    CompleteRebalance();
  }
  for (Process& process : processes) Work(process, step);
  processes.remove_if([](const Process& process) { return process.killed && !process.listed; });
}

void SimGroup::WaitForKafka(Duration step) {
  for (Process& process : processes) {
    process.polled_at = std::min(process.polled_at + step, schedule_.now());
  }
}

}  // namespace lagwatch
