#include "collectors/kafka_hash.h"

#include <cstdlib>
#include <limits>

#include "model/utf8.h"

namespace lagwatch {

std::int32_t KafkaHash(std::string_view name, std::int32_t count) {
  std::uint32_t hash = 0;
  const auto add = [&](std::uint32_t unit) { hash = (31 * hash) + unit; };
  while (!name.empty()) {
    // Java reads a bad byte as the replacement character.
    const auto [point, length] =
        DecodeFirst(name).value_or(CodePoint{.value = 0xFFFD, .length = 1});
    name.remove_prefix(length);
    if (point >= 0x10000) add(0xD800 + ((point - 0x10000) >> 10U));
    add(point >= 0x10000 ? 0xDC00 + (point & 0x3FFU) : point);
  }
  const auto value = static_cast<std::int32_t>(hash);
  return value == std::numeric_limits<std::int32_t>::min() ? 0 : std::abs(value) % count;
}

std::int32_t ShardOfGroup(std::string_view name, std::size_t offsets_partitions,
                          std::int32_t shards) {
  constexpr std::size_t kKafkasDefault = 50;
  const std::size_t partitions = offsets_partitions > 0 ? offsets_partitions : kKafkasDefault;
  return KafkaHash(name, static_cast<std::int32_t>(partitions)) % shards;
}

}  // namespace lagwatch
