#include "collectors/look_back/pass.h"

#include <algorithm>
#include <map>
#include <set>

#include "collectors/look_back/partition_read.h"
#include "collectors/look_back/past_logs.h"
#include "collectors/look_back/triage.h"
#include "model/snapshot.h"

namespace lagwatch {
namespace {

using Groups = std::vector<const Group*>;

// A partition with a troubled group may take one part in this many of what is left.
constexpr std::int64_t kTroubledShare = 4;
// Steady groups keep this many commits between them, and each partition enough for a rhythm.
constexpr std::size_t kSteadyCommits = 100'000;
constexpr std::size_t kFewestSteadyCommits = 8;

std::vector<std::pair<const Topic*, const Commit*>> WaitingCommitsOf(
    const Group& group, std::span<const Topic> topics) {
  std::vector<std::pair<const Topic*, const Commit*>> waiting;
  for (const TopicCommits& commits : group.commits) {
    const Topic* topic = FindNamed(topics, commits.name.view());
    for (const Commit& commit : commits.partitions) {
      if (topic != nullptr && LagOf(group, *topic, commit) > 0)
        waiting.emplace_back(topic, &commit);
    }
  }
  return waiting;
}

class Pass {
 public:
  Pass(const PastRequest& request, PastSource& source, PastBudget& budget, const TakePasts& take)
      : request_(request),
        source_(source),
        budget_(budget),
        take_(take),
        began_(source.now()),
        from_(began_ - request.look_back),
        logs_(source, budget, began_, request.window),
        outcome_{.reach = request.look_back} {
    std::size_t partitions = 1;
    for (const Group& group : request.groups) {
      for (const TopicCommits& topic : group.commits) partitions += topic.partitions.size();
    }
    steady_commits_ = std::max(kFewestSteadyCommits, kSteadyCommits / partitions);
  }

  PastOutcome Run() && {
    const Topic* offsets = FindNamed(request_.topics, kOffsetsTopic);
    std::map<PartitionId, Groups> by_partition;
    for (const Group& group : request_.groups) {
      const bool placed = request_.may_read && offsets != nullptr && group.offsets_partition &&
                          OffsetsOf(*offsets, *group.offsets_partition).end;
      (placed ? by_partition[*group.offsets_partition] : unread_).push_back(&group);
    }
    if (by_partition.empty()) {
      outcome_ = {.state = LookBackState::kUnread, .problem = "__consumer_offsets is not read"};
    } else {
      if (!unread_.empty()) Fail("the records of some groups cannot be found");
      ReadAll(*offsets, by_partition);
    }
    FindWhoReadLately();
    return outcome_;
  }

 private:
  void Fail(std::string problem) {
    if (outcome_.state != LookBackState::kDone) return;
    outcome_.state = LookBackState::kPartial;
    outcome_.problem = std::move(problem);
  }

  // Long-dead groups have the largest lags, so those of groups with members say more.
  std::int64_t ConcernOf(const Groups& groups) const {
    std::int64_t most = 0;
    for (const Group* group : groups) {
      for (const auto& [topic, commit] : WaitingCommitsOf(*group, request_.topics)) {
        most = std::max(most, group->members.empty() ? 1 : *LagOf(*group, *topic, *commit));
      }
    }
    return most;
  }

  void ReadAll(const Topic& offsets, const std::map<PartitionId, Groups>& by_partition) {
    std::vector<std::pair<std::int64_t, PartitionId>> order;
    order.reserve(by_partition.size());
    for (const auto& [id, groups] : by_partition) order.emplace_back(-ConcernOf(groups), id);
    std::ranges::sort(order);
    std::vector<EndQuestion> questions;
    for (const auto& [concern, id] : order) {
      for (const Time at : {from_, from_ - request_.look_back})
        questions.push_back({&offsets, id, at});
    }
    const std::vector<std::optional<PastEnd>> firsts = source_.EndsAt(questions);
    std::set<std::optional<BrokerId>> failed;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const PartitionId id = order[i].second;
      const Groups& groups = by_partition.at(id);
      const std::optional<BrokerId>& leader = offsets.layout[static_cast<std::size_t>(id)].leader;
      try {
        if (outcome_.state == LookBackState::kUnread) throw ReadDenied();
        if (!firsts[2 * i] || failed.contains(leader))
          throw std::runtime_error("a broker does not answer");
        if (budget_.bytes <= 0) throw std::runtime_error("look_back_size is used up");
        ReadPartition(OffsetsOf(offsets, id), groups, *firsts[2 * i], firsts[(2 * i) + 1],
                      static_cast<std::int64_t>(order.size() - i));
        continue;
      } catch (const ReadDenied& denied) {
        outcome_ = {.state = LookBackState::kUnread, .problem = denied.what()};
      } catch (const std::runtime_error& error) {
        Fail(error.what());
        failed.insert(leader);
      }
      outcome_.reach = {};
      std::ranges::copy(groups, std::back_inserter(unread_));
    }
  }

