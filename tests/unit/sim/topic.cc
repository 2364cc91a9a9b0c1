#include "tests/unit/sim/topic.h"

#include <numbers>
#include <numeric>

namespace lagwatch {
namespace {

constexpr Duration kRetentionCheckInterval = 5min;  // log.retention.check.interval.ms

}  // namespace

void SimPartition::Append(std::int64_t records, Time now, bool in_transaction) {
  if (records == 0) return;
  if (in_transaction && !open_from_) open_from_ = end_;
  end_ += records;
  if (!open_from_) readable_end_ = end_;
  writes_.push_back({.at = now, .end = end_, .readable_end = readable_end_});
}

void SimPartition::EndTransaction(bool abort, Time now) {
  if (!open_from_) return;
  open_from_.reset();
  if (!abort) readable_end_ = end_;
  writes_.push_back({.at = now, .end = ++end_, .readable_end = readable_end_});
}

Offset SimPartition::ReadableEndAt(Time time) const {
  const auto after = std::ranges::upper_bound(writes_, time, {}, &Write::at);
  return after == writes_.begin() ? 0 : std::min(readable_end(), std::prev(after)->readable_end);
}

Time SimPartition::WrittenAt(Offset offset) const {
  return std::ranges::upper_bound(writes_, offset, {}, &Write::end)->at;
}

Time SimPartition::ReadableAt(Offset offset) const {
  return std::ranges::upper_bound(writes_, offset, {}, &Write::readable_end)->at;
}

SimTopic::SimTopic(Name topic_name, TopicSpec topic_spec, Schedule& schedule)
    : name(std::move(topic_name)),
      spec(std::move(topic_spec)),
      schedule_(schedule),
      retention_check_at_(schedule.now() + kRetentionCheckInterval) {
  AddPartitions(std::exchange(spec.partitions, 0));
}

SimTopic& SimTopic::RateAt(Duration time, double records_per_second) {
  schedule_.At(time, [=, this] { spec.records_per_second = records_per_second; });
  return *this;
}

SimTopic& SimTopic::BurstAt(Duration time, std::int64_t records_each) {
  schedule_.At(time, [=, this] {
    for (PartitionId i = 0; i < spec.partitions; ++i) Append(i, records_each);
  });
  return *this;
}

void SimTopic::Append(PartitionId partition, std::int64_t records) {
  partitions.at(static_cast<std::size_t>(partition))
      .Append(records, schedule_.now(), spec.transactional);
}

void SimTopic::AddPartitions(int count) {
  spec.partitions += count;
  partitions.resize(static_cast<std::size_t>(spec.partitions));
  spec.weights.resize(partitions.size(), 1);
}

void SimTopic::Step(Duration step, Random& random) {
  const Time now = schedule_.now();
  double each = spec.records_per_second * Seconds(step) /
                std::accumulate(spec.weights.begin(), spec.weights.end(), 0.0);
  if (spec.daily_wave > 0) {
    each *= 1 + (spec.daily_wave * std::sin(UnixSeconds(now) / 86400 * 2 * std::numbers::pi));
  }
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    partitions[i].EndTransaction(spec.aborting, now);
    // Rounding at random makes a thin topic's records come at random times.
    const double expected = each * spec.weights[i] * random.Real(0.5, 1.5);
    partitions[i].Append(static_cast<std::int64_t>(expected + random.Unit()), now,
                         spec.transactional);
  }
  if (!spec.retention || now < retention_check_at_) return;
  retention_check_at_ = now + kRetentionCheckInterval;
  for (SimPartition& partition : partitions) {
    partition.start = std::max(partition.start, partition.ReadableEndAt(now - *spec.retention));
  }
}

}  // namespace lagwatch
