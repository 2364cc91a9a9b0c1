// Starts a second lagwatch in the middle of a run, and compares it with one that saw it all.
#pragma once

#include <array>
#include <iosfwd>
#include <map>
#include <string>

#include "tests/unit/sim/late_start.h"

namespace lagwatch::score {

// Of one group, a fifth of a window after the late start.
enum class Likeness : std::uint8_t {
  kBothSilent,  // And the late one stays so for three windows, for as long as the other does.
  kSame,        // An alert of the same name, severity and cause.
  kTooOld,      // The group stopped before the look-back, and is dormant.
  kOtherCause,
  kOtherAlert,
  kMissed,
  kExtra,  // An alert that the other does not raise within a window.
};

class LateTotals {
 public:
  // Compares each group. `ancient` is as RecordedPast takes it, and `label` names the case.
  void Compare(std::span<const Snapshot> snapshots, const RuleOptions& options,
               std::span<const Time> starts, Time ancient, std::string_view row,
               const std::string& label);

  int Count(Likeness likeness) const { return all_[static_cast<std::size_t>(likeness)]; }
  void Print(std::ostream& out) const;

 private:
  using Row = std::array<int, static_cast<std::size_t>(Likeness::kExtra) + 1>;

  std::map<std::string, Row, std::less<>> rows_;
  Row all_{};
  std::vector<std::string> differences_;
};

// Each plays `count` seeds in a row. It passes over those with no tail, or whose lagwatch stops.
LateTotals StartLateInIncidents(std::uint64_t first_seed, std::uint64_t count,
                                std::optional<GroupProtocol> only = {});
LateTotals StartLateInHealthyDays(std::uint64_t first_seed, std::uint64_t count,
                                  std::optional<GroupProtocol> only = {});

}  // namespace lagwatch::score
