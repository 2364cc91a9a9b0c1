// The hash by which Apache Kafka gives a group its partition of the offsets topic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lagwatch {

// Java's String.hashCode of the name, made positive as Kafka does, modulo `count`.
std::int32_t KafkaHash(std::string_view name, std::int32_t count);

// The shard that watches a group. `offsets_partitions` is zero if that topic is hidden or missing.
std::int32_t ShardOfGroup(std::string_view name, std::size_t offsets_partitions,
                          std::int32_t shards);

}  // namespace lagwatch
