#include "tests/unit/sim/score/play.h"

#include "model/phrase.h"
#include "tests/unit/sim/score/readings.h"
#include "tests/unit/sim/score/story.h"

namespace lagwatch::score {
namespace {

// A group that has not caught up this long after its fault is not waited for.
constexpr int kMostWindowsToSettle = 16;

// An open transaction is told of for the topic, and names no group.
bool TellsOfFault(const Alert& alert, const Name& group) {
  return Covers(alert, group) ||
         (alert.kind == AlertKind::kTransactionHanging && alert.phase == AlertPhase::kFiring);
}

void NoteCause(const Incident& incident, Outcome& outcome) {
  bool first = true;
  for (const Alert& alert : incident.sim.report().alerts) {
    if (!TellsOfFault(alert, incident.group->name)) continue;
    const bool right = std::ranges::count(incident.causes, alert.explanation.cause) > 0;
    if (!std::exchange(first, false) && !right) continue;
    outcome.last_cause = alert.explanation.cause;
    outcome.right_cause = right;
  }
}

// `kept_up_for` is seen time with a small delay.
std::optional<Breach> CheckChurn(const HealthyDay& day, const TrueCondition& condition,
                                 Duration kept_up_for) {
  const Simulation& sim = day.sim;
  if (!day.churn || sim.report().at != sim.now() || sim.elapsed() < day.learnt_by ||
      condition.tick() == 0s) {
    return std::nullopt;
  }
  const GroupReport& report = *FindNamed(sim.report().groups, day.group->name.view());
  const bool learnt = std::ranges::all_of(condition.topics(), [&](const auto& topic) {
    return topic.rhythm_known_for >= sim.options.window;
  });
  const bool proven =
      learnt && kept_up_for > day.Windows(readings::kKeptUpForWindows) + condition.commit_gap();
  const bool away = std::ranges::none_of(day.group->processes, &SimGroup::Process::listed);
  const bool fine =
      report.verdict == Verdict::kHealthy || (report.verdict == Verdict::kResting && away);
  if (report.verdict != Verdict::kPending && (fine || !proven)) return std::nullopt;
  return Breach{.check = Check::kChurnNotHealthy,
                .at = sim.elapsed(),
                .detail = Say("It is called {}: {}", ToString(report.verdict), report.reason)};
}

}  // namespace

Outcome Play(Incident& incident, std::ostream* story) {
  Simulation& sim = incident.sim;
  Oracle oracle(sim, *incident.group, incident.shape.delay);
  Story teller(incident, incident.Windows(0.5), story);
  Outcome outcome = {.name = incident.fault->name};
  const Duration end = incident.onset + incident.lasting;
  Duration seen_at_onset{};
  bool alerted_before = false;
  sim.after_poll = [&] {
    oracle.Observe(incident.disturbances > 0);
    teller.Continue(oracle.breaches());
    const bool alerted = std::ranges::any_of(sim.report().alerts, [&](const Alert& alert) {
      return TellsOfFault(alert, incident.group->name);
    });
    if (sim.elapsed() <= incident.onset) {
      seen_at_onset = oracle.condition().seen();
      alerted_before = alerted;
    } else if (alerted && sim.elapsed() <= end) {
      if (!std::exchange(outcome.alerted, true) && !alerted_before) {
        outcome.time_to_alert = oracle.condition().seen() - seen_at_onset;
      }
      if (!incident.rule_off) NoteCause(incident, outcome);
    }
  };
  sim.Run(end);
  const Duration latest =
      end + incident.Windows(kMostWindowsToSettle) + (4 * incident.shape.commit_every);
  if (incident.recovers) sim.Run(incident.Windows(4));
  while (incident.disturbances == 0 && !oracle.settled() && sim.elapsed() < latest) sim.Run(1min);
  sim.after_poll = {};
  outcome.breaches = oracle.breaches();
  outcome.alert_was_owed = oracle.alert_was_owed();
  return outcome;
}

Outcome Play(HealthyDay& day, std::ostream* story) {
  Simulation& sim = day.sim;
  Oracle oracle(sim, *day.group, day.shape.delay);
  Story teller(day, 1h, story);
  Outcome outcome = {.name = day.kind};
  const auto fail = [&](const Breach& breach) {
    if (std::ranges::count(outcome.breaches, breach.check, &Breach::check) > 0) return;
    outcome.breaches.push_back(breach);
  };
  Duration kept_up_for{};
  std::size_t alerts_seen = 0;
  sim.after_poll = [&] {
    // Every alert is a false one here, so none is also asked to end.
    oracle.Observe(true);
    const TrueCondition& condition = oracle.condition();
    const bool keeps_up =
        condition.tick() > 0s && condition.excess_delay() <= day.Windows(readings::kKeepsUpWindows);
    kept_up_for = keeps_up ? kept_up_for + condition.tick() : 0s;
    if (const auto breach = CheckChurn(day, condition, kept_up_for)) fail(*breach);
    if (day.guaranteed) std::ranges::for_each(oracle.breaches(), fail);
    for (; alerts_seen < sim.alerts().size(); ++alerts_seen) {
      const Alert& alert = sim.alerts()[alerts_seen];
      const bool blind = alert.kind == AlertKind::kBlind && sim.kafka() != KafkaState::kUp;
      if (alert.severity == Severity::kInfo || blind) continue;
      if (day.tolerates && day.tolerates(alert)) {
        ++outcome.tolerated;
        continue;
      }
      fail({.check = Check::kFalseAlarm,
            .at = sim.elapsed(),
            .detail = Say("{}: {}", TagOf(alert), alert.explanation.summary)});
    }
    teller.Continue(outcome.breaches);
  };
  sim.Run(24h);
  sim.after_poll = {};
  outcome.alert_was_owed = day.guaranteed && oracle.alert_was_owed();
  return outcome;
}

}  // namespace lagwatch::score
