#include "rules/signals/readers.h"

namespace lagwatch {
namespace {

// What the group's recent past says about any topic that has just lost its readers.
struct Changes {
  bool joined = false;    // A member has joined.
  bool switched = false;  // It has taken up a new topic.
};

Changes ChangesOf(const GroupView& view) {
  const Time since = view.cycle.now() - view.cycle.Of(kRolloutStep);
  return {.joined = std::ranges::any_of(
              view.memory.membership->members,
              [&](const TrackedMember& tracked) { return tracked.joined_at >= since; }),
          .switched = std::ranges::any_of(view.topics, [&](const TopicView& topic) {
            return topic.memory->readers->taken_up_at >= since;
          })};
}

void NoteReader(const GroupView& view, const TopicView& topic) {
  const auto owned = std::ranges::find_if(
      topic.partitions, [](const PartitionView& partition) { return partition.owner != nullptr; });
  if (owned == topic.partitions.end()) return;
  ReadersMemory& readers = topic.memory->readers.Edit();
  const bool first = readers.reader.empty() || topic.memory->abandoned;
  if (first && view.memory.life.ran_for > view.cycle.Of(kRestingAfter)) {
    readers.taken_up_at = view.cycle.now();
  }
  readers.reader = owned->owner->id;
  // A member of a large share group is given only one of the topics that it asks for.
  const Member& owner = *owned->owner;
  readers.shared = (owner.subscription ? owner.subscription->size() : owner.assignment.size()) > 1;
  readers.left_at.reset();
  topic.memory->abandoned = false;
}

bool IsAskedFor(const GroupView& view, const Name& topic) {
  const MembershipState& membership = *view.memory.membership;
  return std::ranges::any_of(membership.members, [&](const TrackedMember& tracked) {
    return Subscribes(membership, tracked.member.id, topic) == true;
  });
}

// A group has moved off a topic if its reader dropped it, or if a rollout replaced the readers with
// members that read the rest of their topics, or a new one. If they left and the others did not
// change, they are missing.
void JudgeUnread(const GroupView& view, const Changes& changes, GroupTopicMemory& topic) {
  ReadersMemory& readers = topic.readers.Edit();
  if (!readers.left_at) readers.left_at = view.cycle.now();
  // Whatever the assignments say, somebody reads a topic whose commits move.
  if (readers.reader.empty() && topic.committed_at > *readers.left_at + view.cycle.Of(kMoment) &&
      std::ranges::any_of(topic.commits, &CommitMemory::moved)) {
    topic.abandoned = false;
    return;
  }
  if (view.cycle.now() - *readers.left_at > view.cycle.Of(kAbsentAfter)) return;
  const bool asked = IsAskedFor(view, topic.name);
  const bool dropped =
      std::ranges::binary_search(view.group.members, readers.reader, {}, &Member::id);
  const bool rolled_off = changes.joined && (readers.shared || changes.switched);
  topic.abandoned = !asked && (readers.reader.empty() || dropped || rolled_off);
}

// A topic with no history is one that the group takes up, if it is seen to be at work: it has a
// history elsewhere, or a commit moves. A first commit on a topic is no move.
void NoteNewTopics(const GroupView& view, const Moves& moves) {
  const auto is_new = [](const TopicView& topic) { return topic.memory->history.empty(); };
  if (view.memory.life.ran_for <= view.cycle.Of(kRestingAfter)) return;
  if (!moves.changed && std::ranges::all_of(view.topics, is_new)) return;
  for (const TopicView& topic : view.topics) {
    SharedValue<ReadersMemory>& readers = topic.memory->readers;
    if (is_new(topic) && !readers->taken_up_at) readers.Edit().taken_up_at = view.cycle.now();
  }
}

// Without assignments a group cannot say what it reads. It has left a topic that has never moved
// while it commits elsewhere, or that stopped as it took up a new one.
void InferFromCommits(const GroupView& view) {
  const Cycle& cycle = view.cycle;
  const auto has_moved = [](const TopicView& topic) {
    return std::ranges::any_of(topic.memory->commits, &CommitMemory::moved);
  };
  const bool any_moved = std::ranges::any_of(view.topics, has_moved);
  std::optional<Time> newest;
  for (const TopicView& topic : view.topics)
    newest = std::max(newest, topic.memory->readers->taken_up_at);
  for (const TopicView& topic : view.topics) {
    GroupTopicMemory& memory = *topic.memory;
    const bool replaced = memory.readers->taken_up_at < newest && memory.committed_at < newest &&
                          *newest - memory.committed_at.value_or(Time{}) <= cycle.Of(kRolloutStep);
    const bool unread = any_moved && !has_moved(topic) && !memory.readers->taken_up_at;
    memory.abandoned = (replaced || unread) && !IsAskedFor(view, memory.name);
  }
}

}  // namespace

void FollowReaders(const GroupView& view, const Moves& moves) {
  if (view.memory.life.self_assigned || view.owners_hidden) {
    NoteNewTopics(view, moves);
    if (moves.changed) InferFromCommits(view);
  }
  bool unread = false;
  for (const TopicView& topic : view.topics) {
    if (topic.members > 0) NoteReader(view, topic);
    unread = unread || topic.members == 0;
  }
  if (unread && !view.owners_hidden && view.group.described_at &&
      view.group.state == GroupState::kStable) {
    const Changes changes = ChangesOf(view);
    for (const TopicView& topic : view.topics) {
      if (topic.members == 0) JudgeUnread(view, changes, *topic.memory);
    }
  }
  for (const TopicView& topic : view.topics) {
    if (topic.policy->topic_named) topic.memory->abandoned = false;
  }
}

std::optional<bool> Subscribes(const MembershipState& membership, const std::string& member_id,
                               const Name& topic) {
  const auto tracked =
      std::ranges::lower_bound(membership.members, member_id, {},
                               [](const TrackedMember& one) -> auto& { return one.member.id; });
  if (tracked == membership.members.end() || tracked->member.id != member_id ||
      !tracked->member.subscription) {
    return std::nullopt;
  }
  return std::ranges::binary_search(*tracked->member.subscription, topic);
}

}  // namespace lagwatch
