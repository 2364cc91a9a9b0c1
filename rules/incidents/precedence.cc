#include "rules/incidents/precedence.h"

#include <algorithm>
#include <array>

namespace lagwatch {
namespace {

using enum AlertKind;

struct Row {
  AlertKind kind;
  bool covers;                        // It can stand for the other rows.
  bool awaits_recovery;               // It holds until the group has caught up.
  std::optional<AlertKind> fallback;  // The name that it takes if it is switched off.
};

// Vaguest first. The group-wide rows need no fallback: their harm shows as a standstill too.
constexpr std::array<Row, 8> kPrecedence = {{
    {kLagHigh, true, false, {}},
    {kMemberHung, false, true, {}},
    {kLagGrowing, true, true, {}},
    {kHotPartition, true, true, kLagGrowing},
    {kPartitionStuck, true, true, kLagGrowing},
    {kGroupStopped, true, true, {}},
    {kRebalanceLoop, true, true, {}},
    {kRebalanceStuck, true, true, {}},
}};

const Row* RowOf(AlertKind kind) {
  const auto* const row = std::ranges::find(kPrecedence, kind, &Row::kind);
  return row == kPrecedence.end() ? nullptr : row;
}

}  // namespace

int RankOf(AlertKind kind) {
  const Row* row = RowOf(kind);
  return row == nullptr ? 0 : static_cast<int>(row - kPrecedence.data()) + 1;
}

bool Covers(AlertKind firing, AlertKind other) {
  if (firing == other) return true;
  const Row* row = RowOf(firing);
  return row != nullptr && row->covers && RowOf(other) != nullptr;
}

bool SameIncident(const Alert& alert, const Finding& finding) {
  return alert.kind == finding.kind ? alert.topic == finding.topic
                                    : Covers(alert.kind, finding.kind);
}

bool AwaitsRecovery(AlertKind kind) {
  const Row* row = RowOf(kind);
  return row != nullptr && row->awaits_recovery;
}

AlertKind TrackOf(AlertKind kind) { return kind == kHotPartition ? kLagGrowing : kind; }

std::optional<AlertKind> EnabledKind(AlertKind kind, const Policy& policy) {
  if (policy[kind].enabled) return kind;
  const Row* row = RowOf(kind);
  return row != nullptr && row->fallback ? EnabledKind(*row->fallback, policy) : std::nullopt;
}

}  // namespace lagwatch
