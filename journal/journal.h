// The state folder of a running daemon: it records each snapshot, and brings the rule state back
// after a restart. docs/journal.md describes the files.
//
// Call it from one thread. Writing happens on a thread of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "model/rule_state.h"
#include "model/snapshot.h"

namespace lagwatch {

// Its text names the file or folder, and says what to do.
class JournalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The settings under which a recording was made. A replay starts from them.
struct RecordedSettings {
  Duration interval = std::chrono::seconds(10);
  Duration window = std::chrono::minutes(5);
  std::string cluster_name;
  std::int32_t shard_index = 0;
  std::int32_t shard_count = 1;
  bool cluster_alerts = true;

  bool operator==(const RecordedSettings&) const = default;
};

struct JournalOptions {
  std::string folder;  // Made if it is missing.
  Duration max_age = std::chrono::days(7);
  std::uint64_t max_bytes = std::uint64_t{256} << 20U;
  RecordedSettings settings;
  // Told what was dropped or could not be written, from either thread.
  std::function<void(const std::string& message)> warn;
};

struct JournalStats {
  bool up = true;  // The last write succeeded.
  std::uint64_t disk_bytes = 0;
  std::uint64_t written_bytes = 0;
  std::uint64_t errors = 0;
  std::uint64_t dropped_snapshots = 0;  // The disk was full, failing or too slow.
};

class Journal {
 public:
  // Locks the folder. Throws JournalError if it cannot be used, if another process holds it, or if
  // it holds a newer format. Damage and a full disk are warnings, not errors.
  explicit Journal(JournalOptions options);
  // Finishes the writes that wait.
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // The last sound checkpoint, advanced through the snapshots after it. Call it once, first.
  RuleState Restore(const std::function<void(RuleState&, const Snapshot&)>& evaluate);

  // Call it just before the rules evaluate `snapshot` with `state`. It never waits for the disk.
  // If the snapshot is of another cluster than the journal, the journal is set aside and `state`
  // is cleared.
  void Append(std::shared_ptr<const Snapshot> snapshot, RuleState& state);

  // Call it after a reload, so that a restart does not judge old snapshots by new rules.
  void Reconfigure(RecordedSettings settings);

  // Waits until all that was appended has been written or dropped.
  void Flush();

  JournalStats stats() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lagwatch
