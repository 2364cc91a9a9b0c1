#include "rules/incidents/record_story.h"

#include <ranges>

namespace lagwatch {
namespace {

IncidentAlert* FindFiring(Incident& incident, const Alert& alert) {
  const auto found = std::ranges::find_if(incident.alerts, [&](const IncidentAlert& one) {
    return !one.resolved_at && one.labels == alert.labels;
  });
  return found == incident.alerts.end() ? nullptr : &*found;
}

// Past the bound, the oldest alert that has ended makes room, unless it began or names the
// incident.
void Shorten(Incident& incident) {
  if (incident.alerts.size() <= kMostRecordedAlerts) return;
  const IncidentAlert* leading = &LeadingAlertOf(incident);
  const auto spare =
      std::find_if(incident.alerts.begin() + 1, incident.alerts.end(),
                   [&](const IncidentAlert& one) { return one.resolved_at && &one != leading; });
  if (spare == incident.alerts.end()) return;
  incident.alerts.erase(spare);
  ++incident.omitted_alerts;
}

bool RecordAlert(const Alert& alert, Incident& incident) {
  if (IncidentAlert* known = FindFiring(incident, alert)) {
    known->resolved_at = alert.resolved_at;
    return alert.resolved_at.has_value();
  }
  incident.alerts.push_back({.kind = alert.kind,
                             .severity = alert.severity,
                             .topic = alert.topic,
                             .labels = alert.labels,
                             .fired_at = *alert.fired_at,
                             .resolved_at = alert.resolved_at});
  std::ranges::stable_sort(incident.alerts, {}, &IncidentAlert::fired_at);
  incident.onset = std::min({incident.onset, *alert.fired_at, alert.onset.value_or(Time::max())});
  Shorten(incident);
  return true;
}

bool RecordCause(const Cycle& cycle, const Alert& alert, Incident& incident) {
  auto latest = std::views::reverse(incident.causes);
  const auto last = std::ranges::find_if(latest, [&](const IncidentCause& one) {
    return one.kind == alert.kind && one.topic == alert.topic;
  });
  const bool known = last != latest.end();
  if (known && (alert.outranked || last->explanation.cause == alert.explanation.cause))
    return false;
  // The first causes stay, since they were notified, and so do the last.
  if (incident.causes.size() >= kMostRecordedCauses) {
    incident.causes.erase(incident.causes.begin() + (kMostRecordedCauses / 2));
    ++incident.omitted_causes;
  }
  incident.causes.push_back({.at = known ? cycle.now() : *alert.fired_at,
                             .kind = alert.kind,
                             .topic = alert.topic,
                             .explanation = alert.explanation});
  std::ranges::stable_sort(incident.causes, {}, &IncidentCause::at);
  return true;
}

void AddTopic(const Name& topic, Incident& incident) {
  const auto at = std::ranges::lower_bound(incident.topics, topic);
  if (at == incident.topics.end() || *at != topic) incident.topics.insert(at, topic);
}

void AddPartition(const Cycle& cycle, const GroupReport* report, const Name& topic, PartitionId id,
                  Incident& incident) {
  const auto is_it = [&](const auto& one) { return one.partition == id && one.topic == topic; };
  if (incident.more_partitions || std::ranges::any_of(incident.partitions, is_it)) return;
  if (incident.partitions.size() >= kMostRecordedPartitions) {
    incident.more_partitions = true;
    return;
  }
  IncidentPartition& partition = incident.partitions.emplace_back(
      IncidentPartition{.topic = topic, .partition = id, .at = cycle.now()});
  if (const Topic* log = FindNamed(cycle.snapshot.topics, topic.view())) {
    if (const auto& end = OffsetsOf(*log, id).end) partition.end = end->offset;
  }
  if (report == nullptr) return;
  const Group& group = *FindNamed(cycle.snapshot.groups, report->name.view());
  partition.committed = CommittedOffset(group, topic, id);
  for (const Member& member : report->owners) {
    const TopicPartitions* owned = FindNamed(member.assignment, topic.view());
    if (owned != nullptr && std::ranges::binary_search(owned->partitions, id)) {
      partition.owner = Describe(member);
    }
  }
}

// An alert about a whole group is about all its topics, and the partitions that stand on them.
void RecordPlaces(const Cycle& cycle, const Alert& alert, const GroupReport* group,
                  Incident& incident) {
  if (alert.topic) {
    AddTopic(*alert.topic, incident);
    for (const PartitionId id : alert.explanation.partitions) {
      AddPartition(cycle, group, *alert.topic, id, incident);
    }
  } else if (group != nullptr) {
    for (const GroupTopicReport& topic : group->topics) {
      if (!topic.abandoned) AddTopic(topic.name, incident);
      for (const PartitionReport& partition : topic.partitions) {
        if (partition.stands) AddPartition(cycle, group, topic.name, partition.partition, incident);
      }
    }
  }
}

void RecordMembers(const Group& group, Incident& incident) {
  incident.protocol = group.protocol;
  for (const Member& member : group.members | std::views::take(kMostRecordedMembers)) {
    incident.members.push_back({.id = member.id,
                                .instance_id = member.instance_id,
                                .client_id = member.client_id,
                                .host = member.host,
                                .assignment = member.assignment});
  }
  incident.omitted_members = std::ssize(group.members) - std::ssize(incident.members);
}

}  // namespace

bool RecordStory(const Cycle& cycle, std::span<Alert* const> alerts, const GroupReport* group,
                 Incident& incident) {
  if (incident.alerts.empty() && group != nullptr) {
    RecordMembers(*FindNamed(cycle.snapshot.groups, group->name.view()), incident);
  }
  bool news = false;
  for (const Alert* alert : alerts) {
    news |= RecordAlert(*alert, incident);
    news |= RecordCause(cycle, *alert, incident);
    if (alert->phase == AlertPhase::kFiring) RecordPlaces(cycle, *alert, group, incident);
  }
  // One that is missing ended while lagwatch was away.
  for (IncidentAlert& recorded : incident.alerts) {
    if (!recorded.resolved_at && std::ranges::count(alerts, recorded.labels, &Alert::labels) == 0) {
      recorded.resolved_at = incident.seen_at;
    }
  }
  if (std::ranges::count(alerts, AlertPhase::kFiring, &Alert::phase) > 0) {
    if (!std::ranges::all_of(alerts, &Alert::unconfirmed)) incident.seen_at = cycle.now();
  } else if (std::ranges::all_of(alerts, &Alert::unconfirmed)) {
    incident.ending = Ending::kUnseen;
  } else {
    incident.seen_at = cycle.now();
    incident.ending = alerts.front()->released ? Ending::kReleased : Ending::kResolved;
  }
  return news;
}

bool CloseAsResolved(std::span<const Alert> resolved, Incident& incident) {
  for (const Alert& alert : resolved) {
    IncidentAlert* recorded = FindFiring(incident, alert);
    if (recorded == nullptr || alert.resolved_at < recorded->fired_at) continue;
    recorded->resolved_at = alert.resolved_at;
    incident.seen_at = std::max(incident.seen_at, *alert.resolved_at);
  }
  const auto fires = [](const IncidentAlert& one) { return !one.resolved_at; };
  if (std::ranges::any_of(incident.alerts, fires)) return false;
  incident.ending = Ending::kResolved;
  return true;
}

}  // namespace lagwatch
