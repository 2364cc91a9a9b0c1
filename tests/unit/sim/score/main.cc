// Scores the rules on simulated incidents and healthy days. It fails if any seed does.
//
//   SIM_SEED       the first seed (1)
//   SIM_INCIDENTS  how many incidents (10,000)
//   SIM_DAYS       how many healthy group-days (1,000)
//   SIM_KIND       streams or share, for groups of that kind alone
//   SIM_LATE       compare a lagwatch that starts late instead, on a fifth as many seeds
//   SIM_STORY      tell this seed's incident instead
//   SIM_DAY_STORY  tell this seed's healthy day instead
#include <cstdlib>
#include <iostream>

#include "tests/unit/sim/score/late_starts.h"
#include "tests/unit/sim/score/totals.h"

namespace lagwatch::score {
namespace {

std::optional<std::uint64_t> Setting(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return std::stoull(text);
}

std::optional<GroupProtocol> Kind() {
  const char* text = std::getenv("SIM_KIND");
  if (text == nullptr || *text == '\0') return std::nullopt;
  for (const GroupProtocol protocol : {GroupProtocol::kStreams, GroupProtocol::kShare}) {
    if (ToString(protocol) == text) return protocol;
  }
  std::cerr << "SIM_KIND is streams or share.\n";
  std::exit(2);
}

template <typename World>
bool Tell(std::uint64_t seed) {
  World world(seed, Kind());
  return Play(world, &std::cout).breaches.empty();
}

bool Score() {
  if (const auto seed = Setting("SIM_STORY")) return Tell<Incident>(*seed);
  if (const auto seed = Setting("SIM_DAY_STORY")) return Tell<HealthyDay>(*seed);
  const std::uint64_t seed = Setting("SIM_SEED").value_or(1);
  std::cout << "From seed " << seed << ".\n\n";
  if (Setting("SIM_LATE")) {
    StartLateInIncidents(seed, Setting("SIM_INCIDENTS").value_or(2'000), Kind()).Print(std::cout);
    std::cout << '\n' << std::flush;
    StartLateInHealthyDays(seed, Setting("SIM_DAYS").value_or(200), Kind()).Print(std::cout);
    return true;
  }
  const Totals incidents = PlayIncidents(seed, Setting("SIM_INCIDENTS").value_or(10'000), Kind());
  incidents.PrintIncidents(std::cout);
  std::cout << '\n' << std::flush;
  const Totals days = PlayHealthyDays(seed, Setting("SIM_DAYS").value_or(1'000), Kind());
  days.PrintHealthyDays(std::cout);
  return incidents.failed() + days.failed() == 0;
}

}  // namespace
}  // namespace lagwatch::score

int main() { return lagwatch::score::Score() ? EXIT_SUCCESS : EXIT_FAILURE; }
