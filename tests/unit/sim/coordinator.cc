// Membership. A classic rebalance waits until every member has polled or been removed. KIP-848 has
// no such barrier: each member moves towards its target when it polls.
#include "tests/unit/sim/group.h"

namespace lagwatch {

using enum GroupRecord::Kind;

std::vector<TopicPartitions> SimGroup::PartitionsOf(std::span<const std::size_t> places) const {
  std::vector<TopicPartitions> all;
  for (std::size_t topic = 0; topic < topics.size(); ++topic) {
    TopicPartitions some = {.name = topics[topic]->name};
    for (const std::size_t i : places) {
      if (cursors[i].topic == topic) some.partitions.push_back(cursors[i].partition);
    }
    if (!some.partitions.empty()) all.push_back(std::move(some));
  }
  std::ranges::sort(all, {}, &TopicPartitions::name);
  return all;
}

std::vector<TopicPartitions> SimGroup::AssignmentOf(const Process& process) const {
  return PartitionsOf(process.owned);
}

std::vector<TopicPartitions> SimGroup::TargetOf(const Process& process) const {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    if (cursors[i].target == &process) places.push_back(i);
  }
  return PartitionsOf(places);
}

// As the offsets topic has it.
Member SimGroup::MemberOf(const Process& process) const {
  Member member = process.member;
  member.assignment = AssignmentOf(process);
  if (!kind().shares) member.poll_timeout = spec.poll_timeout;
  if (classic() || kind().only_logged) member.session_timeout = spec.session_timeout;
  member.subscription.emplace();
  for (std::size_t i = 0; i < topics.size(); ++i) {
    if ((process.topics >> i & 1U) != 0) member.subscription->push_back(topics[i]->name);
  }
  std::ranges::sort(*member.subscription);
  return member;
}

void SimGroup::Write(GroupRecord::Kind kind, std::vector<Member> members) {
  described_.reset();
  records_.push_back(
      {.kind = kind,
       .at = schedule_.now(),
       .generation = kind == kMemberUpdated || kind == kMemberRemoved ? 0 : generation_,
       .protocol = kind == kGeneration && !members.empty() ? spec.assignor : "",
       .members = std::move(members)});
}

void SimGroup::WriteGeneration() {
  std::vector<Member> members;
  for (const Process& process : processes) {
    if (process.listed) members.push_back(MemberOf(process));
  }
  std::ranges::sort(members, {}, &Member::id);
  Write(kGeneration, std::move(members));
}

void SimGroup::NewMemberId(Process& process) {
  const std::string uuid = std::to_string(random_.Int(10'000'000, 99'999'999));
  process.member.id =
      classic() ? process.member.instance_id.value_or(process.member.client_id) + "-" + uuid : uuid;
  ++joins_;
}

void SimGroup::Join(Process& process) {
  // A KIP-848 client makes its own id, and keeps it.
  if (classic() || process.member.id.empty()) NewMemberId(process);
  process.listed = true;
  process.polled_at = schedule_.now();
  Note(process, "joins");
  if (kind().has_epochs) Write(kMemberUpdated, {MemberOf(process)});
  Rebalance();
}

void SimGroup::Leave(Process& process) {
  process.listed = false;
  for (const std::size_t i : std::exchange(process.owned, {})) {
    if (cursors[i].owner == &process) Hand(i, nullptr);
  }
  for (Cursor& cursor : cursors) {
    if (cursor.target == &process) cursor.target = nullptr;
  }
  if (kind().has_epochs) Write(kMemberRemoved, {{.id = process.member.id}});
  Rebalance();
}

void SimGroup::Replace(int pod) {
  Process* process = Running(pod);
  if (process == nullptr) return;
  NewMemberId(*process);
  for (const std::size_t i : process->owned) cursors[i].position = ResumeOffset(cursors[i]);
  Note(*process, "takes its static place again");
  if (!rebalancing_until_) WriteGeneration();
  described_.reset();
}

void SimGroup::ExpireSessions() {
  for (Process& process : processes) {
    if (process.listed && !self_assigned()) Leave(process);
  }
}

