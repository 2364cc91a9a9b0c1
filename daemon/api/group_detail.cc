// /api/v1/groups/{id}: all that is known about one group.
#include <algorithm>
#include <map>

#include "collectors/kafka_hash.h"
#include "daemon/api/query.h"
#include "daemon/api/record_command.h"
#include "daemon/api/views.h"

namespace lagwatch::api {
namespace {

// What the snapshot and the report each hold about one partition. Any of them may be missing.
struct PartitionFacts {
  const Commit* commit = nullptr;
  const Member* owner = nullptr;
  const PartitionReport* report = nullptr;
};

std::map<PartitionId, PartitionFacts> GatherPartitions(const Topic& topic, const Group& group,
                                                       const GroupReport& group_report,
                                                       const GroupTopicReport& report) {
  std::map<PartitionId, PartitionFacts> facts;
  const auto count = static_cast<PartitionId>(std::max(topic.layout.size(), topic.offsets.size()));
  for (PartitionId partition = 0; partition < count; ++partition) facts[partition];
  if (const TopicCommits* commits = FindNamed(group.commits, report.name.view())) {
    for (const Commit& commit : commits->partitions) facts[commit.partition].commit = &commit;
  }
  for (const Member& member : group_report.owners) {
    if (const TopicPartitions* owned = FindNamed(member.assignment, report.name.view())) {
      // A task stands for one partition of each of its topics, though some may have fewer.
      for (const PartitionId partition : owned->partitions) {
        if (partition < count || count == 0) facts[partition].owner = &member;
      }
    }
  }
  for (const PartitionReport& item : report.partitions) facts[item.partition].report = &item;
  return facts;
}

Json PartitionView(const Publication& latest, const Group& group, const Topic& topic,
                   PartitionId partition, const PartitionFacts& facts,
                   const GroupTopicReport& of_topic, WallClock wall) {
  const auto& [commit, owner, report] = facts;
  const auto index = static_cast<std::size_t>(partition);
  const PartitionOffsets& offsets = OffsetsOf(topic, partition);
  const PartitionProblem problem = report != nullptr ? report->problem : PartitionProblem::kNone;
  const auto committed = CommittedOffset(group, topic.name, partition);
  const auto lag =
      commit != nullptr ? LagOf(group, topic, *commit, of_topic.ends_then) : std::nullopt;
  std::optional<Age> age = Age{};
  if (report != nullptr && report->age) {
    age = report->age;
  } else if (lag != 0) {
    age.reset();
  }

  Json view;
  view["partition"] = partition;
  view["problem"] = problem == PartitionProblem::kNone ? Json() : Json(ToString(problem));
  view["owner"] = owner != nullptr ? IdentityView(*owner) : Json();
  view["leader"] = index < topic.layout.size() ? Show(topic.layout[index].leader) : Json();
  view["start_offset"] = Show(offsets.start);
  view["stable_offset"] = Show(offsets.stable);
  view["end_offset"] = Show(offsets.end);
  view["committed_offset"] = Show(committed);
  view["committed_at"] = commit != nullptr ? wall(commit->committed_at) : Json();
  PutLag(view, lag, age);
  view["backlog"] = report != nullptr ? Show(report->backlog) : Json();
  view["returning_record"] = view["show_record_command"] = Json();
  if (problem == PartitionProblem::kRedelivered) {
    const FailingRecord& record = *MostDelivered(group, topic.name, partition);
    view["returning_record"] = {{"offset", record.offset}, {"deliveries", record.deliveries}};
    view["show_record_command"] = ShowRecordCommand(latest, topic.name, partition, record.offset);
  }
  if (KindOf(group).shares) return view;
  // One that stands with no commit, or with one before the log, is at the log's first record.
  const bool first = !committed || (offsets.start && *committed < offsets.start->offset);
  const bool stuck =
      problem == PartitionProblem::kStuck || (first && report != nullptr && report->stands);
  view["show_record_command"] =
      stuck
          ? Json(ShowRecordCommand(latest, topic.name, partition, first ? std::nullopt : committed))
          : Json();
  return view;
}

Json HistoryView(const SharedArray<LagSample>& history, WallClock wall) {
  Json view = Json::array();
  const LagSample* before = nullptr;
  for (const LagSample& sample : history) {
    const auto rate = [&](std::int64_t LagSample::* total) {
      if (before == nullptr || sample.at <= before->at || sample.*total < before->*total) {
        return Json();
      }
      return Show(static_cast<double>(sample.*total - before->*total) /
                  Seconds(sample.at - before->at));
    };
    Json& item = view.emplace_back();
    item["at"] = wall(sample.at);
    item["lag"] = sample.lag;
    item["floor"] = sample.floor;
    item["floor_seconds"] = Show(sample.delay);
    item["input_rate"] = rate(&LagSample::produced);
    item["consume_rate"] = rate(&LagSample::consumed);
    before = &sample;
  }
  return view;
}

Json TopicView(const Publication& latest, const Group& group, const GroupReport& group_report,
               const GroupTopicReport& report, WallClock wall) {
  Json view;
  view["name"] = Show(report.name);
  view["abandoned"] = report.abandoned;
  PutLag(view, report.lag, report.age);
  view["waiting"] = Show(report.waiting);
  view["delay_seconds"] = report.lateness ? Show(report.lateness->delay) : Json();
  view["scalable_delay_seconds"] = report.lateness ? Show(report.lateness->scalable) : Json();
  view["input_rate"] = Show(report.input_rate);
  view["consume_rate"] = Show(report.consume_rate);
  view["catch_up_seconds"] = Show(report.catch_up);
  view["members_needed"] = Show(report.members_needed);
  view["commit_gap_seconds"] = Show(report.commit_gap);
  view["commit_age_seconds"] = Show(report.commit_age);
  view["progress_age_seconds"] = Show(report.progress_age);
  view["caught_up"] = report.caught_up;
  view["stands"] = report.stands;
  view["stuck_seconds"] = Show(report.stuck_for);
  view["retention_headroom_seconds"] = Show(report.retention_headroom);
  view["lost_records"] = report.lost_records;
  view["skipped_records"] = report.skipped_records;
  view["rewound_records"] = report.rewound_records;
  view["redeliveries"] = Show(report.redeliveries);
  view["discarded_records"] = Show(report.discarded_records);
  view["history"] = HistoryView(report.history, wall);
  view["gaps"] = GapsView(report.gaps, wall);

  const Topic unseen{.name = report.name};
  const Topic* found = FindNamed(latest.snapshot.topics, report.name.view());
  const Topic& topic = found != nullptr ? *found : unseen;
  Json& partitions = view["partitions"] = Json::array();
  for (const auto& [partition, facts] : GatherPartitions(topic, group, group_report, report)) {
    partitions.push_back(PartitionView(latest, group, topic, partition, facts, report, wall));
  }
  return view;
}

Json MembersView(const Group& group) {
  if (!KnowsMembers(group)) return nullptr;
  Json view = Json::array();
  for (const Member& member : group.members) {
    Json& item = view.emplace_back(IdentityView(member));
    item["assignment"] = AssignmentView(member.assignment);
    item["assignment_unreadable"] = member.unreadable;
    item["target_assignment"] = member.target ? AssignmentView(*member.target) : Json();
    item["process_id"] = Show(member.process);
    Json& tasks = item["tasks"] = Json::array();
    for (const Task& task : member.tasks)
      tasks.push_back({{"id", Show(task.id)}, {"role", ToString(task.role)}});
  }
  return view;
}

Json EventView(const TimelineEvent& event, WallClock wall) {
  Json view;
  view["at"] = wall(event.at);
  view["kind"] = ToString(event.kind);
  view["member"] = event.member_id.empty() ? Json() : IdentityView(MemberOf(event));
  view["reason"] = event.reason.empty() ? Json() : Show(event.reason);
  view["assignment"] = AssignmentView(event.partitions);
  view["generation"] = Show(event.generation);
  view["took_at_least_seconds"] = Show(event.took_at_least);
  view["took_at_most_seconds"] = Show(event.took_at_most);
  view["state"] = event.kind == TimelineEvent::Kind::kState ? Json(ToString(event.state)) : Json();
  return view;
}

RequestError NoSuchGroup(const Publication& latest, std::string_view name) {
  const std::string message = "no watched group is named '" + Printable(name) + "'";
  for (const UnwatchedGroups& groups : latest.snapshot.unwatched) {
    if (std::ranges::binary_search(groups.names, name, {}, &Name::view))
      return {404, message + ". " + groups.missing};
  }
  const Topic* offsets = FindNamed(latest.snapshot.topics, kOffsetsTopic);
  const std::int32_t shard =
      ShardOfGroup(name, offsets != nullptr ? offsets->layout.size() : 0, latest.shard.count);
  if (shard == latest.shard.index || !latest.snapshot.metadata_at) return {404, message};
  RequestError error(404, message + ": a group of that name is for shard " + std::to_string(shard));
  error.shard = shard;
  return error;
}

}  // namespace

Json IdentityView(const Member& member) {
  return {{"id", Show(member.id)},
          {"name", Show(Describe(member))},
          {"client_id", Show(member.client_id)},
          {"host", Show(member.host)},
          {"instance_id", Show(member.instance_id)}};
}

Json AssignmentView(const std::vector<TopicPartitions>& assignment) {
  Json view = Json::array();
  for (const TopicPartitions& topic : assignment) {
    Json& item = view.emplace_back();
    item["topic"] = Show(topic.name);
    item["partitions"] = topic.partitions;
  }
  return view;
}

Json GapsView(std::span<const Gap> gaps, WallClock wall) {
  Json view = Json::array();
  for (const Gap& gap : gaps) view.push_back({{"from", wall(gap.from)}, {"to", wall(gap.to)}});
  return view;
}

Json GroupView(const Publication& latest, std::string_view name) {
  const Group* group = FindNamed(latest.snapshot.groups, name);
  const GroupReport* report = FindNamed(latest.report.groups, name);
  if (group == nullptr || report == nullptr) throw NoSuchGroup(latest, name);
  const MembershipHistory& membership = report->membership;
  const WallClock wall{latest.wall_offset};

  Json view = GroupHeadView(*group, *report);
  view["at"] = wall(latest.report.at);
  view["coordinator"] = Show(group->coordinator);
  view["assignor"] = group->assignor.empty() ? Json() : Show(group->assignor);
  view["generation"] = Show(membership.generation);
  view["rebalancing_seconds"] = Show(membership.rebalancing);
  view["departures"] = membership.departures;
  view["idle_members"] = Show(report->idle_members);
  view["offsets_expire_at"] = wall(report->offsets_expire_at);
  view["commits_known"] = group->commits_at.has_value();
  view["commits_read_at"] = wall(group->commits_at);
  view["tailed"] = group->tailed;
  Json& alerts = view["alerts"] = Json::array();
  for (const Alert& alert : latest.report.alerts) {
    if (alert.group == report->name && alert.phase != AlertPhase::kResolved) {
      alerts.push_back(AlertView(alert, wall));
    }
  }
  Json& topics = view["topics"] = Json::array();
  for (const GroupTopicReport& topic : report->topics) {
    topics.push_back(TopicView(latest, *group, *report, topic, wall));
  }
  view["members"] = MembersView(*group);
  view["dropped_events"] = membership.dropped_events;
  Json& timeline = view["timeline"] = Json::array();
  for (const TimelineEvent& event : membership.timeline) timeline.push_back(EventView(event, wall));
  return view;
}

}  // namespace lagwatch::api
