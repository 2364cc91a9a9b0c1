#include "rules/detectors/cluster.h"

namespace lagwatch {

Blindness DetectBlindness(const Cycle& cycle, const RuleSettings& settings) {
  const std::vector<BlindSpot>& spots = cycle.snapshot.blind_spots;
  const auto spot = std::ranges::find_if(spots, &BlindSpot::blinding);
  const bool wholly = !cycle.snapshot.metadata_at;
  if (!wholly && spot == spots.end()) return {};
  return {.condition = Condition::kBad,
          .wait = cycle.WaitOf(settings, wholly ? kDefaultWait : kPartlyBlindAfter),
          .wholly = wholly,
          .spot = spot == spots.end() ? nullptr : &*spot};
}

}  // namespace lagwatch
