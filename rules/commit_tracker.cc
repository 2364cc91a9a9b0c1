// Follows each commit from cycle to cycle: moves, waits, rewinds, skips and losses.
#include <cmath>

#include "model/phrase.h"
#include "rules/progress.h"

namespace lagwatch {
namespace {

CommitMemory& CommitOf(GroupTopicMemory& memory, const CommitMemory& first) {
  auto& commits = memory.commits;
  auto at = std::ranges::lower_bound(commits, first.partition, {}, &CommitMemory::partition);
  if (at == commits.end() || at->partition != first.partition) at = commits.insert(at, first);
  return *at;
}

void Note(Mishap& mishap, PartitionId partition, std::int64_t records) {
  mishap.records += records;
  mishap.quiet_for = {};
  const auto at = std::ranges::lower_bound(mishap.partitions, partition);
  if (at == mishap.partitions.end() || *at != partition) mishap.partitions.insert(at, partition);
}

void Fade(Mishap& mishap, const GroupProgress& progress) {
  if (mishap.records == 0) return;
  mishap.quiet_for += progress.observed;
  if (mishap.quiet_for > progress.cycle.options.window) mishap = {};
}

std::uint8_t MarkersAfter(Offset commit, Offset end) {
  return end > commit && end - commit <= kMarkerLag ? static_cast<std::uint8_t>(end - commit) : 0;
}

// The records that a move jumped over, if nobody can have read them.
std::int64_t SkippedBy(const CommitMemory& commit, Offset to, const GroupProgress& progress,
                       const TopicProgress& topic) {
  const std::int64_t readable = to - std::max(commit.offset, commit.lost_up_to);
  if (readable < (*topic.policy)[AlertKind::kOffsetsSkipped].min_lag.value_or(100)) return 0;
  const Life& life = progress.memory.life;
  const bool nobody_there = progress.group.members.empty() && progress.group.records.empty() &&
                            life.alive && !life.self_assigned &&
                            life.idle_for >= 2 * progress.cycle.options.interval &&
                            (progress.group.tailed || progress.expect != Expect::kIntermittent);
  const bool to_the_end = to >= commit.end;
  const bool out_of_range = commit.lost_up_to > commit.offset + kMarkerLag;
  // A consumer that is behind already works flat out. It can get much faster, when what it calls
  // recovers, but hardly twenty times so at the very moment of a restart.
  const bool too_fast = (commit.disturbed || progress.disturbed) && commit.gaps >= 3 &&
                        commit.floor > 20 * commit.step && commit.waiting_for <= 2 * commit.gap;
  return nobody_there || (to_the_end && (out_of_range || too_fast)) ? readable : 0;
}

void Advance(CommitMemory& commit, Offset to, GroupProgress& progress, TopicProgress& topic) {
  GroupTopicMemory& memory = *topic.memory;
  const auto interval = static_cast<float>(Seconds(progress.cycle.options.interval));
  if (const std::int64_t skipped = SkippedBy(commit, to, progress, topic); skipped > 0) {
    memory.skipped_records += skipped;
    Note(memory.skip, commit.partition, skipped);
  } else {
    memory.consumed += std::max<Offset>(0, to - std::max(commit.offset, commit.lost_up_to));
  }
  // A rebalance holds commits up or brings them forward. On a quiet partition, the time between
  // moves is the producer's rhythm, so the wait bounds it.
  if (!commit.disturbed && !progress.disturbed) {
    if (commit.gaps < 255) ++commit.gaps;
    const float gap = std::min(commit.still_for, (10 * commit.waiting_for) + interval);
    commit.gap = std::max(gap, 0.75F * commit.gap);
  }
  commit.disturbed = false;
  commit.step = to - commit.offset;
  // A consumer that keeps up has by now read all that was there a cycle ago.
  commit.floor = std::max<Offset>(0, commit.end - to);
}

void TrackRewind(const CommitMemory& commit, Offset to, GroupTopicMemory& memory) {
  auto rewind = std::ranges::find(memory.rewinds, commit.partition, &Rewind::partition);
  if (rewind == memory.rewinds.end()) {
    if (commit.committed && to < commit.offset - kMarkerLag) {
      memory.rewinds.push_back({.partition = commit.partition, .from = commit.offset, .to = to});
    }
  } else if (to >= rewind->from) {
    memory.rewinds.erase(rewind);
  } else if (!rewind->confirmed || to < commit.offset) {
    memory.rewound_records += rewind->confirmed ? commit.offset - to : rewind->from - rewind->to;
    rewind->to = std::min(rewind->to, to);
    rewind->confirmed = true;
    memory.trend_from.reset();
  }
}

void TrackLoss(CommitMemory& commit, const PartitionOffsets& offsets, const GroupProgress& progress,
               TopicProgress& topic) {
  // Kafka Streams deletes what it has committed, so a start read after the commit proves nothing.
  if (!offsets.start || offsets.start->at > *progress.group.commits_at) return;
  const Offset start = offsets.start->offset;
  const std::int64_t lost = start - std::max(commit.offset + commit.markers, commit.lost_up_to);
  const bool deletes = !topic.topic->config || topic.topic->config->deletes;
  if (commit.lost_up_to >= 0 && lost > 0 && deletes && commit.committed &&
      !topic.memory->abandoned) {
    topic.memory->lost_records += lost;
    Note(topic.memory->loss, commit.partition, lost);
  }
  commit.lost_up_to = start;
}

void Observe(CommitMemory& commit, std::optional<Offset> now, const PartitionOffsets& offsets,
             GroupProgress& progress, TopicProgress& topic) {
  const auto passed = static_cast<float>(Seconds(progress.observed));
  const Offset end = offsets.end->offset;
  const Offset to = now.value_or(commit.offset);
  commit.still_for += passed;
  commit.silence_age += passed;
  if (commit.silence_age > 3 * Seconds(progress.cycle.options.interval)) commit.silence = 0;
  if (!topic.memory->rewinds.empty() || to < commit.offset) TrackRewind(commit, to, *topic.memory);
  topic.memory->produced += std::max<Offset>(0, end - commit.end);

  if (to != commit.offset || (now && !commit.committed)) {
    if (to > commit.offset) Advance(commit, to, progress, topic);
    const float silence = std::min(commit.still_for, (2 * commit.waiting_for) + passed);
    if (commit.waiting_for > 0 && silence >= commit.silence) {
      commit.silence = silence;
      commit.silence_age = 0;
    }
    commit.offset = to;
    commit.committed = commit.moved = true;
    commit.still_for = commit.waiting_for = commit.stalled_for = 0;
    commit.markers = MarkersAfter(to, end);
    commit.settled = false;
    progress.moved = true;
    progress.memory.commits += progress.group.tailed ? 0 : 1;
    topic.memory->committed_at = progress.group.commits_at;
  } else {
    if (!commit.settled && end != commit.end) commit.markers = 0;
    commit.settled = true;
    // The wait starts with the cycle after the one that first saw a record.
    const bool waited = commit.end > std::max(commit.offset + commit.markers, commit.lost_up_to);
    commit.waiting_for = waited ? commit.waiting_for + passed : 0;
  }
  commit.end = end;
  commit.disturbed = commit.disturbed || progress.disturbed || passed == 0;
  TrackLoss(commit, offsets, progress, topic);
}

struct Ownership {
  Name name;
  const TopicCommits* commits = nullptr;
  std::vector<std::pair<PartitionId, const Member*>> owners;
};

// The topics that the group has commits on, or owns a part of.
std::vector<Ownership> TopicsOf(const GroupProgress& progress) {
  std::vector<Ownership> topics;
  topics.reserve(progress.group.commits.size());
  for (const TopicCommits& commits : progress.group.commits) {
    topics.push_back({.name = commits.name, .commits = &commits});
  }
  if (progress.group.members.empty()) return topics;
  for (const Member& member : progress.memory.owners) {
    for (const TopicPartitions& owned : member.assignment) {
      Ownership& topic = FindOrAdd(topics, owned.name);
      for (const PartitionId id : owned.partitions) topic.owners.emplace_back(id, &member);
    }
  }
  return topics;
}

// One entry for each partition that has a commit or an owner, in order.
struct Slot {
  PartitionId id = 0;
  const Commit* commit = nullptr;
  const Member* owner = nullptr;
};

void ListSlots(const Ownership& ownership, std::size_t partitions, std::vector<Slot>& slots) {
  slots.clear();
  if (ownership.commits != nullptr) {
    for (const Commit& commit : ownership.commits->partitions) {
      slots.push_back({.id = commit.partition, .commit = &commit});
    }
  }
  for (const auto& [id, owner] : ownership.owners) {
    auto at = std::ranges::lower_bound(slots, id, {}, &Slot::id);
    if (at == slots.end() || at->id != id) at = slots.insert(at, {.id = id});
    at->owner = owner;
  }
  std::erase_if(slots,
                [&](const Slot& slot) { return static_cast<std::size_t>(slot.id) >= partitions; });
}

// Gives each slot with a known end a memory, and forgets the commits that were deleted.
void AlignCommits(const std::vector<Slot>& slots, const Topic& topic, GroupTopicMemory& memory) {
  const auto same = [](const Slot& slot, const CommitMemory& commit) {
    return slot.id == commit.partition && (slot.commit != nullptr || !commit.committed);
  };
  if (std::ranges::equal(slots, memory.commits, same)) return;
  const auto gone = [&](PartitionId id) {
    return !std::ranges::binary_search(slots, id, {}, &Slot::id);
  };
  std::erase_if(memory.commits, [&](const CommitMemory& commit) { return gone(commit.partition); });
  std::erase_if(memory.rewinds, [&](const Rewind& rewind) { return gone(rewind.partition); });
  memory.commits.reserve(slots.size());
  for (const Slot& slot : slots) {
    const std::optional<Reading>& end = OffsetsOf(topic, slot.id).end;
    if (!end) continue;
    const Offset offset = slot.commit != nullptr ? slot.commit->offset : end->offset;
    const CommitMemory first = {.partition = slot.id,
                                .committed = slot.commit != nullptr,
                                .markers = MarkersAfter(offset, end->offset),
                                .offset = offset,
                                .end = end->offset};
    CommitMemory& commit = CommitOf(memory, first);
    if (commit.committed && !first.committed) commit = first;
  }
}

void TrackTopic(const std::vector<Slot>& slots, const TopicMemory& log, bool new_commits,
                GroupProgress& progress, TopicProgress& topic) {
  GroupTopicMemory& memory = *topic.memory;
  AlignCommits(slots, *topic.topic, memory);
  Fade(memory.loss, progress);
  Fade(memory.skip, progress);
  topic.complete = slots.size() == memory.commits.size();
  topic.partitions.reserve(memory.commits.size());
  auto slot = slots.begin();
  for (CommitMemory& commit : memory.commits) {
    while (slot->id != commit.partition) ++slot;
    const auto index = static_cast<std::size_t>(slot->id);
    const PartitionOffsets& offsets = OffsetsOf(*topic.topic, slot->id);
    const PartitionMemory& history = log.partitions[index];
    if (new_commits && history.fresh) {
      topic.fresh = true;
      Observe(commit, slot->commit != nullptr ? std::optional(slot->commit->offset) : std::nullopt,
              offsets, progress, topic);
    }
    if (slot->commit != nullptr && slot->commit->committed_at > memory.committed_at) {
      memory.committed_at = slot->commit->committed_at;
    }
    const Offset oldest =
        std::max(commit.offset + commit.markers, offsets.start ? offsets.start->offset : 0);
    topic.complete = topic.complete && offsets.end;
    topic.partitions.push_back({
        .id = slot->id,
        .commit = &commit,
        .log = &history,
        .owner = slot->owner,
        .known = offsets.end.has_value(),
        .leaderless = index < topic.topic->layout.size() && !topic.topic->layout[index].leader,
        .at_open_transaction = history.held_at && oldest + kMarkerLag >= *history.held_at &&
                               commit.offset <= *history.held_at,
        .oldest = oldest,
        .backlog = std::max<Offset>(0, commit.end - oldest),
    });
  }
}

}  // namespace

void TrackCommits(GroupProgress& progress) {
  const Cycle& cycle = progress.cycle;
  const Group& group = progress.group;
  GroupMemory& memory = progress.memory;
  progress.disturbed = IsRebalancing(group.state) ||
                       (group.described_at && !std::ranges::equal(group.members, memory.owners, {},
                                                                  &Member::id, &Member::id));
  // A classic group shows no assignments while it rebalances.
  if (group.described_at && (!IsRebalancing(group.state) || memory.owners.empty() ||
                             group.state == GroupState::kReconciling)) {
    memory.owners = group.members;
  }
  memory.commits += group.commit_records;
  if (!group.commits_at) return;
  const bool new_commits = group.commits_at > memory.commits_at;
  progress.observed = cycle.Observed(memory.commits_at, group.commits_at);
  memory.commits_at = group.commits_at;

  const std::vector<Ownership> topics = TopicsOf(progress);
  AlignByName(memory.topics, topics, [](const GroupTopicMemory&) { return false; });
  progress.topics.reserve(topics.size());
  std::vector<Slot> slots;
  for (std::size_t i = 0; i < topics.size(); ++i) {
    const Topic* topic = FindNamed(cycle.snapshot.topics, topics[i].name.view());
    if (topic == nullptr || !topic->watched) continue;
    const TopicMemory& log = *FindNamed(cycle.state.topics, topic->name.view());
    GroupTopicMemory& topic_memory = memory.topics[i];
    if (topic_memory.incarnation != log.incarnation) {
      topic_memory = {.name = topic->name, .incarnation = log.incarnation};
    }
    if (group.state == GroupState::kStable && group.described_at) {
      topic_memory.abandoned = topics[i].owners.empty();
    }
    if (new_commits && progress.observed == Duration{}) topic_memory.trend_from.reset();
    ListSlots(topics[i], log.partitions.size(), slots);
    TopicProgress& entry = progress.topics.emplace_back(
        TopicProgress{.topic = topic,
                      .memory = &topic_memory,
                      .policy = cycle.PolicyOf(group.name.view(), topic->name.view())});
    TrackTopic(slots, log, new_commits, progress, entry);
    for (std::size_t k = 0; k < topics[i].owners.size(); ++k) {
      entry.members += k == 0 || topics[i].owners[k].second != topics[i].owners[k - 1].second;
    }
  }
}

std::string Describe(const Member& member) {
  const std::string& who = member.instance_id ? *member.instance_id : member.client_id;
  return Say("{} on {}", who.empty() ? member.id : who, member.host);
}

}  // namespace lagwatch
