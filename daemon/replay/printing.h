// What a replay prints.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/incident.h"

namespace lagwatch {

// The snapshots that were judged.
struct Period {
  Time from;
  Time to;
  std::int64_t snapshots = 0;
};

std::string PrintAlerts(const Period& period, const std::vector<Alert>& alerts, bool json);
std::string PrintComparison(const Period& period, const std::vector<Alert>& before,
                            const std::vector<Alert>& after, bool json);
// As Markdown, unless `json`.
std::string PrintIncidents(const Period& period, const std::vector<Incident>& incidents, bool json);

}  // namespace lagwatch