  PastNeed NeedOf(const Group& group, const GroupPast& past) const {
    return lagwatch::NeedOf(group, request_.topics, past,
                            {.from = from_, .now = source_.now(), .window = request_.window});
  }

  // A troubled group is followed twice as far back: whether it had been at work for long, and how
  // often it used to commit, are told by the time before its trouble.
  void ReadSlices(PartitionRead& read, const Groups& groups, const PastEnd& first,
                  const std::optional<PastEnd>& farther, std::int64_t partitions_left) {
    const auto troubled = [&](const Group* group) {
      return NeedOf(*group, read.PastOf(group->name)) == PastNeed::kAll;
    };
    // Where the newest records show no sign of a group that has a backlog, it may have stopped.
    const auto unexplained = [&](const Group* group) {
      return troubled(group) || (read.PastOf(group->name).topics.empty() &&
                                 !WaitingCommitsOf(*group, request_.topics).empty());
    };
    const std::int64_t fair = budget_.bytes / partitions_left;
    const std::int64_t most = std::max(fair, budget_.bytes / kTroubledShare);
    const bool whole = read.ReadBackTo(first, fair) ||
                       (std::ranges::any_of(groups, troubled) && read.ReadBackTo(first, most)) ||
                       (std::ranges::any_of(groups, unexplained) &&
                        read.ReadBackTo(first, std::min(most, 2 * fair)));
    if (!whole) return Fail("look_back_size does not hold all of it");
    bool further = false;
    for (const Group* group : groups) {
      if (troubled(group)) {
        further = true;
      } else {
        read.Close(group->name);
      }
    }
    if (further && farther) read.ReadBackTo(*farther, most);
  }

  void ReadPartition(const PartitionOffsets& offsets, const Groups& groups, const PastEnd& first,
                     const std::optional<PastEnd>& farther, std::int64_t partitions_left) {
    const Duration step = request_.step;
    const Duration tolerance = std::max(2 * step, Scaled(request_.window, kSteadyGapInWindows));
    PartitionRead read(source_, first.partition, offsets, groups,
                       {.step = step, .clock_tolerance = tolerance});
    const auto spend = [&](PartitionRead* done) { budget_.bytes -= done->bytes(); };
    const std::unique_ptr<PartitionRead, decltype(spend)> spending(&read, spend);
    for (const Group* group : groups) {
      const auto logged = request_.logged.find(group->name);
      if (logged != request_.logged.end() && KindOf(*group).shares)
        read.TakeProgress(group->name, logged->second.progress);
    }
    ReadSlices(read, groups, first, farther, partitions_left);

    std::vector<std::pair<const Group*, PastNeed>> needs;
    for (const Group* group : groups)
      needs.emplace_back(group, NeedOf(*group, read.PastOf(group->name)));
    std::ranges::stable_sort(needs, std::greater(), [](const auto& one) { return one.second; });
    std::set<const Topic*> topics;
    for (const auto& [group, need] : needs) {
      if (need < PastNeed::kEnds) break;
      for (const Topic* topic : TopicsAtWork(*group, request_.topics, read.PastOf(group->name))) {
        const bool troubled = need == PastNeed::kAll;
        if (logs_.Ask(*topic, read.FromOf(group->name), troubled)) {
          topics.insert(topic);
          AskAtLastMoves(*topic, read.PastOf(group->name));
        } else if (troubled) {
          Fail("too many partitions need their past end offsets");
        }
      }
    }
    std::vector<LogPast> logs = logs_.Get(topics);
    if (!topics.empty()) read.CatchUp();

    std::vector<GroupPast> pasts;
    for (const auto& [group, need] : needs) {
      outcome_.reach = std::min(outcome_.reach, began_ - read.FromOf(group->name));
      if (need == PastNeed::kNothing) {
        // What was not read may have been its last commits.
        if (read.FromOf(group->name) > from_) unread_.push_back(group);
        continue;
      }
      GroupPast& past = pasts.emplace_back(read.Take(group->name));
      NameAssignments(*group, past);
      // A share group's progress is known only up to the request.
      if (KindOf(*group).shares)
        past.until = std::max(past.from + Duration(1), std::min(past.until, *group->commits_at));
      if (need == PastNeed::kLastCommits && past.records.empty())
        KeepLastCommits(steady_commits_, past);
    }
    take_(std::move(pasts), std::move(logs));
  }

