// One admin request, and what to do with its reply.
#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <functional>

#include "model/time.h"

namespace lagwatch {

// What a call is for. At a broker, the kinds take turns.
enum class Fact : std::uint8_t {
  kMetadata,
  kGroupList,
  kCommits,
  kMembers,
  kTopics,
  kEnds,
  kStableOffsets,
  kLogStarts,
  kConfigs,
  kAges,
};
inline constexpr std::size_t kFacts = static_cast<std::size_t>(Fact::kAges) + 1;

struct Call {
  using Send = std::function<void(rd_kafka_t*, rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>;

  Fact fact = Fact::kMetadata;
  rd_kafka_admin_op_t op = RD_KAFKA_ADMIN_OP_ANY;
  // Pinning keeps librdkafka away from its coordinator look-up, which aborts after a timeout and
  // caches only 11 groups. Calls that find their own broker must not be pinned.
  bool pinned = true;
  Send send;
  // `asked_at` is when it was sent. Returns the error that the reply amounts to, if any.
  std::function<rd_kafka_resp_err_t(rd_kafka_event_t* reply, Time asked_at)> handle;
  std::function<void(rd_kafka_resp_err_t)> refused;  // Optional. Hears of any error.
  const char* collector = "";                        // Whose call it is, for errors.
};

}  // namespace lagwatch
