// A group's members, from either of librdkafka's ways to describe it.
#pragma once

#include <librdkafka/rdkafka.h>

#include <string>
#include <vector>

#include "model/group.h"

namespace lagwatch {

struct Description {
  GroupState state = GroupState::kUnknown;
  std::string assignor;
  std::vector<Member> members;  // By id.
};

// Of a KIP-848 group, whose assignments the broker writes, or of one whose assignments are
// readable.
Description DescriptionOf(const rd_kafka_ConsumerGroupDescription_t* group, NameTable& names);

// Of a classic group, whose assignments are whatever bytes its leader chose.
Description DescriptionOf(const rd_kafka_group_info& group, NameTable& names);

}  // namespace lagwatch
