// Log starts, end offsets and last stable offsets.
#include "collectors/list_offsets.h"
#include "collectors/topics.h"

namespace lagwatch {
namespace {

// Nothing was open when it was last asked, and nothing has been written since.
bool IsSettled(const PartitionOffsets& offsets) {
  return offsets.stable && offsets.end && offsets.stable->offset >= offsets.end->offset;
}

}  // namespace

void Topics::TakeOffset(std::string_view topic, std::size_t partition, Field field,
                        Reading reading) {
  const auto found = topics_.find(topic);
  if (reading.offset < 0 || found == topics_.end() || partition >= found->second.offsets.size())
    return;
  Known& known = found->second;
  PartitionOffsets& offsets = known.offsets[partition];
  // A former leader can answer after the new one.
  if (offsets.*field && (offsets.*field)->at > reading.at) return;
  // An end that goes back may be a new topic of the same name.
  if (field == &PartitionOffsets::end && offsets.end && reading.offset < offsets.end->offset) {
    known.id_due = known.config_due = {};
    offsets = {};
  }
  offsets.*field = reading;
  if (field != &PartitionOffsets::stable) return;
  if (IsSettled(offsets)) {
    known.open.erase(partition);
  } else {
    known.open.insert(partition);
  }
}

// `wants(topic)` gives a function that says which of its partitions to ask for.
template <typename Wants>
void Topics::AskOffsets(Fact fact, Field field, Wants wants) {
  const std::int64_t spec =
      fact == Fact::kLogStarts ? RD_KAFKA_OFFSET_SPEC_EARLIEST : RD_KAFKA_OFFSET_SPEC_LATEST;
  std::map<BrokerId, std::vector<std::vector<OffsetQuestion>>> by_leader;
  for (auto& [name, known] : topics_) {
    if (!known.needed_since) continue;
    const auto wanted = wants(known);
    for (std::size_t i = 0; i < known.offsets.size(); ++i) {
      const std::optional<BrokerId>& leader = known.topic.layout[i].leader;
      if (!leader || !wanted(i) || !calls_.IsFree(*leader, fact)) continue;
      auto& chunks = by_leader[*leader];
      if (chunks.empty() || chunks.back().size() == kPartitionsPerCall) chunks.emplace_back();
      chunks.back().push_back(
          {.topic = known.topic.name, .partition = static_cast<PartitionId>(i), .spec = spec});
    }
  }
  const auto take = [this, field](const OffsetAnswer& answer, Time at) {
    TakeOffset(answer.topic, static_cast<std::size_t>(answer.partition), field,
               {.offset = std::min(answer.offset, kMostOffset), .at = at});
  };
  for (auto& [leader, chunks] : by_leader) {
    for (auto& chunk : chunks) calls_.Add(leader, ListOffsets(fact, std::move(chunk), take));
  }
}

void Topics::AskLogStarts(const Wanted& wanted, bool only_unknown) {
  const Time stale = context_.Due(1 - kBoundsPeriod);
  AskOffsets(Fact::kLogStarts, &PartitionOffsets::start, [&](const Known& known) {
    const TopicPartitions* urgent = FindNamed(wanted.log_starts, known.topic.name.view());
    return [&known, only_unknown, stale, urgent](std::size_t i) {
      const std::optional<Reading>& start = known.offsets[i].start;
      if (!start || only_unknown) return !start;
      return start->at < stale ||
             (urgent != nullptr &&
              std::ranges::binary_search(urgent->partitions, static_cast<PartitionId>(i)));
    };
  });
}

TailRequest Topics::RequestToTail(std::string_view topic,
                                  const std::set<PartitionId>& partitions) const {
  const std::span<const PartitionOffsets> offsets = OffsetsOf(topic);
  TailRequest request = {.topic_size = static_cast<std::int32_t>(offsets.size()),
                         .poll_period = context_.poll_period};
  for (const PartitionId partition : partitions) {
    const std::optional<BrokerId> leader = LeaderOf(topic, partition);
    TailRequest::Partition& wanted = request.partitions[partition];
    if (!leader) continue;
    wanted.latency = calls_.LatencyOf(*leader);
    // An older end, as after a pause, does not show that the tail has kept up.
    const Duration late = calls_.LatenessOf(*leader, Fact::kEnds) + wanted.latency;
    const std::optional<Reading>& end = offsets[static_cast<std::size_t>(partition)].end;
    if (end && context_.began - end->at <= 3 * (context_.poll_period + late)) wanted.end = end;
  }
  return request;
}

void Topics::AskEnds() {
  AskOffsets(Fact::kEnds, &PartitionOffsets::end,
             [](const Known&) { return [](std::size_t) { return true; }; });
}

void Topics::AskStableOffsets() {
  const Time stale = context_.Due(1 - kBoundsPeriod);
  AskOffsets(Fact::kStableOffsets, &PartitionOffsets::stable, [&](Known& known) {
    return [&known, stale](std::size_t i) {
      PartitionOffsets& offsets = known.offsets[i];
      const bool due = !offsets.stable || offsets.stable->at < stale;
      if (IsSettled(offsets)) {
        if (known.open.erase(i) > 0 || due)
          offsets.stable->at = std::max(offsets.stable->at, offsets.end->at);
        return false;
      }
      // While a transaction is open, it is followed in every poll.
      return due || known.open.contains(i);
    };
  });
}

}  // namespace lagwatch
