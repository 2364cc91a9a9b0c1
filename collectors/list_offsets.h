// One ListOffsets call, for partitions of one leader.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "collectors/call.h"
#include "collectors/client.h"
#include "model/topic.h"

namespace lagwatch {

// librdkafka's cost is quadratic in a call's partitions.
inline constexpr std::size_t kPartitionsPerCall = 200;

struct OffsetQuestion {
  Name topic;
  PartitionId partition = 0;
  std::int64_t spec = 0;  // An rd_kafka_OffsetSpec_t, or a time in Unix milliseconds.
};

struct OffsetAnswer {
  std::string_view topic;
  PartitionId partition = 0;
  Offset offset = 0;  // -1 if no record is as new as the time that was asked for.
  std::int64_t timestamp = 0;
};

// A partition may appear once. Those that got an error are not among the answers.
Call ListOffsets(Fact fact, std::vector<OffsetQuestion> questions,
                 std::function<void(const OffsetAnswer&, Time asked_at)> take);

}  // namespace lagwatch
