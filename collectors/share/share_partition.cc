#include "collectors/share/share_partition.h"

#include <algorithm>

namespace lagwatch {
namespace {

using State = StateBatch::State;

// Kafka lets a partition have at most 10,000 records in flight.
constexpr std::size_t kMostBatches = 10'000;

void Add(std::int64_t& total, std::int64_t more) { total = std::min(total + more, kMostOffset); }

// `held` is what was known of some of the batch's offsets.
void Count(const StateBatch& batch, const StateBatch& held, DeliveryTally& tally) {
  const std::int64_t records = held.last - held.first + 1;
  Add(tally.redelivered, records * std::max(0, batch.deliveries - std::max(held.deliveries, 1)));
  if (batch.state == State::kAccepted) Add(tally.accepted, records);
  if (batch.state != State::kArchived) return;
  DeliveryTally::Archived& archived = tally.archived[batch.deliveries];
  Add(archived.records, records);
  archived.lone += batch.first == batch.last ? 1 : 0;
  archived.last = held.last;
}

}  // namespace

Deliveries DeliveriesOf(const DeliveryTally& tally, std::int32_t limit) {
  Deliveries news = {.accepted = tally.accepted, .redelivered = tally.redelivered};
  for (const auto& [deliveries, archived] : tally.archived) {
    if (deliveries < limit) {
      Add(news.rejected, archived.records);
      news.lone += archived.lone;
    } else {
      Add(news.exhausted, archived.records);
      news.failing = {.offset = archived.last, .deliveries = deliveries, .archived = true};
    }
  }
  return news;
}

// Makes `at` the first offset of whichever batch holds it.
void SharePartition::Split(Offset at) {
  const auto next = batches_.lower_bound(at);
  if (next == batches_.begin()) return;
  StateBatch& before = std::prev(next)->second;
  if (before.last < at) return;
  batches_.emplace_hint(next, at, before)->second.first = at;
  before.last = at - 1;
}

void SharePartition::Merge(StateBatch batch, DeliveryTally& tally) {
  Offset next = std::max(batch.first, start_.value_or(0));
  if (next > batch.last) return;
  Split(next);
  Split(batch.last + 1);
  for (auto at = batches_.lower_bound(next); next <= batch.last; ++at) {
    if (at == batches_.end() || at->first > next) {
      const Offset last = at == batches_.end() ? batch.last : std::min(batch.last, at->first - 1);
      at = batches_.emplace_hint(at, next, StateBatch{.first = next, .last = last});
    }
    StateBatch& held = at->second;
    next = held.last + 1;
    if (held.state != State::kOpen) continue;
    Count(batch, held, tally);
    held.state = batch.state;
    held.deliveries = std::max(held.deliveries, batch.deliveries);
  }
}

std::int64_t SharePartition::CountComplete() const {
  std::int64_t complete = 0;
  for (const auto& [first, batch] : batches_) {
    if (batch.state != State::kOpen) complete += batch.last - first + 1;
  }
  return complete;
}

void SharePartition::Apply(const ShareRecord& record, DeliveryTally& tally) {
  const bool snapshot = record.kind == ShareRecord::Kind::kSnapshot;
  if (snapshot &&
      (state_epoch_.value_or(record.state_epoch) != record.state_epoch || !record.start))
    *this = {};
  if (snapshot) state_epoch_ = record.state_epoch;
  DeliveryTally old;
  for (const StateBatch& batch : record.batches) {
    if (batches_.size() > kMostBatches) batches_.clear();
    Merge(batch, snapshot && !known_ ? old : tally);
  }
  known_ = true;
  // Several members' writes can overtake each other, so only a reset takes anything back.
  start_ = std::max(start_, record.start);
  if (!start_) return;
  Split(*start_);
  batches_.erase(batches_.begin(), batches_.lower_bound(*start_));
  const Offset progress = record.complete ? record.start.value_or(*start_) + *record.complete
                                          : *start_ + CountComplete();
  progress_ = std::max(progress_.value_or(0), std::min(progress, kMostOffset));
}

std::optional<FailingRecord> SharePartition::MostDelivered() const {
  FailingRecord most;
  for (const auto& [first, batch] : batches_) {
    if (batch.state == State::kOpen && batch.deliveries > most.deliveries) {
      most = {.offset = first, .deliveries = batch.deliveries};
    }
  }
  return most.deliveries > 0 ? std::optional(most) : std::nullopt;
}

}  // namespace lagwatch
