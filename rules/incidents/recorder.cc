#include "rules/incidents/recorder.h"

#include <ranges>

#include "rules/incidents/record_course.h"
#include "rules/incidents/record_story.h"

namespace lagwatch {
namespace {

// A process that began anew counts from zero.
std::int64_t RiseOf(std::int64_t now, std::int64_t before) {
  return now >= before ? now - before : now;
}

Incident Begin(const Cycle& cycle, const std::string& subject, std::span<Alert* const> alerts,
               Duration wall_offset) {
  const Alert& first = *std::ranges::min(alerts, {}, &Alert::fired_at);
  return {
      .id = ToString(IncidentId{.alerted_at = *first.fired_at + wall_offset, .subject = subject}),
      .cluster_name = cycle.options.cluster_name,
      .group = first.group,
      .onset = *first.fired_at,
      .seen_at = cycle.now()};
}

bool BeganAfter(std::span<Alert* const> alerts, Time at) {
  return std::ranges::all_of(
      alerts, [&](const Alert* alert) { return alert->onset.value_or(*alert->fired_at) > at; });
}

// Whether an incident is over, though no report has told of its alerts' end.
bool HasEndedUnseen(const Cycle& cycle, const Incident& incident, const GroupReport* group,
                    Duration unseen_for) {
  if (unseen_for >= cycle.Of(kUnseenEndsAfter)) return true;
  return group != nullptr && group->all_clear && incident.group;
}

}  // namespace

std::optional<Incident> IncidentRecorder::Resume(Incident incident) {
  const std::string subject = ParseIncidentId(incident.id)->subject;
  if (open_.contains(subject)) {
    incident.ending = Ending::kUnseen;
    return incident;
  }
  open_[subject].incident = std::move(incident);
  return std::nullopt;
}

// Returns how many of the losses are new.
std::size_t IncidentRecorder::FollowLosses(const Report& report) {
  const auto before = std::exchange(totals_, {});
  std::size_t added = 0;
  for (const GroupReport& group : report.groups) {
    for (const GroupTopicReport& topic : group.topics) {
      const RecordCounts now = {.lost = topic.lost_records,
                                .skipped = topic.skipped_records,
                                .rewound = topic.rewound_records,
                                .discarded = topic.discarded_records.value_or(0)};
      if (now == RecordCounts{}) continue;
      totals_[{group.name, topic.name}] = now;
      const auto known = before.find({group.name, topic.name});
      const RecordCounts then = known != before.end() ? known->second : RecordCounts{};
      // What the first report counts may be from any time before it.
      if (!at_ || now == then) continue;
      losses_.push_back({.at = report.at,
                         .group = group.name,
                         .records = {.lost = RiseOf(now.lost, then.lost),
                                     .skipped = RiseOf(now.skipped, then.skipped),
                                     .rewound = RiseOf(now.rewound, then.rewound),
                                     .discarded = RiseOf(now.discarded, then.discarded)}});
      ++added;
    }
  }
  while (losses_.size() > std::max(kMostRecentLosses, added)) losses_.pop_front();
  return added;
}

void IncidentRecorder::AddLosses(Incident& incident, std::size_t newest) const {
  for (const Loss& loss : std::views::reverse(losses_) | std::views::take(newest)) {
    if (loss.at < incident.onset) break;
    if (loss.group != incident.group) continue;
    incident.records.lost += loss.records.lost;
    incident.records.skipped += loss.records.skipped;
    incident.records.rewound += loss.records.rewound;
    incident.records.discarded += loss.records.discarded;
  }
}

std::vector<Incident> IncidentRecorder::Follow(const Snapshot& snapshot, Report& report,
                                               const RuleOptions& options, Duration wall_offset) {
  static const RuleState kNoState;
  const Cycle cycle = {.snapshot = snapshot, .options = options, .state = kNoState};
  const std::size_t new_losses = FollowLosses(report);
  const Duration observed = cycle.Observed(std::exchange(at_, report.at), report.at);

  std::map<std::string, std::vector<Alert*>> by_subject;
  for (Alert& alert : report.alerts) {
    if (alert.phase != AlertPhase::kPending) by_subject[SubjectOf(alert)].push_back(&alert);
  }
  std::vector<Incident> to_save;
  for (const auto& [subject, alerts] : by_subject) {
    const auto [entry, is_new] = open_.try_emplace(subject);
    if (!is_new) {
      if (!BeganAfter(alerts, entry->second.incident.seen_at)) continue;
      to_save.emplace_back(std::move(entry->second.incident)).ending = Ending::kUnseen;
    }
    entry->second = {.incident = Begin(cycle, subject, alerts, wall_offset)};
  }

  for (auto entry = open_.begin(); entry != open_.end();) {
    auto& [incident, saved_at, unseen_for] = entry->second;
    const std::vector<Alert*>& alerts = by_subject[entry->first];
    const GroupReport* group =
        incident.group ? FindNamed(report.groups, incident.group->view()) : nullptr;
    bool news = false;
    if (!alerts.empty()) {
      unseen_for = {};
      const bool first = incident.alerts.empty();
      const RecordCounts records = incident.records;
      for (Alert* alert : alerts) alert->incident = incident.id;
      news = RecordStory(cycle, alerts, group, incident);
      if (group != nullptr) RecordCourse(cycle, *group, incident);
      AddLosses(incident, first ? losses_.size() : new_losses);
      news = news || incident.records != records;
    } else if (!CloseAsResolved(report.resolved, incident)) {
      if (snapshot.metadata_at) unseen_for += observed;
      if (HasEndedUnseen(cycle, incident, group, unseen_for)) incident.ending = Ending::kUnseen;
    }
    if (incident.ending != Ending::kOpen) {
      to_save.push_back(std::move(incident));
      entry = open_.erase(entry);
      continue;
    }
    if (news || report.at - saved_at >= cycle.Of(kRecordSavedEvery)) {
      saved_at = report.at;
      to_save.push_back(incident);
    }
    ++entry;
  }
  return to_save;
}

}  // namespace lagwatch
