// How `check` prints what it has concluded.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "daemon/check/documents.h"

namespace lagwatch {

struct Diagnosis {
  Conclusion conclusion;
  Documents documents;
};

// The document that --json prints.
nlohmann::ordered_json DocumentOf(const Diagnosis& diagnosis);

std::string RenderDiagnosis(const nlohmann::ordered_json& diagnosis, bool all, bool colour);

}  // namespace lagwatch
