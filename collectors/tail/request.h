// What a tail is to follow in one poll.
#pragma once

#include <map>
#include <set>

#include "collectors/client.h"
#include "collectors/tail/trust.h"
#include "model/snapshot.h"

namespace lagwatch {

struct TailRequest {
  struct Partition {
    // A recent end offset, if one is known. One that has had time to get there and has not is not
    // covered.
    std::optional<Reading> end;
    Duration latency{};  // Of its leader.
  };
  std::map<PartitionId, Partition> partitions;
  std::int32_t topic_size = 0;  // In partitions.
  Duration poll_period{};
};

}  // namespace lagwatch
