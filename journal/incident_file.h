// The record of one incident as the bytes of its file. Its times are wall-clock times.
#pragma once

#include <cstdint>
#include <string>

#include "model/incident.h"

namespace lagwatch {

inline constexpr std::uint32_t kIncidentVersion = 1;

std::string PackIncident(const Incident& incident);

// Any bytes are safe. Throws JournalError for those that are damaged, or of a newer format.
Incident UnpackIncident(const std::string& bytes);

// With `by` added to each of its times.
Incident Shifted(Incident incident, Duration by);

}  // namespace lagwatch
