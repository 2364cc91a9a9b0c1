#include "daemon/incidents/timeline.h"

#include <algorithm>

#include "model/phrase.h"
#include "rules/tuning.h"

namespace lagwatch {
namespace {

std::string On(const std::optional<Name>& topic) { return topic ? Say(" on {}", *topic) : ""; }

void AddAlerts(const Incident& incident, std::vector<Moment>& out) {
  for (const IncidentAlert& alert : incident.alerts) {
    const std::string name =
        Say("{} ({}){}", ToString(alert.kind), ToString(alert.severity), On(alert.topic));
    out.push_back({alert.fired_at, "fired", name + " fired."});
    const bool unseen = incident.ending != Ending::kResolved &&
                        alert.resolved_at >= incident.ended_at() && incident.ended_at();
    if (alert.resolved_at && !unseen)
      out.push_back({*alert.resolved_at, "resolved", name + " resolved."});
  }
  for (const auto& [at, kind, topic, explanation] : incident.causes) {
    out.push_back(
        {at, "cause", Say("Likely cause: {}. {}", explanation.cause, explanation.summary)});
  }
}

Moment MomentOf(const TimelineEvent& event) {
  if (event.kind == TimelineEvent::Kind::kGeneration) {
    return {event.at, "rebalance",
            Say("The group rebalanced{}{}.",
                event.generation ? Say(" into generation {}", *event.generation) : "",
                event.reason == "same_members" ? ", with the same members" : "")};
  }
  const std::string who = Describe(MemberOf(event));
  if (event.kind == TimelineEvent::Kind::kJoined) return {event.at, "joined", who + " joined."};
  return {event.at, "left",
          Say("{} left{}.", who, event.reason == "left" ? "" : ", likely by " + event.reason)};
}

void AddMembers(const Incident& incident, std::vector<Moment>& out) {
  const std::vector<TimelineEvent>& events = incident.events;
  if (incident.lacks_first_events && !events.empty()) {
    out.push_back(
        {events.front().at, "omitted", "Earlier joins, departures and rebalances were not kept."});
  }
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (incident.omitted_events > 0 && i == kMostRecordedEvents / 2) {
      out.push_back({events[i - 1].at, "omitted",
                     Say("{} of members that followed {} left out.",
                         CountOf(incident.omitted_events, "event"),
                         incident.omitted_events == 1 ? "is" : "are")});
    }
    out.push_back(MomentOf(events[i]));
  }
  for (const auto& [from, to, members] : incident.rollouts) {
    out.push_back(
        {from, "rollout",
         Say("Likely a rollout: the group got {}{}, and kept no old one.",
             CountOf(members, "new member"), to > from ? Say(" over {}", to - from) : "")});
  }
}

}  // namespace

std::vector<Moment> TimelineOf(const Incident& incident) {
  std::vector<Moment> out;
  if (incident.onset < incident.alerted_at()) {
    out.push_back({incident.onset, "onset", "The first sign of trouble."});
  }
  AddMembers(incident, out);
  AddAlerts(incident, out);
  for (const auto& [from, to] : incident.gaps) {
    out.push_back({from, "gap", Say("lagwatch had no reading for the next {}.", to - from)});
  }
  if (incident.ending == Ending::kUnseen) {
    out.push_back(
        {incident.seen_at, "end", "It was last seen to hold. It ended while lagwatch was away."});
  } else if (incident.ending == Ending::kReleased) {
    out.push_back({incident.seen_at, "end",
                   "This lagwatch stopped watching the group. The trouble may have gone on."});
  }
  std::ranges::stable_sort(out, {}, &Moment::at);
  return out;
}

}  // namespace lagwatch
