// libFuzzer target for the journal's reader, and for the rules on all that it lets through.
// Checksums stop nearly every mutation of a whole file, so the input is also taken as the contents
// of a segment's records, one after another.
#include <msgpack.hpp>
#include <sstream>

#include "journal/migration.h"
#include "journal/segment.h"
#include "journal/validation.h"
#include "rules/engine.h"

namespace lagwatch {
namespace {

// What a restart does with a segment.
class Restart {
 public:
  void Open(Checkpoint checkpoint) {
    options_.interval = checkpoint.settings.interval;
    options_.window = checkpoint.settings.window;
    options_.cluster_alerts = checkpoint.settings.cluster_alerts;
    state_ = std::move(checkpoint.state);
    runs_ = std::move(checkpoint.runs);
  }

  void Take(const Snapshot& snapshot) {
    Evaluate(state_, snapshot, options_);
    last_ = snapshot;
  }

  // The next run starts with a clock that is behind, and sees the same again.
  void GoOn() {
    BeginRun(runs_, state_, last_.at - std::chrono::hours(1));
    Evaluate(state_, last_, options_);
  }

 private:
  RuleOptions options_;
  RuleState state_;
  Runs runs_;
  Snapshot last_;
};

void ReadWhole(const std::string& bytes) {
  Restart restart;
  std::istringstream in(bytes);
  ReadSegment(in, "input",
              {.checkpoint = [&](Checkpoint checkpoint) { restart.Open(std::move(checkpoint)); },
               .snapshot = [&](const Snapshot& snapshot) { restart.Take(snapshot); }});
}

// The rest of the input, if it is not MessagePack.
std::string_view NextRecord(std::string_view& rest) {
  std::size_t size = 0;
  msgpack::null_visitor skip;
  if (!msgpack::parse(rest.data(), rest.size(), size, skip)) size = rest.size();
  const std::string_view record = rest.substr(0, size);
  rest.remove_prefix(size);
  return record;
}

void ReadRecords(const std::string& bytes) {
  std::string_view rest = bytes;
  Checkpoint checkpoint = UnpackCheckpoint(NextRecord(rest));
  // Format 1 wrote an array.
  if ((static_cast<unsigned char>(bytes[0]) & 0xF0U) == 0x90U) MigrateFromFormat1(checkpoint.state);
  Restart restart;
  restart.Open(std::move(checkpoint));
  for (Snapshot snapshot; !rest.empty();) {
    snapshot = Add(snapshot, UnpackDelta(NextRecord(rest)));
    restart.Take(Clamped(snapshot).value_or(snapshot));
  }
  restart.GoOn();
}

}  // namespace
}  // namespace lagwatch

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  try {
    bytes.starts_with("LAGWATCH") ? lagwatch::ReadWhole(bytes) : lagwatch::ReadRecords(bytes);
  } catch (const lagwatch::JournalError&) {
    return 0;
  } catch (const msgpack::size_overflow&) {
    return 0;
  }
  return 0;
}
