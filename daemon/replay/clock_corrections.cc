#include "daemon/replay/clock_corrections.h"

#include "journal/segment.h"

namespace lagwatch {

ClockCorrections::ClockCorrections(const std::vector<std::filesystem::path>& segments) {
  Runs known;
  std::vector<Run> own;
  for (const std::filesystem::path& path : segments) {
    Runs runs = known;
    // A single file may be a pipe, which can be read only once.
    if (std::filesystem::is_regular_file(path)) {
      ReadSegment(path, {.checkpoint = [&](const Checkpoint& one) { runs = one.runs; }});
    }
    if (runs != known && !own.empty()) retimings_.emplace_back(known, runs);
    const Run run = runs.empty() ? Run{} : runs.back();
    segments_.push_back(
        {.first_retiming = retimings_.size(),
         .follows_doubt = !own.empty() && own.back().id != run.id && BeganInDoubt(runs)});
    own.push_back(run);
    known = std::move(runs);
  }
  if (!own.empty()) retimings_.emplace_back(own.back().wall_offset);
  for (std::size_t i = 0; i < own.size(); ++i) {
    Segment& segment = segments_[i];
    Time from = own[i].from;
    for (std::size_t k = segment.first_retiming; k < retimings_.size(); ++k) {
      from = retimings_[k](from);
    }
    segment.shift = from - own[i].from;
    segment.wrong_clock = abs(segment.shift - own[i].wall_offset) >= std::chrono::seconds(1);
  }
}

void ClockCorrections::Correct(std::size_t segment, RuleState& state) const {
  for (std::size_t k = segments_[segment].first_retiming; k < retimings_.size(); ++k) {
    retimings_[k].Apply(state);
  }
}

Snapshot ClockCorrections::Corrected(std::size_t segment, Snapshot snapshot) const {
  Retiming(segments_[segment].shift).Apply(snapshot);
  // Kafka's timestamps were converted by that clock.
  if (segments_[segment].wrong_clock) snapshot.ages.clear();
  return snapshot;
}

}  // namespace lagwatch
