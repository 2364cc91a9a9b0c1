// An incident as Markdown, to start a post-mortem from. Names from Kafka stay text in it.
#pragma once

#include <string>

#include "model/incident.h"

namespace lagwatch {

// Its times are wall-clock times, and are written in UTC.
std::string PostMortemOf(const Incident& incident);

}  // namespace lagwatch
