// `lagwatch serve`: the daemon, from its start to a signal that ends it.
#pragma once

#include <string>

#include "daemon/config/config.h"
#include "daemon/version.h"

namespace lagwatch {

// Returns the exit status. Throws if it cannot start.
int Serve(const ConfigSources& sources, const BuildInfo& build);

// For a sidecar whose command line is bad: it watches nothing, and reports `problem` until it is
// stopped. `sources` need only say where to listen.
int ServeBadFlags(const ConfigSources& sources, const BuildInfo& build, const std::string& problem);

}  // namespace lagwatch
