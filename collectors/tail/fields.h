// Fields that several types of record have.
#pragma once

#include <vector>

#include "collectors/tail/decoder.h"
#include "collectors/tail/wire.h"

namespace lagwatch {

// Tags from `known` on are counted.
void SkipTags(Wire& wire, TailCounts& counts, std::uint64_t known);

std::vector<PartitionId> ReadPartitions(Wire& wire);
std::vector<Name> ReadTopicNames(Wire& wire);  // Sorted.
std::string ReadTopicId(Wire& wire);

// Kafka allows less than this, and other brokers a little more. A name that is not text would come
// back changed from a broker, and fail the request for all other topics with it.
bool IsTopicName(std::string_view name);

// Sorts it, and makes one of a topic or partition that it has twice.
void Normalize(std::vector<TopicPartitions>& assignment);

}  // namespace lagwatch
