// Log starts, end offsets and last stable offsets.
#include "collectors/cluster.h"
#include "collectors/list_offsets.h"

namespace lagwatch {
namespace {

using Field = std::optional<Reading> PartitionOffsets::*;

// Nothing was open when it was last asked, and nothing has been written since.
bool IsSettled(const PartitionOffsets& offsets) {
  return offsets.stable && offsets.end && offsets.stable->offset >= offsets.end->offset;
}

// `wants(topic)` gives a function that says which of its partitions to ask for.
template <typename Wants>
void Ask(Cluster& cluster, Calls& calls, Field field, Wants wants) {
  const std::int64_t spec = field == &PartitionOffsets::start ? RD_KAFKA_OFFSET_SPEC_EARLIEST
                                                              : RD_KAFKA_OFFSET_SPEC_LATEST;
  std::map<BrokerId, std::vector<std::vector<OffsetQuestion>>> by_leader;
  for (auto& [name, known] : cluster.topics) {
    if (!known.needed) continue;
    const auto wanted = wants(known);
    for (std::size_t i = 0; i < known.offsets.size(); ++i) {
      const std::optional<BrokerId>& leader = known.topic.layout[i].leader;
      if (!leader || !wanted(i) || !calls.IsFree(*leader)) continue;
      auto& chunks = by_leader[*leader];
      if (chunks.empty() || chunks.back().size() == kPartitionsPerCall) chunks.emplace_back();
      chunks.back().push_back(
          {.topic = known.topic.name, .partition = static_cast<PartitionId>(i), .spec = spec});
    }
  }
  const auto take = [&cluster, field](const OffsetAnswer& answer, Time at) {
    const auto found = cluster.topics.find(answer.topic);
    const auto index = static_cast<std::size_t>(answer.partition);
    if (answer.offset < 0 || found == cluster.topics.end() || index >= found->second.offsets.size())
      return;
    KnownTopic& known = found->second;
    PartitionOffsets& offsets = known.offsets[index];
    // An end that goes back may be a new topic of the same name.
    if (field == &PartitionOffsets::end && offsets.end && answer.offset < offsets.end->offset) {
      known.details_due = known.starts_due = {};
      offsets = {};
    }
    offsets.*field = Reading{.offset = answer.offset, .at = at};
    if (field != &PartitionOffsets::stable) return;
    if (IsSettled(offsets)) {
      known.open.erase(index);
    } else {
      known.open.insert(index);
    }
  };
  const auto isolation = field == &PartitionOffsets::stable
                             ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                             : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED;
  for (auto& [leader, chunks] : by_leader) {
    for (auto& chunk : chunks)
      calls.Add(leader, ListOffsets(std::move(chunk), isolation, "offsets", take));
  }
}

bool TakeTurn(const Cluster& cluster, Time& due) {
  if (due > cluster.round) return false;
  due = cluster.Due(kBoundsPeriod);
  return true;
}

}  // namespace

void AskLogStarts(Cluster& cluster, Calls& calls, const Wanted& wanted) {
  Ask(cluster, calls, &PartitionOffsets::start, [&](KnownTopic& known) {
    const bool all = TakeTurn(cluster, known.starts_due);
    const TopicPartitions* urgent = FindNamed(wanted.log_starts, known.topic.name.view());
    return [&known, all, urgent](std::size_t i) {
      return all || !known.offsets[i].start ||
             (urgent != nullptr &&
              std::ranges::binary_search(urgent->partitions, static_cast<PartitionId>(i)));
    };
  });
}

void AskEnds(Cluster& cluster, Calls& calls) {
  Ask(cluster, calls, &PartitionOffsets::end,
      [](KnownTopic&) { return [](std::size_t) { return true; }; });
}

void AskStableOffsets(Cluster& cluster, Calls& calls) {
  Ask(cluster, calls, &PartitionOffsets::stable, [&](KnownTopic& known) {
    const bool all = TakeTurn(cluster, known.stable_due);
    return [&known, all](std::size_t i) {
      PartitionOffsets& offsets = known.offsets[i];
      if (IsSettled(offsets)) {
        if (all || known.open.erase(i) > 0)
          offsets.stable->at = std::max(offsets.stable->at, offsets.end->at);
        return false;
      }
      // While a transaction is open, it is followed in every cycle.
      return all || known.open.contains(i);
    };
  });
}

}  // namespace lagwatch
