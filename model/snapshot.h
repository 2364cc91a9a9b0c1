// What Kafka said, and when: the only input of the rules. Immutable once published.
//
// Unknown is not zero. Collectors carry a fact forward, with the time it was read, for three of
// its refresh periods, however long a slow broker makes those, and then leave it out. A topic or
// group that is missing here is gone only if its list is complete, or it is named as gone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/alert.h"
#include "model/group.h"
#include "model/group_kind.h"
#include "model/name.h"
#include "model/past.h"
#include "model/time.h"
#include "model/topic.h"

namespace lagwatch {

struct Broker {
  BrokerId id = 0;
  std::string host;
  std::int32_t port = 0;

  bool operator==(const Broker&) const = default;
};

// Something that lagwatch cannot see just now, and why.
struct BlindSpot {
  std::string reason;     // From a small fixed set, so it can be a label: "unreachable", "denied".
  std::string feature;    // Likewise, what is lost: "metadata", "groups", "topic_config".
  std::string subject;    // Whom it concerns, such as "broker 2". Empty for the whole cluster.
  std::string message;    // A sentence for a person, with what to do. Holds no secret.
  bool blinding = false;  // Trouble could go unnoticed, so LagwatchBlind fires if it lasts.

  bool operator==(const BlindSpot&) const = default;
};

struct UnwatchedGroups {
  std::string reason;  // "share_or_streams", "connect", "other" or "denied".
  std::int64_t count = 0;
  SharedArray<Name> names;  // Sorted.
  std::string missing;      // The right or the feature that it would take, as a sentence.

  bool operator==(const UnwatchedGroups&) const = default;
};

// Journals store this by number: add values at the end.
enum class TailState : std::uint8_t { kOff, kStarting, kUp, kBehind, kDenied, kFailing };

std::string_view ToString(TailState state);

// Asks when the record at an offset was written.
struct AgeQuery {
  Name topic;
  PartitionId partition = 0;
  Offset offset = 0;
  std::optional<Time> not_before;  // Hints from history, which shorten the search.
  std::optional<Time> not_after;

  bool operator==(const AgeQuery&) const = default;
};

// The answer, good to a quarter of an interval or 1% of the age, whichever is more.
struct RecordAge {
  Name topic;
  PartitionId partition = 0;
  Offset offset = 0;
  Time asked_at;  // The time of the snapshot whose report asked.
  Time written_at;

  bool operator==(const RecordAge&) const = default;
};

// An alert that Alertmanager has, and that another lagwatch, or an earlier one, may have pushed.
struct ActiveAlert {
  Labels labels;
  Explanation explanation;
  Time starts_at;
  Time ends_at;  // When it expires, unless it is pushed again.

  bool operator==(const ActiveAlert&) const = default;
};

// What a report would like to know. Collectors answer within a budget, in a later snapshot.
struct Wanted {
  std::vector<AgeQuery> ages;               // Most urgent first.
  std::vector<TopicPartitions> log_starts;  // To read in every cycle: retention may be close.
  std::vector<Name> missing_groups;  // They were known, and the snapshot lacks them. By name.
  std::vector<Name> remembered;      // By name. A journal has told their past already.

  bool operator==(const Wanted&) const = default;
};

struct Snapshot {
  Time at;                 // When collecting ended. No fact in it is newer.
  std::string cluster_id;  // Empty if unknown.
  // The longest time between two readings of a fact that is due in every poll, if slow brokers
  // make that more than an interval. Readings so far apart have no hole between them.
  Duration read_every{};

  // When `brokers` and the topics' layouts were read. If present, `topics` is complete.
  std::optional<Time> metadata_at;
  std::vector<Broker> brokers;  // By id.
  std::vector<Topic> topics;    // By name.

  bool groups_complete = false;   // Every broker answered, so a group that is not here is gone.
  std::vector<Group> groups;      // By name. Watched groups only.
  std::vector<Name> gone_groups;  // By name. Their own coordinators no longer have them.
  // By name. They were watched, and the filters or the shard now leave them to another process.
  std::vector<Name> released_groups;
  std::vector<UnwatchedGroups> unwatched;

  std::optional<Duration> offsets_retention;      // The brokers' offsets.retention.minutes.
  std::optional<Duration> group_session_timeout;  // Their default for KIP-848 groups.

  TailState tail = TailState::kOff;
  std::vector<RecordAge> ages;  // By topic and partition. Each appears in one snapshot.
  std::vector<BlindSpot> blind_spots;

  LookBack look_back;
  std::vector<ActiveAlert> active_alerts;  // Each answer of Alertmanager's appears in one snapshot.

  bool operator==(const Snapshot&) const = default;
};

// End minus commit, never negative. Unknown without an end offset. A commit that is known late is
// compared with `ends_then`, the ends of its own time by partition, and not with newer ones. A
// share group's is cut to what the log still holds: its start offset moves only while it fetches.
inline std::optional<std::int64_t> LagOf(const Group& group, const Topic& topic,
                                         const Commit& commit,
                                         std::span<const Offset> ends_then = {}) {
  const auto& [start, end, stable] = OffsetsOf(topic, commit.partition);
  if (!end) return std::nullopt;
  const auto index = static_cast<std::size_t>(commit.partition);
  const Offset then = index < ends_then.size() ? ends_then[index] : kMostOffset;
  const Offset from =
      start && KindOf(group).shares ? std::max(commit.offset, start->offset) : commit.offset;
  return std::max<std::int64_t>(0, std::min(end->offset, then) - from);
}

std::map<std::string, std::int64_t> CountUnwatched(const Snapshot& snapshot);  // By reason.

// Whether acks=all writes to the partition fail. Kafka caps the minimum at the replica count.
bool IsUnderMinIsr(const Topic& topic, const PartitionLayout& layout);

// Whether the group's offsets partition is known to refuse commits.
bool CannotCommit(const Snapshot& snapshot, const Group& group);

}  // namespace lagwatch
