#include "tests/unit/sim/simulation.h"

namespace lagwatch {

SimGroup::SimGroup(Name group_name, GroupSpec group_spec, SimTopic& read, const Time& now)
    : name(std::move(group_name)),
      spec(std::move(group_spec)),
      topic(read),
      cursors(read.partitions.size()),
      now_(now) {
  for (int pod = 0; pod < spec.members; ++pod) Start(pod);
  CompleteRebalance();
  records_.clear();
}

SimGroup::Process* SimGroup::Live(int pod) {
  for (auto [at, end] = processes.equal_range(pod); at != end; ++at) {
    if (!at->second.crashed) return &at->second;
  }
  return nullptr;
}

void SimGroup::Join(Process& process) {
  // A KIP-848 client makes its own id, and keeps it.
  if (spec.protocol != GroupProtocol::kConsumer || process.member.id.empty()) {
    process.member.id = process.member.client_id + "-" + std::to_string(++ids_);
  }
  process.listed = true;
  process.member.assignment.clear();
  if (spec.protocol == GroupProtocol::kConsumer) {
    records_.push_back(
        {.kind = GroupRecord::Kind::kMemberUpdated, .at = now_, .members = {process.member}});
  }
  Rebalance();
}

void SimGroup::Leave(Process& process) {
  process.listed = false;
  process.member.assignment.clear();
  if (spec.protocol == GroupProtocol::kConsumer) {
    records_.push_back({.kind = GroupRecord::Kind::kMemberRemoved,
                        .at = now_,
                        .members = {{.id = process.member.id}}});
  }
  Rebalance();
}

void SimGroup::Start(int pod, bool new_host) {
  const std::string pod_name = "pod-" + std::to_string(pod);
  Process process = {.member = {.client_id = new_host ? "app" : pod_name,
                                .host = "10.0." + std::to_string(new_host ? ++ids_ : 0) + "." +
                                        std::to_string(pod),
                                .poll_timeout = spec.poll_timeout},
                     .commit_at = now_ + spec.commit_every};
  if (spec.protocol == GroupProtocol::kClassic)
    process.member.session_timeout = spec.session_timeout;
  if (spec.static_members) process.member.instance_id = pod_name;
  if (spec.static_members && processes.contains(pod)) return Replace(pod);
  Join(processes.emplace(pod, std::move(process))->second);
}

void SimGroup::Replace(int pod) {
  Process& process = processes.find(pod)->second;
  process.member.id = process.member.client_id + "-" + std::to_string(++ids_);
  process.crashed = false;
  process.silent_since.reset();
  WriteGeneration();
}

void SimGroup::Stop(int pod) {
  Process* process = Live(pod);
  if (process == nullptr) return;
  Commit(*process);
  if (spec.static_members) return Crash(pod);
  Leave(*process);
  std::erase_if(processes, [&](const auto& entry) { return &entry.second == process; });
}

void SimGroup::StopAll() {
  for (int pod = processes.empty() ? -1 : processes.rbegin()->first; pod >= 0; --pod) Stop(pod);
}

void SimGroup::Crash(int pod) {
  if (Process* process = Live(pod)) {
    process->crashed = true;
    process->silent_since = now_;
  }
}

void SimGroup::Hang(int pod, Duration time) {
  if (Process* process = Live(pod)) {
    process->busy_until = now_ + time;
    process->silent_since = now_;
  }
}

void SimGroup::Rebalance(Duration takes) {
  rebalancing_until_ = now_ + takes;
  if (spec.protocol == GroupProtocol::kConsumer) {
    records_.push_back(
        {.kind = GroupRecord::Kind::kEpoch, .at = now_, .generation = ++generation_});
  }
  if (takes == 0s) CompleteRebalance();
}

void SimGroup::WriteGeneration() {
  GroupRecord record = {.at = now_, .generation = generation_, .protocol = spec.assignor};
  for (const auto& [pod, process] : processes) {
    if (process.listed) record.members.push_back(process.member);
  }
  std::ranges::sort(record.members, {}, &Member::id);
  records_.push_back(std::move(record));
}

void SimGroup::CompleteRebalance() {
  std::vector<Process*> listed;
  for (auto& [pod, process] : processes) {
    if (process.listed) listed.push_back(&process);
  }
  // In a cooperative group, what moves is given up in one round and handed out in the next.
  const bool first_round = spec.cooperative && !second_round_;
  std::vector<std::vector<PartitionId>> shares(listed.size());
  bool withheld = false;
  for (std::size_t i = 0; i < cursors.size() && !listed.empty(); ++i) {
    const auto id = static_cast<PartitionId>(i);
    const auto holder = std::ranges::find_if(listed, [&](const Process* process) {
      const auto& owned = process->member.assignment;
      return !owned.empty() && std::ranges::count(owned[0].partitions, id) > 0;
    });
    std::size_t heir = i * listed.size() / cursors.size();
    // A member that is away at work keeps what it has.
    if (holder != listed.end() && (*holder)->silent_since)
      heir = static_cast<std::size_t>(holder - listed.begin());
    const bool moves = holder == listed.end() || *holder != listed[heir];
    if (moves && holder != listed.end()) Commit(**holder);
    if (moves) cursors[i].position = static_cast<double>(cursors[i].committed);
    if (first_round && moves && holder != listed.end()) {
      withheld = true;
    } else {
      shares[heir].push_back(id);
    }
  }
  for (std::size_t k = 0; k < listed.size(); ++k) {
    Member& member = listed[k]->member;
    member.assignment.clear();
    if (!shares[k].empty())
      member.assignment.push_back({.name = topic.name, .partitions = shares[k]});
    if (spec.protocol == GroupProtocol::kConsumer) {
      records_.push_back({.kind = GroupRecord::Kind::kMemberAssigned,
                          .at = now_,
                          .generation = generation_,
                          .members = {member}});
    }
  }
  if (spec.protocol == GroupProtocol::kClassic) {
    ++generation_;
    WriteGeneration();
  }
  second_round_ = withheld;
  rebalancing_until_ = withheld ? std::optional(now_ + 3s) : std::nullopt;
}

void SimGroup::Commit(Process& process) {
  if (process.member.assignment.empty() || process.silent_since) return;
  for (const PartitionId id : process.member.assignment[0].partitions) {
    Cursor& cursor = cursors[static_cast<std::size_t>(id)];
    cursor.committed = static_cast<Offset>(cursor.position);
  }
}

void SimGroup::Consume(Process& process, std::mt19937_64& random) {
  if (process.member.assignment.empty()) return;
  const std::vector<PartitionId>& owned = process.member.assignment[0].partitions;
  double budget =
      spec.speed / process.slowdown * (0.8 + (static_cast<double>(random() % 401) / 1000));
  const auto waiting = [&](PartitionId id) {
    const SimTopic::Partition& log = topic.partitions[static_cast<std::size_t>(id)];
    Cursor& cursor = cursors[static_cast<std::size_t>(id)];
    cursor.position = std::max(cursor.position, static_cast<double>(log.start));
    const auto end = static_cast<double>(log.held_at.value_or(static_cast<Offset>(log.end)));
    return cursor.poisoned ? 0.0 : std::max(0.0, end - cursor.position);
  };
  double total = 0;
  for (const PartitionId id : owned) total += waiting(id);
  const double share = std::min(1.0, budget / std::max(total, 1e-9));
  for (std::size_t tries = 0; tries < owned.size() && budget > 0; ++tries) {
    const PartitionId id = owned[process.turn % owned.size()];
    Cursor& cursor = cursors[static_cast<std::size_t>(id)];
    if (cursor.heavy && waiting(id) > 0) {
      process.busy_until = now_ + *cursor.heavy;
      process.silent_since = now_;
      return;
    }
    if (process.left_in_fetch <= 0)
      process.left_in_fetch = std::min(static_cast<double>(spec.fetch_size), waiting(id));
    const double read = spec.fetch_size > 0 ? std::min({budget, waiting(id), process.left_in_fetch})
                                            : share * waiting(id);
    cursor.position += read;
    budget -= read;
    process.left_in_fetch = waiting(id) > 0 ? process.left_in_fetch - read : 0;
    if (process.left_in_fetch <= 0) ++process.turn;
    if (spec.commit_after > 0 &&
        static_cast<Offset>(cursor.position) - cursor.committed >= spec.commit_after) {
      cursor.committed = static_cast<Offset>(cursor.position);
    }
  }
  if (spec.commit_after == 0 && now_ >= process.commit_at) {
    Commit(process);
    process.commit_at = now_ + spec.commit_every;
  }
}

void SimGroup::Step(std::mt19937_64& random) {
  bool somebody_away = false;
  for (auto at = processes.begin(); at != processes.end();) {
    Process& process = at->second;
    const Duration limit = process.crashed ? spec.session_timeout : spec.poll_timeout;
    if (process.listed && process.silent_since && now_ - *process.silent_since >= limit)
      Leave(process);
    if (!process.crashed && process.busy_until && now_ >= *process.busy_until) {
      process.busy_until = process.silent_since = std::nullopt;
      if (!process.listed) Join(process);
    }
    somebody_away = somebody_away || (process.listed && process.silent_since);
    at = process.crashed && !process.listed ? processes.erase(at) : std::next(at);
  }
  const bool classic = spec.protocol == GroupProtocol::kClassic;
  if (rebalancing_until_ && now_ >= *rebalancing_until_ && !(classic && somebody_away))
    CompleteRebalance();
  if (rebalancing_until_ && classic && !spec.cooperative) return;
  for (auto& [pod, process] : processes) {
    if (process.listed && !process.silent_since) Consume(process, random);
  }
}

Group SimGroup::Describe(bool tailed) {
  Group group = {.name = name,
                 .protocol = spec.protocol,
                 .coordinator = coordinator,
                 .described_at = now_,
                 .assignor = spec.assignor,
                 .commits_at = now_,
                 .tailed = tailed};
  const bool classic = spec.protocol == GroupProtocol::kClassic;
  std::vector<Member> members;
  for (const auto& [pod, process] : processes) {
    if (!process.listed || spec.protocol == GroupProtocol::kSimple) continue;
    Member& member = members.emplace_back(process.member);
    member.poll_timeout = member.session_timeout = std::nullopt;
    if (rebalancing_until_ && classic) member.assignment.clear();
  }
  std::ranges::sort(members, {}, &Member::id);
  group.state = classic ? GroupState::kPreparingRebalance : GroupState::kReconciling;
  if (!rebalancing_until_) group.state = GroupState::kStable;
  if (members.empty()) group.state = GroupState::kEmpty;
  group.members = SharedArray<Member>(std::move(members));
  std::vector<lagwatch::Commit> commits;
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    if (cursors[i].committed > 0)
      commits.push_back({.partition = static_cast<PartitionId>(i), .offset = cursors[i].committed});
  }
  if (!commits.empty())
    group.commits = {
        {.name = topic.name, .partitions = SharedArray<lagwatch::Commit>(std::move(commits))}};
  if (tailed) group.records = std::move(records_);
  records_.clear();
  return group;
}

}  // namespace lagwatch
