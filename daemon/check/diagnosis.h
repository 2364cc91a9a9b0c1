// What `check` concludes from the API's documents, and how it prints that.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "collectors/options.h"

namespace lagwatch {

// Gives the body of a GET under /api/v1/. It may throw.
using AskApi = std::function<std::string(const std::string& target)>;

// The document that --json prints.
nlohmann::ordered_json Diagnose(const AskApi& ask, const NameFilter& groups);
nlohmann::ordered_json CannotDiagnose(const std::string& why);

std::string RenderDiagnosis(const nlohmann::ordered_json& diagnosis, bool all, bool colour);

}  // namespace lagwatch
