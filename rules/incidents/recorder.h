// Keeps the record of each open incident, from one report to the next. It is a view of the reports:
// nothing in it has a say over an alert.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/incident.h"
#include "rules/cycle.h"

namespace lagwatch {

class IncidentRecorder {
 public:
  // Goes on with a record that an earlier process left open. If its subject has one already, it
  // returns the record, closed.
  std::optional<Incident> Resume(Incident incident);

  // Gives each of the report's alerts that has fired the id of its incident. Returns the records
  // that are worth saving: those that have ended, have news, or were last returned long ago.
  // `wall_offset` turns the report's times into those that ids are made of.
  std::vector<Incident> Follow(const Snapshot& snapshot, Report& report, const RuleOptions& options,
                               Duration wall_offset = {});

  // Calls `visit` with each open record.
  template <typename Visit>
  void ForEachOpen(Visit visit) const {
    for (const auto& [subject, open] : open_) visit(open.incident);
  }

 private:
  struct Open {
    Incident incident;
    Time saved_at;
    Duration unseen_for{};  // Since the reports last had a word of its alerts.
  };
  // Records that were lost, skipped or read again between two reports.
  struct Loss {
    Time at;
    Name group;
    RecordCounts records;
  };

  std::size_t FollowLosses(const Report& report);
  void AddLosses(Incident& incident, std::size_t newest) const;

  std::map<std::string, Open> open_;  // By subject.
  std::optional<Time> at_;
  std::map<std::pair<Name, Name>, RecordCounts> totals_;  // By group and topic, unless all zero.
  std::deque<Loss> losses_;                               // Oldest first.
};

}  // namespace lagwatch
