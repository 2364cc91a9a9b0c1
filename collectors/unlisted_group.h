// What is known besides of a group that librdkafka's list leaves out: a streams or share group.
#pragma once

#include "collectors/context.h"
#include "collectors/tail/group_log.h"

namespace lagwatch {

// A group's own, or the brokers' defaults for its kind. Absent if it is not set or not readable.
struct GroupSettings {
  std::optional<Duration> session_timeout;
  std::optional<std::int32_t> delivery_limit;
};

struct UnlistedGroup {
  Time found_at;
  bool lacking = false;  // The last list of all kinds did not have it.

  GroupLog log;
  int polls_unlogged = 0;  // In a row, in which its progress was known and its members were not.
  std::optional<Time> counted_at;  // The last of those.
  bool log_is_awaited = true;
  bool tailed = false;  // This poll has all its membership records since the previous one.

  bool searched = false;  // __share_group_state has been read through for it.
  std::string missing;    // What it would take to watch it, as a sentence. Empty if it is watched.

  GroupSettings settings;
  Time settings_due;
};

}  // namespace lagwatch
