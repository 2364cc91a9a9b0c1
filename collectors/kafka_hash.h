// The hash by which Apache Kafka gives a group its partition of the offsets topic.
#pragma once

#include <cstdint>
#include <string_view>

namespace lagwatch {

// Java's String.hashCode of the name, made positive as Kafka does, modulo `count`.
std::int32_t KafkaHash(std::string_view name, std::int32_t count);

}  // namespace lagwatch
