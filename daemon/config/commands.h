// Which settings each command uses, for its --help. Every command accepts them all, so that one set
// of flags or one file serves for each.
#pragma once

#include <cstdint>
#include <vector>

#include "daemon/config/config.h"

namespace lagwatch {

enum class Command : std::uint8_t { kServe, kCheck, kReplay };

// Those that have a flag, with the help and the default that hold for this command.
std::vector<ConfigKey> FlagsOf(Command command);

}  // namespace lagwatch
