#include "rules/incidents/record_course.h"

#include <set>

#include "rules/signals/trend.h"

namespace lagwatch {
namespace {

using Topics = std::vector<const GroupTopicReport*>;

void NotePeaks(const IncidentSample& sample, Incident& incident) {
  if (sample.at < incident.onset) return;
  incident.peak_lag = std::max(incident.peak_lag, {sample.lag});
  incident.peak_delay = std::max(incident.peak_delay, {sample.delay});
}

// Drops the samples that are closest to their neighbours, but never an end or a peak.
void Thin(std::vector<IncidentSample>& samples) {
  while (samples.size() > kMostRecordedSamples) {
    const auto most_lag = std::ranges::max_element(samples, {}, &IncidentSample::lag);
    const auto most_delay = std::ranges::max_element(samples, {}, &IncidentSample::delay);
    auto spare = samples.end();
    for (auto at = samples.begin() + 1; at + 1 != samples.end(); ++at) {
      if (at == most_lag || at == most_delay) continue;
      if (spare == samples.end() || at[1].at - at[-1].at < spare[1].at - spare[-1].at) spare = at;
    }
    samples.erase(spare);
  }
}

void RecallSamples(const Cycle& cycle, const Topics& topics, Time from, Incident& incident) {
  std::set<Time> times;
  for (const GroupTopicReport* topic : topics) {
    for (const LagSample& sample : topic->history) {
      if (sample.at >= from && sample.at < cycle.now()) times.insert(sample.at);
    }
  }
  for (const Time at : times) {
    IncidentSample sum = {.at = at};
    for (const GroupTopicReport* topic : topics) {
      const LagSample* after = std::ranges::upper_bound(topic->history, at, {}, &LagSample::at);
      if (after == topic->history.begin()) continue;
      sum.lag += after[-1].lag;
      sum.delay = std::max(sum.delay, after[-1].delay);
    }
    NotePeaks(incident.samples.emplace_back(sum), incident);
  }
  std::ranges::copy_if(topics.front()->gaps, std::back_inserter(incident.gaps),
                       [&](const Gap& gap) { return gap.to > from; });
}

void RecordSample(const Cycle& cycle, const Topics& topics, Time from, Incident& incident) {
  const Group& group = *FindNamed(cycle.snapshot.groups, incident.group->view());
  if (topics.empty() || !group.commits_at || !cycle.snapshot.metadata_at) return;
  IncidentSample sample = {.at = cycle.now()};
  for (const GroupTopicReport* topic : topics) {
    if (!topic->waiting && !topic->lateness) return;
    sample.lag += topic->waiting.value_or(0);
    if (topic->lateness) sample.delay = std::max(sample.delay, topic->lateness->delay);
  }
  std::vector<IncidentSample>& samples = incident.samples;
  if (samples.empty()) {
    RecallSamples(cycle, topics, from, incident);
  } else if (sample.at <= samples.back().at) {
    return;
  } else if (cycle.IsGap(samples.back().at, sample.at)) {
    incident.gaps.push_back({.from = samples.back().at, .to = sample.at});
    KeepLongestGaps(incident.gaps);
  } else if (samples.size() > 1 &&
             samples.back().at - samples.end()[-2].at < cycle.Of(kSamplePeriod) &&
             (incident.gaps.empty() || incident.gaps.back().to != samples.back().at)) {
    // The last sample is always the latest reading, and stays once it is a period on.
    samples.pop_back();
  }
  NotePeaks(samples.emplace_back(sample), incident);
  Thin(samples);
}

void RecordEvents(const Cycle& cycle, const MembershipHistory& history, Time from,
                  Incident& incident) {
  using enum TimelineEvent::Kind;
  std::vector<TimelineEvent>& events = incident.events;
  if (events.empty() && history.dropped_events > 0 && !history.timeline.empty() &&
      history.timeline.front().at > incident.onset) {
    incident.lacks_first_events = true;
  }
  const Time after = events.empty() ? from : events.back().at;
  for (const TimelineEvent& event : history.timeline) {
    if (event.at <= after || event.kind == kState || event.kind == kAssigned) continue;
    if (event.kind == kGeneration && event.at >= incident.onset - cycle.Of(kMoment)) {
      ++incident.rebalances;
    }
    if (events.size() >= kMostRecordedEvents) {
      events.erase(events.begin() + (kMostRecordedEvents / 2));
      ++incident.omitted_events;
    }
    events.push_back(event);
  }
}

// A rollout that overlaps the last is the same one, seen later.
void RecordRollout(const Rollout& rollout, Time from, std::vector<Rollout>& rollouts) {
  if (rollout.to < from) return;
  if (!rollouts.empty() && rollout.from <= rollouts.back().to) {
    rollouts.back().to = rollout.to;
    rollouts.back().members = rollout.members;
    return;
  }
  if (rollouts.size() >= kMostRecordedRollouts) rollouts.pop_back();
  rollouts.push_back(rollout);
}

}  // namespace

void RecordCourse(const Cycle& cycle, const GroupReport& group, Incident& incident) {
  if (incident.ending == Ending::kUnseen) return;
  const Time from = incident.onset - cycle.Of(kLeadIn);
  Topics topics;
  for (const Name& name : incident.topics) {
    const GroupTopicReport* topic = FindNamed(group.topics, name.view());
    if (topic != nullptr && !topic->abandoned) topics.push_back(topic);
  }
  RecordSample(cycle, topics, from, incident);
  RecordEvents(cycle, group.membership, from, incident);
  if (group.rollout) RecordRollout(*group.rollout, from, incident.rollouts);
}

}  // namespace lagwatch
