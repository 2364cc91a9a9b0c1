// Where an alert leads: to its incident, and to its runbook.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/alert.h"

namespace lagwatch {

struct Links {
  // Where people reach this process's page, with no last slash. Without `external_url` it is made
  // of the host's name, which not everybody may be able to reach.
  std::string page;
  bool external = false;
  std::vector<std::string> shard_pages;  // By shard. Empty unless `external_url` tells them apart.
  std::string runbook;                   // The alert's name is added to it.

  bool operator==(const Links&) const = default;
};

// The page that shows the alert's incident. A group's alert names the group too, so that a process
// with no record of the incident can still show that.
std::string IncidentUrlOf(const Alert& alert, const Links& links);

// The runbook that an override gives the alert, if one does.
std::optional<std::string> RunbookOfTeam(const Alert& alert);

// That one, or else the usual one.
std::string RunbookUrlOf(const Alert& alert, const Links& links);

}  // namespace lagwatch
