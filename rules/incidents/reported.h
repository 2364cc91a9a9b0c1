// What follows from all of a report's alerts together.
#pragma once

#include <span>
#include <vector>

#include "rules/cycle.h"

namespace lagwatch {

// Keeps `resolved` to the alerts that have lately ended, given all of this cycle's.
void RememberResolved(const Cycle& cycle, std::span<const Alert> alerts,
                      std::vector<Alert>& resolved);

// Marks those of a report's alerts that only repeat a graver one.
void MarkOutranked(std::vector<Alert>& alerts);

}  // namespace lagwatch
