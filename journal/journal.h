// The state folder of a running daemon: it records each snapshot, and brings the rule state back
// after a restart. docs/journal.md describes the files.
//
// Call it from one thread. Only a thread of its own touches the disk. After any fault it tries
// again, and goes on with a new segment.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "journal/incident_folder.h"
#include "journal/runs.h"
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
  // If not, a folder that cannot be used at the start is a warning, and is tried again.
  bool required = true;
  // A volume that has not answered for this long hangs, and nothing waits for it any more.
  Duration patience = std::chrono::seconds(10);
  RecordedSettings settings;
  // Told what was dropped or could not be written, from either thread.
  std::function<void(const std::string& message)> warn;
};

struct JournalStats {
  bool up = true;  // The last snapshot reached the disk, in the folder, and no write hangs.
  std::uint64_t disk_bytes = 0;
  std::uint64_t written_bytes = 0;
  std::uint64_t errors = 0;
  std::uint64_t dropped_snapshots = 0;  // The disk was full, failing or too slow.
  std::optional<Time> oldest;           // The wall-clock time at which its oldest segment begins.
};

class Journal {
 public:
  using Evaluator = std::function<void(RuleState&, const Snapshot&)>;

  // Locks the folder. If that is `required`, throws JournalError if it cannot be used, if another
  // process holds it, or if it holds a newer format. Damage and a full disk are warnings, not
  // errors.
  explicit Journal(JournalOptions options);
  // Finishes the writes that wait, unless the volume hangs.
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // The last sound checkpoint, advanced through the snapshots after it. Call it once, first.
  RuleState Restore(const Evaluator& evaluate);

  // The runs that the state's times come from: at first, those that were restored. Set them
  // whenever those times were moved.
  const Runs& runs() const;
  void SetRuns(Runs runs);

  // Call it just before the rules evaluate `snapshot` with `state`. It never waits for the disk.
  // If the snapshot is of another cluster than the journal, the journal is set aside.
  void Append(std::shared_ptr<const Snapshot> snapshot, const RuleState& state);

  // Call it after a reload, so that a restart does not judge old snapshots by new rules.
  void Reconfigure(RecordedSettings settings);

  // The incidents that were found in the folder since the last call: at first, by Restore.
  IncidentFiles TakeFoundIncidents();

  // The incidents that the folder should hold. It never waits for the disk.
  void KeepIncidents(IncidentFiles files);

  // Waits until all that was appended has been written or dropped, or the volume hangs.
  void Flush();

  JournalStats stats() const;

 private:
  class Impl;
  void Close();

  std::shared_ptr<Impl> impl_;
  std::thread writer_;
};

}  // namespace lagwatch