void SimGroup::CheckTimeouts(Process& process) {
  const Duration silence = schedule_.now() - process.polled_at;
  if (!process.listed || self_assigned() ||
      silence < (process.killed ? spec.session_timeout : spec.poll_timeout)) {
    return;
  }
  Note(process, process.killed ? "loses its session" : "is evicted for its poll interval");
  // It learns of that only at its next poll, when it has finished the batch for nothing.
  if (!process.blocked_until && process.left_in_batch > 0) {
    const double left = static_cast<double>(process.left_in_batch) * PodOf(process.pod).slowdown;
    process.blocked_until = schedule_.now() + FromSeconds(left / spec.speed);
  }
  Leave(process);
}

void SimGroup::Hand(std::size_t cursor, Process* to) {
  Cursor& moved = cursors[cursor];
  if (moved.owner == to) return;
  if (moved.owner != nullptr) std::erase(moved.owner->owned, cursor);
  if (to != nullptr) to->owned.insert(std::ranges::lower_bound(to->owned, cursor), cursor);
  moved.owner = to;
  if (!spec.never_commits) moved.position = ResumeOffset(moved);
}

void SimGroup::Rebalance(Duration takes) {
  described_.reset();
  if (classic()) {
    rebalancing_until_ = rebalancing_until_.value_or(schedule_.now() + takes);
    if (takes == 0s || state() == GroupState::kEmpty) CompleteRebalance();
    return;
  }
  ChooseTargets();
  if (self_assigned()) {
    for (std::size_t i = 0; i < cursors.size(); ++i) Hand(i, cursors[i].target);
    return;
  }
  ++generation_;
  Write(kEpoch, {});
  for (Process& process : processes) process.rejoined = false;
  if (kind().shares) ShareOut();
}

void SimGroup::CompleteRebalance() {
  ChooseTargets();
  // In a cooperative group, what moves is given up in one round and handed out in the next.
  bool withheld = false;
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    Cursor& cursor = cursors[i];
    const bool revoked = cursor.owner != nullptr && cursor.owner != cursor.target;
    if (revoked && !cursor.owner->killed && !cursor.owner->blocked_until) Commit(*cursor.owner);
    withheld = withheld || (revoked && spec.cooperative);
    Hand(i, revoked && spec.cooperative ? nullptr : cursor.target);
  }
  for (Process& process : processes) process.rejoined = false;
  ++generation_;
  WriteGeneration();
  rebalancing_until_.reset();
  if (withheld) Rebalance();
}

// `rejoined` says that the member has reached its target.
void SimGroup::Reconcile(Process& process) {
  const std::vector<std::size_t> before = process.owned;
  process.rejoined = true;
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    const Cursor& cursor = cursors[i];
    if (cursor.owner == &process && cursor.target != &process) {
      Commit(process);
      Hand(i, nullptr);
    } else if (cursor.target == &process && cursor.owner == nullptr) {
      Hand(i, &process);
    } else if (cursor.target == &process && cursor.owner != &process) {
      process.rejoined = false;
    }
  }
  if (!process.rejoined && process.owned == before) return;
  Write(kMemberAssigned, {{.id = process.member.id, .assignment = AssignmentOf(process)}});
}

GroupState SimGroup::state() const {
  if (self_assigned() || std::ranges::none_of(processes, &Process::listed)) {
    return GroupState::kEmpty;
  }
  if (classic()) return rebalancing_until_ ? GroupState::kPreparingRebalance : GroupState::kStable;
  const auto settled = [](const Cursor& cursor) { return cursor.owner == cursor.target; };
  return std::ranges::all_of(cursors, settled) ? GroupState::kStable : GroupState::kReconciling;
}

const SharedArray<Member>& SimGroup::Describe() {
  if (described_) return *described_;
  std::vector<Member> members;
  for (const Process& process : processes) {
    if (!process.listed || self_assigned()) continue;
    Member& member = members.emplace_back(process.member);
    if (!rebalancing_until_) member.assignment = AssignmentOf(process);
    if (kind().only_logged) {
      member = MemberOf(process);
    } else if (!classic()) {
      member.target = TargetOf(process);
    }
  }
  std::ranges::sort(members, {}, &Member::id);
  return described_.emplace(std::move(members));
}

}  // namespace lagwatch
