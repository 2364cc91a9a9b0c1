// The alerts that one config raises over a recording, and their incidents.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/config.h"
#include "journal/packing.h"
#include "rules/incidents/recorder.h"

namespace lagwatch {

class Judge {
 public:
  // `selection` chooses which groups' alerts are listed, and has no say in how they are judged.
  Judge(Config config, NameFilter selection)
      : config_(std::move(config)), selection_(std::move(selection)) {}

  // For each segment. Only the first one's state is used: later ones hold the daemon's verdicts.
  void Open(const Checkpoint& checkpoint);
  // For a run that began at `now`, after a time that is in doubt.
  void Forget(Time now) { ForgetAcrossHole(*state_, now); }
  // `counts`: the snapshot is in the time range.
  void Take(const Snapshot& snapshot, bool counts);

  const RuleState& state() const { return *state_; }
  // Each with the text that it fired with, and all its causes since. Oldest first.
  const std::vector<Alert>& alerts() const { return alerts_; }
  // Those that the alerts belong to. Oldest first.
  std::vector<Incident> Incidents() const;

 private:
  bool Lists(const Alert& alert) const;

  Config config_;
  NameFilter selection_;
  std::optional<RuleState> state_;
  std::vector<Alert> alerts_;
  std::map<Labels, std::size_t> firing_;
  IncidentRecorder recorder_;
  std::vector<Incident> ended_;
};

}  // namespace lagwatch
