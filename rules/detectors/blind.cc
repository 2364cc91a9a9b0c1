#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectBlind(const Cycle& cycle, const Policy& policy) {
  const Snapshot& snapshot = cycle.snapshot;
  const auto spot = std::ranges::find_if(snapshot.blind_spots, &BlindSpot::blinding);
  const bool wholly = !snapshot.metadata_at;
  if (!wholly && spot == snapshot.blind_spots.end()) return Finding::Clear();
  const bool explained = spot != snapshot.blind_spots.end();
  return {.condition = Condition::kBad,
          .wait = cycle.WaitOf(policy[AlertKind::kBlind], wholly ? 1 : 3),
          .explanation = {
              .cause = explained ? spot->reason : "unknown",
              .summary = Say("lagwatch cannot see {}{}.", wholly ? "" : "a part of ",
                             cycle.options.cluster_name),
              .evidence = explained ? spot->message : "No broker has answered.",
              .advice = "Until that is put right, trouble there neither fires nor resolves an "
                        "alert."}};
}

}  // namespace lagwatch
