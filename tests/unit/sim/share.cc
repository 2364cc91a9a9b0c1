// A share group. Its members take their partitions at once, and share them when they outnumber
// them.
#include "tests/unit/sim/group.h"

namespace lagwatch {
namespace {

constexpr std::int32_t kDeliveryLimit = 5;

}  // namespace

void SimGroup::ShareOut() {
  for (Cursor& cursor : cursors) cursor.owner = cursor.target;
  std::size_t next = 0;
  for (Process& process : processes) {
    if (!process.listed) continue;
    std::vector<std::size_t> owned;
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < cursors.size(); ++i) {
      if (cursors[i].owner == &process) owned.push_back(i);
      if ((process.topics >> cursors[i].topic & 1U) != 0 && !cursors[i].unassigned)
        wanted.push_back(i);
    }
    if (owned.empty() && !wanted.empty()) owned = {wanted[next++ % wanted.size()]};
    process.rejoined = true;
    if (std::exchange(process.owned, owned) == owned) continue;
    Write(GroupRecord::Kind::kMemberAssigned,
          {{.id = process.member.id, .assignment = AssignmentOf(process)}});
  }
}

// A bad record comes back until Kafka archives it, and holds up no other.
void SimGroup::Acknowledge(const Cursor& cursor) {
  const auto index = static_cast<std::size_t>(&cursor - cursors.data());
  Deliveries& news = deliveries_[index];
  news.topic = topics[cursor.topic]->name;
  news.partition = cursor.partition;
  std::int64_t records = std::max<Offset>(0, cursor.position - ResumeOffset(cursor));
  if (records > 1 && topics[cursor.topic]->spec.transactional) {
    --records;
    ++news.rejected;
    ++news.lone;
  }
  const std::int64_t failed =
      releasing
          ? records
          : std::min<std::int64_t>(records, std::exchange(cursors[index].poisoned, false) ? 1 : 0);
  if (failed > 0) {
    news.exhausted += failed;
    news.redelivered += failed * (kDeliveryLimit - 1);
    news.failing = {.offset = cursor.position - 1, .deliveries = kDeliveryLimit, .archived = true};
  }
  (rejecting ? news.rejected : news.accepted) += records - failed;
}

std::vector<Deliveries> SimGroup::TakeDeliveries() {
  std::vector<Deliveries> all;
  for (auto& [index, news] : std::exchange(deliveries_, {})) all.push_back(std::move(news));
  std::ranges::stable_sort(all, {}, &Deliveries::topic);
  return all;
}

}  // namespace lagwatch
