#include "tests/unit/sim/score/totals.h"

#include <ostream>

#include "model/phrase.h"

namespace lagwatch::score {
namespace {

constexpr std::size_t kSeedsShown = 10;

template <typename World>
Totals PlayAll(std::uint64_t first_seed, std::uint64_t count, std::optional<GroupProtocol> only) {
  Totals totals;
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    World world(seed, only);
    totals.Add(seed, world.sim.options.window, Play(world));
  }
  return totals;
}

}  // namespace

Totals PlayIncidents(std::uint64_t first_seed, std::uint64_t count,
                     std::optional<GroupProtocol> only) {
  return PlayAll<Incident>(first_seed, count, only);
}

Totals PlayHealthyDays(std::uint64_t first_seed, std::uint64_t count,
                       std::optional<GroupProtocol> only) {
  return PlayAll<HealthyDay>(first_seed, count, only);
}

void Totals::Add(std::uint64_t seed, Duration window, const Outcome& outcome) {
  for (Row* row : {&rows_[outcome.name], &all_}) {
    ++row->seeds;
    row->failed += outcome.breaches.empty() ? 0 : 1;
    row->owed += outcome.alert_was_owed ? 1 : 0;
    row->alerted += outcome.alerted ? 1 : 0;
    row->tolerated += outcome.tolerated;
    if (outcome.last_cause) {
      ++row->causes;
      ++(outcome.right_cause ? row->right_causes : row->wrong_causes[*outcome.last_cause]);
    }
    if (outcome.time_to_alert && window == RuleOptions().window) {
      row->times.push_back(*outcome.time_to_alert);
    }
    for (const Breach& breach : outcome.breaches) row->failures[breach.check].push_back(seed);
  }
}

std::string Totals::Counts(const Row& row, std::initializer_list<Check> checks) {
  std::string cells;
  for (const Check check : checks) {
    cells += Say(" {} |", row.failures.contains(check) ? row.failures.at(check).size() : 0);
  }
  return cells;
}

void Totals::PrintFailures(std::ostream& out) const {
  for (const auto& [check, all_seeds] : all_.failures) {
    out << Say("\n{}: {}\n", ToString(check), CountOf(std::ssize(all_seeds), "seed"));
    for (const auto& [name, row] : rows_) {
      if (!row.failures.contains(check)) continue;
      const std::vector<std::uint64_t>& seeds = row.failures.at(check);
      out << Say("  {} ({}):", name, seeds.size());
      for (std::size_t i = 0; i < std::min(seeds.size(), kSeedsShown); ++i) out << ' ' << seeds[i];
      out << '\n';
    }
  }
}

void Totals::PrintIncidents(std::ostream& out) const {
  using enum Check;
  out << "| Fault | Seeds | Alert owed | Alerted | G1 | G2 | G3 | G4 | Late resolve | Median | "
         "Worst "
         "| Right cause | Commonest other "
         "|\n|---|---|---|---|---|---|---|---|---|---|---|---|---|\n";
  const auto print = [&](std::string_view name, Row row) {
    std::ranges::sort(row.times);
    if (row.times.empty()) row.times.emplace_back();
    const auto wrong = std::ranges::max_element(row.wrong_causes, {},
                                                [](const auto& each) { return each.second; });
    out << Say(
        "| {} | {} | {} | {} |{} {} | {} | {}% | {} |\n", name, row.seeds, row.owed, row.alerted,
        Counts(row, {kSilentOutage, kSilentDecline, kUnprovenHealth, kEarlyResolve, kLateResolve}),
        row.times[row.times.size() / 2], row.times.back(),
        100 * row.right_causes / std::max(row.causes, 1),
        wrong != row.wrong_causes.end() ? wrong->first : "");
  };
  for (const auto& [name, row] : rows_) print(name, row);
  print("all", all_);
  out << "\nTimes to alert are of the seeds at the default window, whatever their commit rhythm.\n";
  PrintFailures(out);
  out << Say("\n{} of {} failed.\n", all_.failed, CountOf(all_.seeds, "incident"));
}

void Totals::PrintHealthyDays(std::ostream& out) const {
  using enum Check;
  out << "| Kind | Days | Alert owed | False alarm | Churn not healthy | G3 | Tolerated warnings "
         "|\n"
         "|---|---|---|---|---|---|---|\n";
  const auto print = [&](std::string_view name, const Row& row) {
    out << Say("| {} | {} | {} |{} {} |\n", name, row.seeds, row.owed,
               Counts(row, {kFalseAlarm, kChurnNotHealthy, kUnprovenHealth}), row.tolerated);
  };
  for (const auto& [name, row] : rows_) print(name, row);
  print("all", all_);
  PrintFailures(out);
  out << Say("\n{} of {} failed.\n", all_.failed, CountOf(all_.seeds, "healthy group-day"));
}

}  // namespace lagwatch::score
