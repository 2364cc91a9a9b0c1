// libFuzzer target for the journal's reader. Checksums stop nearly every mutation of a whole file,
// so the input is also taken as the content of a record.
#include <sstream>

#include "journal/segment.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto attempt = [](auto read) {
    try {
      read();
      return true;
    } catch (const lagwatch::JournalError&) {
      return false;
    }
  };
  attempt([&] {
    std::istringstream in(bytes);
    lagwatch::ReadSegment(in, "input",
                          {.checkpoint = [](const auto&) {}, .snapshot = [](const auto&) {}});
  });
  attempt([&] { lagwatch::UnpackCheckpoint(bytes); });
  attempt([&] {
    const lagwatch::SnapshotDelta delta = lagwatch::UnpackDelta(bytes);
    lagwatch::Add(lagwatch::Add({}, delta), delta);
  });
  return 0;
}
