#include "tests/unit/sim/score/oracle.h"

#include <array>

#include "model/phrase.h"
#include "tests/unit/sim/score/readings.h"

namespace lagwatch::score {

using namespace readings;

std::string_view ToString(Check check) {
  constexpr std::array kNames = {"1 silent outage",  "2 silent decline", "3 unproven health",
                                 "4 early resolve",  "late resolve",     "false alarm",
                                 "churn not healthy"};
  return kNames.at(static_cast<std::size_t>(check));
}

bool Covers(const Alert& alert, const Name& group) {
  return alert.phase == AlertPhase::kFiring && alert.severity != Severity::kInfo &&
         alert.group == group;
}

Oracle::Oracle(const Simulation& sim, const SimGroup& group, Duration usual_delay)
    : sim_(sim), group_(group), condition_(sim, group, usual_delay) {}

Duration Oracle::Slack() const { return kSlackPolls * sim_.options.interval; }

bool Oracle::CanTellStandstill(const Topic& topic) const {
  const bool stuck = IsOn(AlertKind::kPartitionStuck);
  const bool stopped = IsOn(AlertKind::kGroupStopped);
  if (stuck && stopped) return true;
  if (stuck && group_.state() != GroupState::kEmpty) return true;
  if (stopped && group_.DeployedTopics() == 0) return true;
  return IsOn(AlertKind::kLagGrowing) && topic.sizeable_for > sim_.options.window + Slack();
}

bool Oracle::IsOutage(const Topic& topic) const {
  const Duration window = sim_.options.window;
  const Duration gap = condition_.commit_gap();
  Duration patience = std::max(kOverdueGaps * gap, condition_.usual_delay() + gap);
  if (topic.rhythm_known_for < window) {
    patience = std::max(patience, sim_.policy.max_commit_gap.value_or(
                                      std::max(kMaxCommitGapWindows * window, kLeastMaxCommitGap)));
  }
  return topic.stalled_for >
             std::max(Scaled(window, kOutageWindows), patience + window) + Slack() &&
         CanTellStandstill(topic);
}

bool Oracle::IsDecline(const Topic& topic) const {
  const Duration window = sim_.options.window;
  const Duration deadline =
      std::max(kDeclineWindows * window, (kOverdueGaps * condition_.commit_gap()) + window);
  if (topic.unread < kTurnedShare * topic.most_unread) return false;
  // Before the rhythm is known, a rising delay looks like the wait for a rare commit.
  return topic.rising_for > deadline + Slack() && topic.sizeable_for > window + Slack() &&
         topic.rhythm_known_for >= window && IsOn(AlertKind::kLagGrowing);
}

bool Oracle::IsStalled(const Topic& topic) const {
  return topic.stalled_for > sim_.options.window + (kOverdueGaps * condition_.commit_gap()) +
                                 condition_.usual_delay() + Slack();
}

bool Oracle::IsLate(const Topic& topic) const {
  return topic.late_for > sim_.options.window + condition_.commit_gap() + Slack();
}

bool Oracle::settled() const {
  return well_for_ > (kResolveWindows * sim_.options.window) +
                         (kOverdueGaps * condition_.commit_gap()) + group_.spec.poll_timeout +
                         Slack();
}

void Oracle::Fail(Check check, std::optional<std::size_t> topic) {
  if (std::ranges::count(breaches_, check, &Breach::check) > 0) return;
  std::string detail;
  if (topic) {
    const Topic& truth = condition_.topics()[*topic];
    detail =
        Say("{} has {} waiting and is {} late; partition {} stalled for {}, rising for {}, "
            "late for {}, commit gap {}. ",
            group_.topics[*topic]->name, truth.waiting, truth.delay, truth.stalled,
            truth.stalled_for, truth.rising_for, truth.late_for, condition_.commit_gap());
  }
  if (const GroupReport* report = FindNamed(sim_.report().groups, group_.name.view())) {
    detail += Say("It is called {}: {}", ToString(report->verdict), report->reason);
  }
  breaches_.push_back({.check = check, .at = sim_.elapsed(), .detail = std::move(detail)});
}

void Oracle::Observe(bool disturbed) {
  condition_.Update();
  // A process that is still in the batch for which it was evicted is hung, fault or no fault.
  const bool hung = group_.spec.protocol != GroupProtocol::kSimple &&
                    !std::ranges::all_of(group_.processes, &SimGroup::Process::listed);
  const bool well = !disturbed && !hung &&
                    condition_.excess_delay() <= Scaled(sim_.options.window, kMinDelayWindows);
  well_for_ = well ? well_for_ + condition_.tick() : 0s;
  const Report& report = sim_.report();
  if (report.at != sim_.now()) return;

  const bool covered = std::ranges::any_of(
      report.alerts, [this](const Alert& alert) { return Covers(alert, group_.name); });
  told_of_.resize(condition_.topics().size());
  const GroupReport* judged = FindNamed(report.groups, group_.name.view());
  const bool healthy = judged != nullptr && judged->verdict == Verdict::kHealthy;
  const bool seeing = condition_.tick() > 0s;
  for (std::size_t i = 0; i < condition_.topics().size(); ++i) {
    const Topic& topic = condition_.topics()[i];
    const bool resolved = told_of_[i] && !covered;
    told_of_[i] = std::ranges::any_of(report.alerts, [&](const Alert& alert) {
      return Covers(alert, group_.name) && (!alert.topic || alert.topic == group_.topics[i]->name);
    });
    if (!topic.judged) continue;
    const bool outage = seeing && IsOutage(topic);
    const bool decline = seeing && IsDecline(topic);
    alert_was_owed_ = alert_was_owed_ || outage || decline;
    if (outage && !covered) Fail(Check::kSilentOutage, i);
    if (decline && !covered) Fail(Check::kSilentDecline, i);
    if (healthy && (IsStalled(topic) || IsLate(topic))) Fail(Check::kUnprovenHealth, i);
    if (resolved && ((IsStalled(topic) && CanTellStandstill(topic)) ||
                     (IsLate(topic) && IsOn(AlertKind::kLagGrowing)))) {
      Fail(Check::kEarlyResolve, i);
    }
  }
  if (covered && seeing && settled()) Fail(Check::kLateResolve, std::nullopt);
}

}  // namespace lagwatch::score
