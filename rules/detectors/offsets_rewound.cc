#include "model/phrase.h"
#include "rules/detectors/detectors.h"

namespace lagwatch {

Finding DetectOffsetsRewound(const GroupProgress& group, const TopicProgress& topic) {
  std::int64_t records = 0;
  std::vector<PartitionId> partitions;
  for (const Rewind& rewind : topic.memory->rewinds) {
    if (!rewind.confirmed) continue;
    records += rewind.from - rewind.to;
    partitions.push_back(rewind.partition);
  }
  if (partitions.empty()) return Finding::Clear();
  std::ranges::sort(partitions);
  return {.condition = Condition::kBad,
          .wait = group.cycle.WaitOf((*topic.policy)[AlertKind::kOffsetsRewound], 0),
          .explanation = {
              .cause = "reset",
              .summary = Say("{} went back {} on {}.", group.name(), CountOf(records, "record"),
                             topic.name()),
              .evidence = Say("Its commit on {} is below where it once was, so those records are "
                              "read again.",
                              ListOf("partition", partitions)),
              .advice = "If nobody reset it on purpose, check `auto.offset.reset`, and expect "
                        "duplicates downstream.",
              .partitions = partitions}};
}

}  // namespace lagwatch
