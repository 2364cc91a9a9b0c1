// The one list of alerts. Config, outputs, docs and the Prometheus rules all follow it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace lagwatch {

// Journals store the enums of this file by number: add values at the end.

enum class AlertKind : std::uint8_t {
  kLagGrowing,
  kHotPartition,
  kPartitionStuck,
  kGroupStopped,
  kRebalanceLoop,
  kRebalanceStuck,
  kRebalanceStorm,
  kLagHigh,
  kRetentionRisk,
  kRecordsLost,
  kOffsetsExpiring,
  kTransactionHanging,
  kOffsetsRewound,
  kOffsetsSkipped,
  kIdleMembers,
  kDeadLettersGrowing,
  kUnderReplicated,
  kUnderMinIsr,
  kPartitionOffline,
  kBlind,
  kMemberHung,
  kTopicSilent,
  kRecordsDiscarded,
};
inline constexpr std::size_t kAlertKinds =
    static_cast<std::size_t>(AlertKind::kRecordsDiscarded) + 1;

enum class Severity : std::uint8_t { kInfo, kWarning, kCritical };
enum class Scope : std::uint8_t { kGroup, kCluster, kMonitor };

struct AlertSpec {
  AlertKind kind;
  std::string_view name;
  Severity severity;  // The usual one. A detector or the config may grade it otherwise.
  Scope scope;        // The widest it takes. An alert that names a group has scope `group`.
  // The RuleSettings keys that it reads, besides `enabled`, `severity` and `for`.
  std::vector<std::string_view> settings;
  std::string_view meaning;
};

// In the order of AlertKind.
std::span<const AlertSpec> AlertCatalogue();
const AlertSpec& SpecOf(AlertKind kind);

std::string_view ToString(AlertKind kind);
std::string_view ToString(Severity severity);
std::string_view ToString(Scope scope);

}  // namespace lagwatch
