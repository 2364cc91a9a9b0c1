#include "collectors/look_back/partition_read.h"

#include <algorithm>
#include <utility>

#include "model/phrase.h"

namespace lagwatch {
namespace {

// In offsets. Each slice costs a round trip and a fetch that is thrown away, so they grow.
constexpr Offset kFirstSlice = 8'192;
constexpr Offset kLargestSlice = 131'072;
constexpr Offset kProbingSlice = 256;  // Where there may be nothing recent.
// Transaction markers take fewer offsets in a row than this, so a longer gap is compaction's.
constexpr Offset kCompactedGap = 8;
// Of what is held for one partition's groups, in commits of 16 bytes.
constexpr std::size_t kMostHeld = 200'000;

}  // namespace

PartitionRead::PartitionRead(PastSource& source, PartitionId partition,
                             const PartitionOffsets& offsets, std::span<const Group* const> groups,
                             Limits limits)
    : source_(source),
      partition_(partition),
      end_(*offsets.end),
      start_(offsets.start ? offsets.start->offset : 0),
      clock_tolerance_(limits.clock_tolerance),
      low_(end_.offset),
      from_(end_.at),
      until_(end_.at) {
  for (const Group* group : groups) {
    groups_.emplace(group->name.view(), Entry{.builder = PastBuilder(group->name, limits.step)});
  }
}

// A group's records mostly come in a row.
PartitionRead::Entry* PartitionRead::Find(std::string_view group) {
  if (last_ == groups_.end() || last_->first != group) last_ = groups_.find(group);
  return last_ != groups_.end() ? &last_->second : nullptr;
}

void PartitionRead::ReadSlice(Offset from, std::optional<Offset> to, PastBuilder::Side side,
                              Time oldest) {
  const bool older = side == PastBuilder::Side::kOlder;
  const Time began = source_.now();
  Offset expected = from;
  std::optional<Time> first_at;
  std::optional<Time> last_at;
  Duration skew{};
  const auto wants = [&](std::string_view group) {
    const Entry* entry = Find(group);
    return entry != nullptr && !(older && entry->closed_at);
  };
  const auto take = [&](PastRecord& record) {
    bytes_ += static_cast<std::int64_t>(record.bytes);
    if (record.offset - expected >= kCompactedGap) whole_from_ = std::max(whole_from_, record.at);
    expected = record.offset + 1;
    first_at = first_at.value_or(record.at);
    last_at = record.at;
    // What came after the poll's end offset was written after that poll.
    if (record.offset >= end_.offset) skew = std::max(skew, end_.at - record.at);
    if (record.at > began) skew = std::max(skew, record.at - source_.now());
    if (record.at < oldest) too_old_until_ = std::max(too_old_until_, expected);
    if (record.content.index() != 0 && record.at >= oldest) Find(record.group)->builder.Add(record);
  };
  const Offset next = source_.Read(partition_, from, to, {.wants = wants, .take = take});
  if (skew > clock_tolerance_) {
    throw std::runtime_error(Say("a broker's clock and this machine's differ by {}", skew));
  }
  for (auto& [name, entry] : groups_) entry.builder.EndSlice(side);
  if (to && *to - expected >= kCompactedGap && next_at_) {
    whole_from_ = std::max(whole_from_, *next_at_);
  }
  if (older) {
    low_ = from;
    if (first_at) from_ = std::max(oldest, *(next_at_ = first_at));
  }
  if (to) return;
  high_ = next;
  // An open transaction holds back all that was written after it.
  until_ = next >= end_.offset ? source_.now() : last_at.value_or(until_);
}

bool PartitionRead::ReadBackTo(const PastEnd& first, std::int64_t most) {
  // A broker finds no record by its time if compaction has just emptied an early segment. Then only
  // the records' own times tell how far to go.
  const bool found = first.next_at.has_value();
  const Offset sought = std::min(first.offset, end_.offset);
  // A little further, to see whether compaction has been at what came just before.
  const Offset floor = found ? std::max(start_, sought - kCompactedGap) : start_;
  const auto held = [&] {
    std::size_t size = 0;
    for (const auto& [name, entry] : groups_) size += entry.builder.size();
    return size;
  };
  // What lies just before the last reach was passed over as too old.
  low_ = std::max(low_, std::exchange(reached_, 0));
  too_old_until_ = 0;
  Offset size = found ? kFirstSlice : kProbingSlice;
  while (!high_ || (low_ > floor && (found || too_old_until_ == 0))) {
    if (high_) {
      if (bytes_ >= most || held() >= kMostHeld) return false;
      const std::int64_t each = bytes_ / std::max<Offset>(1, *high_ - low_);
      if (each > 0) size = std::min(size, std::max(kFirstSlice, (most - bytes_) / each));
    }
    const std::int64_t before = bytes_;
    ReadSlice(std::max(floor, low_ - size), high_ ? std::optional(low_) : std::nullopt,
              PastBuilder::Side::kOlder, first.at);
    // Compaction can leave billions of offsets with no record.
    size = std::min(2 * size, bytes_ == before ? kMostOffset : kLargestSlice);
  }
  reached_ = found ? sought : too_old_until_;
  from_ = first.at;
  return true;
}

void PartitionRead::CatchUp() { ReadSlice(*high_, std::nullopt, PastBuilder::Side::kNewer, from_); }

void PartitionRead::Close(const Name& group) { groups_.at(group.view()).closed_at = from_; }

GroupPast PartitionRead::Take(const Name& group) {
  GroupPast past = std::move(groups_.at(group.view()).builder).Finish(until_);
  past.from = std::min(FromOf(group), until_ - Duration(1));
  past.whole_from = std::max(past.from, whole_from_ + Duration(1));
  return past;
}

}  // namespace lagwatch
