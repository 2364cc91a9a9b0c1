// Phrases that several explanations share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/phrase.h"
#include "rules/causes/cause.h"
#include "rules/facts.h"

namespace lagwatch {

// " It is 41m behind.", or nothing if that is not known.
std::string SayAge(const std::optional<Age>& age);

// " (5m)", or nothing if it is not known.
std::string SayLimit(const std::optional<Duration>& timeout);

// " after committing nothing for 5m", or nothing if no silence was seen.
std::string SaySilence(const Departure& gone);

// "Its commit on partition 3 keeps going back: 4 times, last from 900 to 100."
std::string SayRewinds(const Rewind& rewind);

inline constexpr std::string_view kAdviceOnRewinds =
    "Look for code that seeks back to a checkpoint, or a job that keeps restoring one. Expect "
    "duplicates downstream.";

inline constexpr std::string_view kWhyNotReady =
    "Kafka has not accepted its topology, so no member gets a task. Likely a source topic is "
    "missing, or topics that it joins differ in their number of partitions.";
inline constexpr std::string_view kAdviceOnNotReady =
    "Read the application's log, which names the topic. Then create it, or add partitions.";

// What shows that the group gets on: a "commit", or for a share group an "acknowledgement".
inline std::string_view ProgressWordOf(const GroupFacts& group) {
  return group.kind().shares ? "acknowledgement" : "commit";
}

// "It has had no member and no commit for 5m", as far as that can be seen.
std::string SayAbsence(const GroupFacts& group);

std::string ListOf(std::span<const Name> names);
std::vector<PartitionId> IdsOf(std::span<const PartitionFacts* const> partitions);

// "billing-2 on 10.2.0.14 and billing-3 on 10.2.0.15", or "its reader".
std::string OwnersOf(std::span<const PartitionFacts* const> partitions);

// What to do about a handler that takes too long, in the terms of the member's client library.
std::string AdviseOnSlowBatches(const GroupFacts& group, const Member& member);

// What to do about a record that cannot be handled. Likewise.
std::string AdviseOnBadRecord(const GroupFacts& group, const Member* member);

inline std::string NameOf(Cause cause) { return std::string(ToString(cause)); }

}  // namespace lagwatch
