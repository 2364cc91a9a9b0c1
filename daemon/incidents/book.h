// The open and past incidents of this process, within their budget. Thread-safe. All the times that
// it hands out are wall-clock times.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/publication.h"
#include "journal/incident_folder.h"
#include "rules/incidents/recorder.h"

namespace lagwatch {

struct IncidentBudget {
  std::optional<Duration> max_age;  // Since an incident's end.
  std::uint64_t max_bytes = 0;
};

class IncidentBook {
 public:
  struct Page {
    std::size_t total = 0;
    std::vector<Incident> heads;
  };

  // Takes in an earlier process's files, and goes on with the incidents that it left open.
  void Adopt(const IncidentFiles& files);

  // Records the publication, and gives its alerts their incidents' ids.
  void Follow(Publication& publication, const RuleOptions& options);

  // Brings the files of the open incidents up to date, for a stop.
  void SaveOpen();

  // Drops the past incidents that are over the budget: those of severity info first, then the
  // oldest. Returns every file if any has changed since the last call.
  std::optional<IncidentFiles> Settle(const IncidentBudget& budget, Time wall_now);

  // Open ones first, then the newest. `matches` sees at least what HeadOf keeps.
  Page List(const std::function<bool(const Incident&)>& matches, std::size_t offset,
            std::size_t limit) const;

  // By its id, or by the id that another process gave it: that of the same subject, and of a time
  // within `slack` of the incident.
  std::optional<Incident> Find(const std::string& id, Duration slack) const;

 private:
  struct Entry {
    Incident head;
    std::shared_ptr<const std::string> bytes;
  };

  void Save(Incident incident);
  // With each incident as it is now, and what to add to its times.
  void ForEach(const std::function<void(const Incident&, Duration)>& visit) const;

  mutable std::mutex mutex_;
  IncidentRecorder recorder_;
  Duration wall_offset_{};
  std::map<std::string, Entry> entries_;  // By id, so oldest first. Open ones as last saved.
  bool changed_ = false;
};

}  // namespace lagwatch
