// Decodes the records of streams groups (KIP-1071) and share groups (KIP-932) in
// __consumer_offsets, as Kafka 4.1 to 4.4 write them. Any bytes are safe.
#pragma once

#include "collectors/tail/decoder.h"
#include "collectors/tail/wire.h"

namespace lagwatch {

// `key` has been read as far as its group. Nothing, for a type that is of no use.
OffsetsRecord DecodeStateRecord(std::int16_t type, Wire& key, std::optional<std::string_view> value,
                                TailCounts& counts);

}  // namespace lagwatch
