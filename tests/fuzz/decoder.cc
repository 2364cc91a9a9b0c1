// libFuzzer target for the decoder of __consumer_offsets. The first byte is the key's length.
#include "collectors/tail/decoder.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  // Copies, so that a read past the key's end is caught too.
  const std::vector<char> key(rest.begin(),
                              rest.begin() + std::min<std::size_t>(data[0], rest.size()));
  lagwatch::TailCounts counts;
  const std::string_view key_view(key.data(), key.size());
  lagwatch::GroupOfKey(key_view);
  lagwatch::DecodeOffsetsRecord(key_view, rest.substr(key.size()), counts);
  lagwatch::DecodeOffsetsRecord(key_view, std::nullopt, counts);
  lagwatch::Member member;
  lagwatch::DecodeAssignment(rest.substr(key.size()), member);
  return 0;
}
