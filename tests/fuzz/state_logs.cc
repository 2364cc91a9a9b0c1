// libFuzzer target for the logs of streams and share groups: their decoders, and the state that is
// built from them. The input is records in a row, each of a byte for the key's length, two for the
// value's, the key and the value. No value is a tombstone.
#include "collectors/share/share_partition.h"
#include "collectors/tail/group_log.h"
#include "collectors/tail/wire.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lagwatch;
  Wire input({reinterpret_cast<const char*>(data), size});
  TailCounts counts;
  GroupLog log;
  SharePartition partition;
  DeliveryTally tally;
  for (Offset offset = 0; input.ok(); ++offset) {
    const auto key_size = input.Read<std::uint8_t>();
    const auto value_size = input.Read<std::uint16_t>();
    // Copies, so that a read past either's end is caught.
    const std::string_view key_bytes = input.Take(key_size);
    const std::string_view value_bytes = input.Take(value_size);
    const std::vector<char> key_copy(key_bytes.begin(), key_bytes.end());
    const std::vector<char> value_copy(value_bytes.begin(), value_bytes.end());
    const std::string_view key(key_copy.data(), key_copy.size());
    std::optional<std::string_view> value;
    if (value_size > 0) value.emplace(value_copy.data(), value_copy.size());

    OffsetsRecord record = DecodeOffsetsRecord(key, value, counts);
    if (auto* state = std::get_if<StateRecord>(&record)) {
      state->offset = offset;
      log.Hear({std::move(*state)});
      log.Follow(Coverage{.until = offset + 1});
    }
    if (const auto share = DecodeShareRecord(key, value, counts)) partition.Apply(*share, tally);
  }
  log.Describe();
  partition.MostDelivered();
  const Deliveries counted = DeliveriesOf(tally, 5);
  if (partition.progress().value_or(0) < 0 || counted.accepted < 0 || counted.redelivered < 0)
    std::abort();
  return 0;
}
