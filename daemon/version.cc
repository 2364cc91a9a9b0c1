#include "daemon/version.h"

namespace lagwatch {

BuildInfo ThisBuild() { return {.version = LAGWATCH_VERSION, .revision = LAGWATCH_REVISION}; }

}  // namespace lagwatch
