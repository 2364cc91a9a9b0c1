#include "rules/signals/log.h"

#include <limits>

#include "rules/by_name.h"

namespace lagwatch {
namespace {

// Drops the point whose loss widens a bracket least, relative to its age.
void Thin(std::vector<Reading>& ends, Duration interval) {
  std::size_t best = 1;
  float least = std::numeric_limits<float>::max();
  for (std::size_t i = 1; i + 1 < ends.size(); ++i) {
    const auto width = static_cast<float>((ends[i + 1].at - ends[i - 1].at).count());
    const auto age = static_cast<float>((ends.back().at - ends[i + 1].at + interval).count());
    if (width < least * age) {
      least = width / age;
      best = i;
    }
  }
  ends.erase(ends.begin() + static_cast<std::ptrdiff_t>(best));
}

void FollowEnd(PartitionMemory& memory, const std::optional<Reading>& end, std::size_t most_points,
               const Cycle& cycle) {
  std::vector<Reading>& ends = memory.ends;
  memory.fresh = end && (ends.empty() || end->at > ends.back().at);
  if (!memory.fresh) return;
  // Truncation: what was written beyond the new end is gone.
  while (!ends.empty() && ends.back().offset > end->offset) ends.pop_back();
  if (ends.size() >= 2 && ends[ends.size() - 2].offset == end->offset) {
    ends.back() = *end;
  } else {
    while (ends.size() >= most_points) Thin(ends, cycle.options.interval);
    if (ends.size() == ends.capacity()) ends.reserve(std::min(most_points, 2 * ends.size() + 2));
    ends.push_back(*end);
  }
  MeasureInput(memory, cycle.options.window);
}

void FollowStart(PartitionMemory& memory, const std::optional<Reading>& start) {
  if (!start || (memory.start && start->offset == memory.start->offset)) return;
  const bool advanced =
      memory.start && start->offset > memory.start->offset && start->at > memory.start->at;
  // The first move ends a period that began before anybody looked.
  if (advanced && memory.start_moved) {
    memory.start_period = start->at - memory.start->at;
    const double rate =
        static_cast<double>(start->offset - memory.start->offset) / Seconds(memory.start_period);
    memory.start_rate = memory.start_rate > 0 ? (memory.start_rate + rate) / 2 : rate;
  }
  memory.start_moved = advanced;
  memory.start = start;
}

void FollowStable(PartitionMemory& memory, const PartitionOffsets& offsets, Duration observed) {
  if (!offsets.stable || !offsets.end || memory.ends.empty()) return;
  // A stable offset is below any end that was read after it on a busy partition.
  const Reading& end = ReadingAt(memory, offsets.stable->at);
  if (end.at > offsets.stable->at) return;
  const bool open = offsets.stable->offset < end.offset;
  if (open && memory.held_at == offsets.stable->offset) {
    memory.held_for += observed;
    return;
  }
  if (memory.held_at) memory.last_hold = memory.held_for;
  memory.held_at = open ? std::optional(offsets.stable->offset) : std::nullopt;
  memory.held_for = {};
  memory.transactional = memory.transactional || open;
}

void FollowInput(TopicMemory& memory, Duration observed) {
  if (!std::ranges::all_of(memory.partitions, &PartitionMemory::fresh)) return;
  Offset total = 0;
  for (const PartitionMemory& partition : memory.partitions) total += partition.ends.back().offset;
  InputMemory& input = memory.input;
  if (input.total && total > *input.total) {
    input.longest_pause = std::max(input.longest_pause, input.silent_for);
    input.flowing_for += input.silent_for + observed;
    input.silent_for = {};
  } else {
    input.silent_for += observed;
  }
  input.total = total;
}

bool Has(const std::vector<BrokerId>& brokers, BrokerId id) {
  return std::ranges::find(brokers, id) != brokers.end();
}

void FollowLayout(TopicMemory& memory, const Topic& topic) {
  if (topic.layout.empty() || memory.layout.SameAs(topic.layout)) return;
  std::size_t usual = std::numeric_limits<std::size_t>::max();
  for (const PartitionLayout& layout : topic.layout)
    usual = std::min(usual, layout.replicas.size());
  for (std::size_t i = 0; i < topic.layout.size(); ++i) {
    const PartitionLayout& layout = topic.layout[i];
    const PartitionLayout* before = i < memory.layout.size() ? &memory.layout[i] : nullptr;
    if (before != nullptr && std::ranges::any_of(before->isr, [&](BrokerId id) {
          return Has(layout.replicas, id) && !Has(layout.isr, id);
        })) {
      ++memory.isr_shrinks;
    }
    std::vector<BrokerId> joining;
    for (const BrokerId id : layout.replicas) {
      const bool added = before != nullptr
                             ? !Has(before->replicas, id) || Has(memory.partitions[i].joining, id)
                             : layout.replicas.size() > usual;
      if (added && !Has(layout.isr, id)) joining.push_back(id);
    }
    memory.partitions[i].joining = std::move(joining);
  }
  memory.layout = topic.layout;
}

bool IsRecreated(const TopicMemory& memory, const Topic& topic) {
  if (!memory.id.empty() && !topic.id.empty() && memory.id != topic.id) return true;
  return !topic.layout.empty() && topic.layout.size() < memory.layout.size();
}

}  // namespace

void FollowLogs(RuleState& state, const Cycle& cycle) {
  const Snapshot& snapshot = cycle.snapshot;
  AlignByName(state.topics, snapshot.topics,
              [&](const TopicMemory&) { return !snapshot.metadata_at; });
  std::size_t partitions = 1;
  for (const Topic& topic : snapshot.topics) partitions += topic.offsets.size();
  const std::size_t most_points = std::clamp<std::size_t>(
      cycle.options.history_bytes / 3 / sizeof(Reading) / partitions, kFewestEnds, kMostPoints);

  for (const Topic& topic : snapshot.topics) {
    TopicMemory& memory = *FindNamed(state.topics, topic.name.view());
    const bool is_new = memory.incarnation == 0 || IsRecreated(memory, topic);
    if (is_new) {
      memory = {.name = topic.name, .incarnation = ++state.incarnations};
    }
    if (!topic.id.empty()) memory.id = topic.id;
    const std::size_t known = memory.partitions.size();
    memory.partitions.resize(std::max({known, topic.layout.size(), topic.offsets.size()}));
    // A sidecar sees a topic only once its group does, however old the topic is.
    const bool created =
        cycle.metadata_observed > Duration{} && (is_new ? cycle.options.cluster_alerts : known > 0);
    FollowLayout(memory, topic);
    for (std::size_t i = 0; i < memory.partitions.size(); ++i) {
      PartitionMemory& partition = memory.partitions[i];
      const PartitionOffsets& offsets = OffsetsOf(topic, static_cast<PartitionId>(i));
      FollowEnd(partition, offsets.end, most_points, cycle);
      if (i >= known && created) partition.created_at = cycle.now();
      FollowStart(partition, offsets.start);
      FollowStable(partition, offsets, cycle.observed);
      if (i >= topic.layout.size()) continue;
      const auto count = [&](Duration& clock, bool holds) {
        clock = holds ? clock + cycle.metadata_observed : Duration{};
      };
      count(partition.offline_for, !topic.layout[i].leader);
      count(partition.under_min_isr_for, IsUnderMinIsr(topic, topic.layout[i]));
    }
    FollowInput(memory, cycle.observed);
  }
}

void MeasureInput(PartitionMemory& partition, Duration window) {
  if (partition.ends.empty()) return;
  const Reading& end = partition.ends.back();
  const Time from = std::max(partition.ends.front().at, end.at - window);
  partition.input_rate = from < end.at ? static_cast<double>(end.offset - EndAt(partition, from)) /
                                             Seconds(end.at - from)
                                       : 0;
}

Offset EndAt(const PartitionMemory& partition, Time time) {
  const std::vector<Reading>& ends = partition.ends;
  if (ends.empty()) return 0;
  const auto next = std::ranges::upper_bound(ends, time, {}, &Reading::at);
  if (next == ends.begin()) return next->offset;
  const Reading& before = *std::prev(next);
  if (next == ends.end()) return before.offset;
  const double share = Seconds(time - before.at) / Seconds(next->at - before.at);
  return before.offset +
         static_cast<Offset>(share * static_cast<double>(next->offset - before.offset));
}

const Reading& ReadingAt(const PartitionMemory& partition, Time time) {
  const auto next = std::ranges::upper_bound(partition.ends, time, {}, &Reading::at);
  return next == partition.ends.begin() ? *next : *std::prev(next);
}

std::int64_t WrittenIn(const TopicMemory& topic, Time from, Time to) {
  std::int64_t records = 0;
  for (const PartitionMemory& partition : topic.partitions) {
    records += EndAt(partition, to) - EndAt(partition, from);
  }
  return records;
}

std::optional<WriteBracket> BracketOf(const PartitionMemory& partition, Offset offset) {
  const std::vector<Reading>& ends = partition.ends;
  // Most groups are within the last poll.
  const bool recent = ends.size() > 1 && ends[ends.size() - 2].offset <= offset;
  const auto next = std::ranges::upper_bound(recent ? ends.end() - 1 : ends.begin(), ends.end(),
                                             offset, {}, &Reading::offset);
  if (next == ends.end()) return std::nullopt;
  if (next == ends.begin()) return WriteBracket{.by = next->at, .end = next->offset};
  const Reading& before = *std::prev(next);
  return WriteBracket{
      .after = before.at,
      .by = next->at,
      .end = next->offset,
      .rate = static_cast<double>(next->offset - before.offset) / Seconds(next->at - before.at)};
}

}  // namespace lagwatch
