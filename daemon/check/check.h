// `lagwatch check`: looks at a cluster for a while, or asks a running lagwatch, and prints a
// diagnosis. It stores nothing and notifies nobody.
#pragma once

#include <string>

#include "daemon/config/config.h"

namespace lagwatch {

// The exit status for "could not tell", as monitoring plugins have it. A bad flag is that too.
inline constexpr int kCheckUnknown = 3;

struct CheckOptions {
  std::string look_for;  // As typed.
  std::string url;       // Of a running lagwatch. The filters still select among its groups.
  bool json = false;
  bool all = false;  // List every group, however many need no attention.
};

// Returns the exit status. SIGINT and SIGTERM cut the look short, and what was seen is printed.
int RunCheck(const CheckOptions& options, ConfigSources sources);

}  // namespace lagwatch
