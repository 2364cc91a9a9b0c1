// GoogleMock matchers for a Simulation, and short ways into its last report.
#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <stdexcept>

#include "model/text.h"
#include "tests/unit/sim/simulation.h"

namespace lagwatch {

using enum AlertKind;

// From the start of the simulation, with both ends included.
struct Within {
  Within(Duration earliest, Duration latest) : from(earliest), to(latest) {}

  bool Holds(const Simulation& sim, const Alert& alert) const {
    return *alert.fired_at >= sim.began() + from && *alert.fired_at <= sim.began() + to;
  }
  friend std::ostream& operator<<(std::ostream& out, const Within& times) {
    return out << "from " << FormatDuration(times.from) << " to " << FormatDuration(times.to);
  }

  Duration from;
  Duration to;
};

// The first warning or page, or null.
inline const Alert* FirstPageOf(const Simulation& sim) {
  const auto found = std::ranges::find_if(
      sim.alerts(), [](const Alert& alert) { return alert.severity != Severity::kInfo; });
  return found != sim.alerts().end() ? &*found : nullptr;
}

// These five leave out alerts of severity info.
MATCHER(NeverAlerts, "") { return FirstPageOf(arg) == nullptr; }

MATCHER(NeverPages, "") {
  return std::ranges::count(arg.alerts(), Severity::kCritical, &Alert::severity) == 0;
}

MATCHER_P(FirstAlert, times, "") {
  const Alert* alert = FirstPageOf(arg);
  return alert != nullptr && times.Holds(arg, *alert);
}

MATCHER_P2(FirstAlert, kind, times, "") {
  const Alert* alert = FirstPageOf(arg);
  return alert != nullptr && alert->kind == kind && times.Holds(arg, *alert);
}

MATCHER_P2(FirstCause, cause, times, "") {
  const Alert* alert = FirstPageOf(arg);
  return alert != nullptr && alert->explanation.cause == cause && times.Holds(arg, *alert);
}

// In the last report.
MATCHER_P2(Fires, kind, cause, "") {
  return std::ranges::any_of(arg.report().alerts, [&](const Alert& alert) {
    return alert.phase == AlertPhase::kFiring && alert.kind == kind &&
           alert.explanation.cause == cause;
  });
}

// Of the first group by name.
MATCHER_P(HasVerdict, verdict, "") { return arg.report().groups.at(0).verdict == verdict; }

inline const GroupTopicReport& FiguresOf(const Simulation& sim, std::size_t topic = 0) {
  return sim.report().groups.at(0).topics.at(topic);
}

inline PartitionReport PartitionOf(const Simulation& sim, PartitionId partition) {
  const std::vector<PartitionReport>& all = FiguresOf(sim).partitions;
  const auto found = std::ranges::find(all, partition, &PartitionReport::partition);
  return found != all.end() ? *found : PartitionReport{.partition = partition};
}

// As the last report has it. It throws, and so fails the test, if there is none.
inline const Alert& AlertOf(const Simulation& sim, AlertKind kind) {
  const auto found = std::ranges::find(sim.report().alerts, kind, &Alert::kind);
  if (found == sim.report().alerts.end()) {
    throw std::out_of_range("No " + std::string(ToString(kind)) + " in " +
                            testing::PrintToString(sim));
  }
  return *found;
}

}  // namespace lagwatch
