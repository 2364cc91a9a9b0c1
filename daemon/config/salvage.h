// What can still be told from a command line or a config that is bad. A sidecar needs it to stay
// up.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/config.h"

namespace lagwatch {

// Throws ConfigError if a flag would take the next flag as its value, as `--group $EMPTY --sidecar`
// does.
void RefuseFlagsAsValues(const std::vector<std::string>& arguments);

// False if a command other than `serve` is named.
bool AsksToServe(const std::vector<std::string>& arguments);

// The last --sidecar, --config and --listen, whatever is wrong with the other arguments.
std::vector<Value> SalvageFlags(const std::vector<std::string>& arguments);

// From the flags, the variables, or the file as far as it can be read. A `sidecar` that is neither
// true nor false counts as true, since only a sidecar has a reason to set it.
bool IsSidecar(const ConfigSources& sources);

// Where to try to serve, best first: each address in `listen`, then the default port of each one's
// host. Every interface is used only if `listen` asks for that, or names no host that can be read.
std::vector<http::HostPort> FallbackAddresses(const ConfigSources& sources);

}  // namespace lagwatch
