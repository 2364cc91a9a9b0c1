#include "tests/unit/sim/score/late_starts.h"

#include <ostream>

#include "model/phrase.h"
#include "tests/unit/sim/score/scenario.h"

namespace lagwatch::score {
namespace {

constexpr std::size_t kMostDifferences = 400;

// The warnings and pages that fire at each snapshot.
using Firing = std::map<Time, std::vector<Alert>>;

Firing WatchThroughout(std::span<const Snapshot> snapshots, const RuleOptions& options, bool old) {
  Firing firing;
  RuleState state;
  for (const Snapshot& snapshot : snapshots) {
    std::vector<Alert>& alerts = firing[snapshot.at] = Evaluate(state, snapshot, options).alerts;
    for (GroupMemory& group : state.groups) {
      if (old && &snapshot == snapshots.data()) group.life.ran_before = group.life.alive;
    }
    std::erase_if(alerts, [](const Alert& alert) {
      return alert.phase != AlertPhase::kFiring || alert.severity == Severity::kInfo;
    });
  }
  return firing;
}

std::vector<Alert> Of(const Name& group, std::vector<Alert> alerts) {
  std::erase_if(alerts, [&](const Alert& alert) { return alert.group != group; });
  return alerts;
}

bool FiresNear(const Firing& firing, const Name& group, Time at, Duration window) {
  return std::any_of(firing.lower_bound(at - window), firing.upper_bound(at + window),
                     [&](const auto& entry) { return !Of(group, entry.second).empty(); });
}

bool IsGoneSince(std::span<const Snapshot> snapshots, const Group& group, Time time) {
  const Snapshot& then = *std::ranges::lower_bound(snapshots, time, {}, &Snapshot::at);
  const Group* before = FindNamed(then.groups, group.name.view());
  return before != nullptr && before->members.empty() && before->commits == group.commits;
}

Likeness LikenessOf(const std::vector<Alert>& owed, const std::vector<Alert>& given) {
  Likeness best = given.empty() ? Likeness::kMissed : Likeness::kOtherAlert;
  for (const Alert& alert : given) {
    // The first is the gravest.
    if (alert.labels != owed.front().labels) continue;
    const bool same = alert.explanation.cause == owed.front().explanation.cause;
    best = std::min(best, same ? Likeness::kSame : Likeness::kOtherCause);
  }
  return best;
}

std::string TagsOf(const std::vector<Alert>& alerts) {
  std::vector<std::string> tags;
  tags.reserve(alerts.size());
  for (const Alert& alert : alerts)
    tags.push_back(Say("{} {}", ToString(alert.severity), TagOf(alert)));
  return tags.empty() ? "nothing" : ListOf(tags);
}

// Returns no snapshot if the past cannot be told from them.
std::vector<Snapshot> Record(Simulation& sim, Duration time) {
  std::vector<Snapshot> snapshots;
  bool whole = sim.tailed;
  sim.judge = [&](const Snapshot& snapshot) {
    return Evaluate(sim.state, snapshots.emplace_back(snapshot), sim.options);
  };
  sim.after_poll = [&] { whole = whole && sim.watching; };
  if (whole) sim.Run(time);
  sim.judge = {};
  sim.after_poll = {};
  return whole ? snapshots : std::vector<Snapshot>();
}

}  // namespace

void LateTotals::Compare(std::span<const Snapshot> snapshots, const RuleOptions& options,
                         std::span<const Time> starts, Time ancient, std::string_view row,
                         const std::string& label) {
  const Firing firing = WatchThroughout(snapshots, options, ancient != Time{});
  RecordedPast past(snapshots, ancient);
  const Duration window = options.window;
  for (const Time start : starts) {
    const auto first = std::ranges::lower_bound(snapshots, start, {}, &Snapshot::at);
    const auto last = std::ranges::upper_bound(snapshots, start + window / 5, {}, &Snapshot::at);
    if (first == last || !std::all_of(first, last, std::mem_fn(&Snapshot::groups_complete)))
      continue;
    LateStart late(snapshots, past, options, start);
    const std::vector<Alert> given = late.RunTo(window / 5).firing();
    const Report report = late.report();
    late.RunTo(3 * window);
    for (const Group& group : first->groups) {
      const std::vector<Alert> owed = Of(group.name, firing.at(report.at));
      std::vector<Alert> own = Of(group.name, given);
      const GroupReport* judged = FindNamed(report.groups, group.name.view());
      Likeness likeness = Likeness::kBothSilent;
      if (!owed.empty()) {
        // What fires only after the start is no past that could have been missed.
        if (Of(group.name, firing.at(first->at)).empty()) continue;
        likeness = LikenessOf(owed, own);
        if (judged != nullptr && judged->verdict == Verdict::kDormant &&
            IsGoneSince(snapshots, group, start - late.look_back)) {
          likeness = Likeness::kTooOld;
        }
      } else {
        own = Of(group.name, late.fired());
        std::erase_if(
            own, [&](auto& one) { return FiresNear(firing, group.name, *one.fired_at, window); });
        if (!own.empty()) likeness = Likeness::kExtra;
      }
      ++all_[static_cast<std::size_t>(likeness)];
      ++rows_[std::string(row)][static_cast<std::size_t>(likeness)];
      if (likeness <= Likeness::kTooOld || differences_.size() == kMostDifferences) continue;
      const std::string reason = judged != nullptr ? judged->reason : "";
      differences_.push_back(Say("{} {}, {} at {}: {} for {}\n  Late: {}\n  Throughout: {}", row,
                                 label, group.name, start - snapshots.front().at, TagsOf(own),
                                 TagsOf(owed),
                                 own.empty() ? reason : own.front().explanation.evidence,
                                 owed.empty() ? "" : owed.front().explanation.evidence));
    }
  }
}

void LateTotals::Print(std::ostream& out) const {
  out << "| Case | Both silent | The same | Too old | Another cause | Another alert | Missed | "
         "Extra |\n"
         "|---|---|---|---|---|---|---|---|\n";
  const auto print = [&](std::string_view name, const Row& row) {
    out << "| " << name;
    for (const int count : row) out << " | " << count;
    out << " |\n";
  };
  for (const auto& [name, row] : rows_) print(name, row);
  print("All", all_);
  for (const std::string& difference : differences_) out << "- " << difference << '\n';
}

LateTotals StartLateInIncidents(std::uint64_t first_seed, std::uint64_t count,
                                std::optional<GroupProtocol> only) {
  LateTotals totals;
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    Incident incident(seed, only);
    Simulation& sim = incident.sim;
    const auto snapshots = Record(sim, incident.onset + incident.lasting + incident.Windows(3));
    if (snapshots.empty()) continue;
    Random random(~seed);
    const Time onset = sim.began() + incident.onset;
    const std::array starts = {onset + random.Span(0s, incident.lasting)};
    // Most groups were last deployed long before their trouble.
    const bool old = !incident.fault->from_the_start && random.Chance(0.5);
    totals.Compare(snapshots, sim.options, starts, old ? sim.began() + 1min : Time{},
                   incident.fault->name, std::to_string(seed) + (old ? " old" : ""));
  }
  return totals;
}

LateTotals StartLateInHealthyDays(std::uint64_t first_seed, std::uint64_t count,
                                  std::optional<GroupProtocol> only) {
  LateTotals totals;
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    HealthyDay day(seed, only);
    const auto snapshots = Record(day.sim, 12h);
    if (snapshots.empty()) continue;
    Random random(~seed);
    std::array<Time, 10> starts;
    for (Time& start : starts) start = day.sim.began() + random.Span(10min, 11h);
    totals.Compare(snapshots, day.sim.options, starts, {}, day.kind, std::to_string(seed));
  }
  return totals;
}

}  // namespace lagwatch::score
