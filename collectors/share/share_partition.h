// One share group's state on one partition, as the share coordinator holds it. It does no I/O.
#pragma once

#include <map>

#include "collectors/share/decoder.h"

namespace lagwatch {

// What the records of some time have changed. The log does not say why a record was archived.
struct DeliveryTally {
  struct Archived {
    std::int64_t records = 0;
    std::int64_t lone = 0;  // With no neighbour in the same write.
    Offset last = 0;
  };

  std::int64_t accepted = 0;
  std::int64_t redelivered = 0;
  std::map<std::int32_t, Archived> archived;  // By their number of deliveries.
};

// As a snapshot has it, without its place. A record that was archived after `limit` deliveries ran
// out of them, and one that was archived sooner was rejected.
Deliveries DeliveriesOf(const DeliveryTally& tally, std::int32_t limit);

class SharePartition {
 public:
  // Adds to `tally` what is new. The first snapshot repeats old changes, and adds nothing.
  void Apply(const ShareRecord& record, DeliveryTally& tally);

  // The start offset plus the records that are complete after it, so that the end less this is the
  // lag. The start alone is written before it advances. Absent until the group has acknowledged or
  // released a record.
  std::optional<Offset> progress() const { return progress_; }

  // The open record that has been delivered most often, if any has been and was not accepted.
  std::optional<FailingRecord> MostDelivered() const;

 private:
  void Split(Offset at);
  void Merge(StateBatch batch, DeliveryTally& tally);
  std::int64_t CountComplete() const;

  bool known_ = false;
  std::optional<std::int32_t> state_epoch_;
  std::optional<Offset> start_;
  std::optional<Offset> progress_;
  std::map<Offset, StateBatch> batches_;  // By their first offsets, from the start on. Disjoint.
};

}  // namespace lagwatch
