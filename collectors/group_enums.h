// librdkafka's group states and types, as the model has them.
#pragma once

#include <librdkafka/rdkafka.h>

#include "model/group.h"

namespace lagwatch {

inline GroupProtocol ProtocolOf(rd_kafka_consumer_group_type_t type, bool simple) {
  if (type == RD_KAFKA_CONSUMER_GROUP_TYPE_CONSUMER) return GroupProtocol::kConsumer;
  return simple ? GroupProtocol::kSimple : GroupProtocol::kClassic;
}

inline GroupState StateOf(rd_kafka_consumer_group_state_t state, GroupProtocol protocol) {
  switch (state) {
    case RD_KAFKA_CONSUMER_GROUP_STATE_PREPARING_REBALANCE:
      return GroupState::kPreparingRebalance;
    case RD_KAFKA_CONSUMER_GROUP_STATE_COMPLETING_REBALANCE:
      return GroupState::kCompletingRebalance;
    case RD_KAFKA_CONSUMER_GROUP_STATE_STABLE:
      return GroupState::kStable;
    case RD_KAFKA_CONSUMER_GROUP_STATE_DEAD:
      return GroupState::kDead;
    case RD_KAFKA_CONSUMER_GROUP_STATE_EMPTY:
      return GroupState::kEmpty;
    default:
      // librdkafka has no names for KIP-848's Assigning and Reconciling.
      return protocol == GroupProtocol::kConsumer ? GroupState::kReconciling : GroupState::kUnknown;
  }
}

}  // namespace lagwatch
