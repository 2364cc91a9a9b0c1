// Reads the API's documents, of this process or of a running lagwatch.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "daemon/check/status.h"

namespace lagwatch {

// Gives the body of a GET under /api/v1/. It may throw.
using AskApi = std::function<std::string(const std::string& target)>;

struct Selection {
  NameFilter groups;
  NameFilter topics;  // A group is selected if it reads one of them.
};

struct Documents {
  nlohmann::ordered_json status;
  nlohmann::ordered_json groups = nlohmann::ordered_json::array();
  nlohmann::ordered_json alerts = nlohmann::ordered_json::array();
};

// The lists are empty if the status is not ready.
Documents ReadDocuments(const AskApi& ask, const Selection& selection);

// A running lagwatch's report. `look` is by how much its last poll is newer than the look's start,
// and is absent if it is not. Throws nlohmann::json::exception if these are not its documents.
Sighting SightingOf(const Documents& documents, const AskApi& ask, const Selection& selection,
                    std::optional<Duration> look);

}  // namespace lagwatch
