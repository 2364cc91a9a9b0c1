// `lagwatch serve`: the daemon, from its start to a signal that ends it.
#pragma once

#include <string>

#include "daemon/config/config.h"
#include "daemon/version.h"

namespace lagwatch {

// Returns the exit status. Throws if it cannot start. `note` is logged once, if there is one.
int Serve(const ConfigSources& sources, const BuildInfo& build, const std::string& note);

}  // namespace lagwatch