  // What a commit that stands still left behind tells a marker from a record, and when waiting
  // began.
  void AskAtLastMoves(const Topic& topic, const GroupPast& past) {
    const TopicPast* own = FindNamed(past.topics, topic.name.view());
    if (own == nullptr) return;
    for (const PartitionPast& partition : own->partitions) {
      const Reading& last = partition.commits.back();
      const std::optional<Reading>& end = OffsetsOf(topic, partition.partition).end;
      if (end && end->offset > last.offset && began_ - last.at > 2 * request_.step) {
        logs_.AskAlso({&topic, partition.partition, last.at});
      }
    }
  }

  void NameAssignments(const Group& group, GroupPast& past) {
    // A past must end as the present begins.
    if (HidesMembers(group)) past.records.clear();
    const auto logged = request_.logged.find(group.name);
    for (GroupRecord& record : past.records) {
      for (Member& member : record.members) {
        if (member.session_timeout || group.members.empty()) continue;
        member.session_timeout = group.members.front().session_timeout;
      }
      if (record.kind != GroupRecord::Kind::kMemberAssigned) continue;
      std::vector<TopicPartitions>& assignment = record.members.front().assignment;
      if (logged != request_.logged.end()) {
        NameSources(logged->second.sources, assignment);
        continue;
      }
      if (names_.empty()) {
        for (const Topic& topic : request_.topics) names_.emplace(topic.id, topic.name);
      }
      NameTopics(names_, assignment);
    }
  }

  // With Describe alone: a group was at work within the look-back if it has committed a record that
  // was written within it.
  void FindWhoReadLately() {
    std::erase_if(unread_, [](const Group* group) { return !group->members.empty(); });
    std::map<std::pair<const Topic*, PartitionId>, std::size_t> indices;
    std::vector<EndQuestion> questions;
    for (const Group* group : unread_) {
      for (const auto& [topic, commit] : WaitingCommitsOf(*group, request_.topics)) {
        if (std::ssize(questions) < budget_.ends &&
            indices.try_emplace({topic, commit->partition}, questions.size()).second) {
          questions.push_back({topic, commit->partition, from_});
        }
      }
    }
    budget_.ends -= std::ssize(questions);
    const std::vector<std::optional<PastEnd>> ends = source_.EndsAt(questions);
    const auto is_recent = [&](const std::pair<const Topic*, const Commit*>& waiting) {
      const auto index = indices.find({waiting.first, waiting.second->partition});
      if (index == indices.end()) return false;
      const std::optional<PastEnd>& end = ends[index->second];
      return end && end->next_at && *end->next_at <= began_ && waiting.second->offset > end->offset;
    };
    std::vector<GroupPast> pasts;
    for (const Group* group : unread_) {
      if (std::ranges::any_of(WaitingCommitsOf(*group, request_.topics), is_recent)) {
        pasts.push_back({.name = group->name, .from = began_, .until = began_});
      }
    }
    take_(std::move(pasts), {});
  }

  const PastRequest& request_;
  PastSource& source_;
  PastBudget& budget_;
  const TakePasts& take_;
  const Time began_;
  const Time from_;
  PastLogs logs_;
  std::size_t steady_commits_ = 0;
  std::map<std::string_view, Name> names_;  // By topic id.
  Groups unread_;
  PastOutcome outcome_;
};

}  // namespace

PastOutcome LookBackOnce(const PastRequest& request, PastSource& source, PastBudget& budget,
                         const TakePasts& take) {
  return Pass(request, source, budget, take).Run();
}

}  // namespace lagwatch
